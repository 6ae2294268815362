%% @doc The second pass of a build: compiles a unit's stale files, and brings its beams, index and cache up to date.
%%
%% A file is stale if its text, its options, or a fact that the compiler read for it has changed.
%% A file with errors keeps the beam that it had.
-module(beamtalk_build_unit).

-export([build/2]).

-spec build(map(), map()) -> beamtalk_builder:result().
build(#{mode := outline, package := #{name := Name}}, #{packages := Packages}) ->
    #{Name := Package} = Packages,
    #{package => Package, manifests => [], modules => [], compiled => [], failed => [], diagnostics => []};
build(#{package := #{name := Name}, scanned := Sources, entries := Entries} = Unit, Context) ->
    #{packages := #{Name := Named}} = Context,
    Package = Named#{base => beamtalk_build_files:text(maps:get(base, Unit))},
    Report = maps:get(report, Context, fun(_Event) -> ok end),
    Checking = beamtalk_build_findings:start(Unit, Context),
    Stale = [Source || Source <- Sources, not is_current(Source, Unit, Context)],
    Count = length(Stale),
    Report({compiling, Package, Count, length(Sources)}),
    Progress = fun(Done) -> Report({compiled, Done, Count}) end,
    Outcomes = compile(Stale, Unit, Context, Progress),
    Files = [File || #{file := File} <- Sources],
    Compiled = maps:from_list([{File, Entry} || {File, {ok, Entry}} <- Outcomes]),
    Failed = maps:from_list([{File, Diagnostics} || {File, {error, Diagnostics}} <- Outcomes]),
    Now = maps:merge(maps:with(Files, Entries), Compiled),
    save(Unit, Package, Now, Context),
    Findings = beamtalk_build_findings:await(Checking),
    Diagnostics =
        [{File, with_findings(diagnostics(File, Failed, Now), maps:get(File, Findings, []))} || File <- Files],
    Faulty = lists:sort([File || {File, Own} <- Diagnostics, beamtalk_build_diagnostic:has_errors(Own)]),
    Good = maps:without(Faulty, Now),
    #{
        package => Package,
        manifests => manifests(Good),
        modules => [binary_to_atom(Prefix) || #{index := true, prefix := Prefix} <- [Unit]] ++ modules(Good),
        compiled => lists:sort(maps:keys(Compiled)),
        failed => Faulty,
        diagnostics => lists:append([Own || {_File, Own} <- Diagnostics])
    }.

is_current(Source, #{entries := Entries} = Unit, Context) ->
    #{file := File, hash := Hash, options := Options, levels := Levels} = Source,
    #{world := World, clashes := Clashes} = Context,
    case Entries of
        #{File := #{hash := Hash, options := Options, levels := Levels, read := Read, module := Module} = Entry} ->
            not is_map_key(File, Clashes) andalso
                beamtalk_build_facts:still_hold(World, Read) andalso
                beamtalk_build_cache:is_intact(beam_path(Module, Unit), maps:get(beam_hash, Entry));
        #{} ->
            false
    end.

compile(Sources, #{mode := Mode, ebin := Ebin} = Unit, #{world := World, clashes := Clashes} = Context, Progress) ->
    {Refused, Sound} = lists:partition(fun(#{file := File}) -> is_map_key(File, Clashes) end, Sources),
    Output = case Mode of check -> none; build -> {beams, Ebin} end,
    Outcomes = beamtalk_driver:run(named(Sound, Unit, Context), World, Output, Progress),
    Entries = maps:from_list([{File, maps:with([hash, outline, options, levels], S)} || #{file := File} = S <- Sound]),
    [{File, {error, [map_get(File, Clashes)]}} || #{file := File} <- Refused] ++
        [{File, entry(Outcome, map_get(File, Entries), World)} || {#{file := File}, Outcome} <- Outcomes].

%% A versioned name stands for one text among one set of declarations, so no other code ever takes it.
named([_ | _] = Sources, #{versioned := true}, #{facts := Facts, version := Version}) ->
    Declarations = beamtalk_build_facts:digest(Facts),
    Name = fun(#{hash := Hash, options := #{module := Plain} = Options} = Source) ->
        <<Digest:6/binary, _/binary>> = erlang:md5([Version, Declarations, Hash, term_to_binary(Options)]),
        Module = binary_to_atom(<<(atom_to_binary(Plain))/binary, "@", (binary:encode_hex(Digest))/binary>>),
        Source#{options := Options#{module := Module}}
    end,
    lists:map(Name, Sources);
named(Sources, _Unit, _Context) ->
    Sources.

entry({error, _Diagnostics} = Refusal, _Entry, _World) ->
    Refusal;
entry({ok, none, Warnings}, Entry, _World) ->
    {ok, Entry#{warnings => Warnings}};
entry({ok, {#{module := Module} = Described, BeamHash}, Warnings}, #{hash := Hash} = Entry, World) ->
    {Keys, Manifest} = maps:take(depends_on, Described),
    {ok, Entry#{
        warnings => Warnings,
        module => Module,
        beam_hash => BeamHash,
        manifest => term_to_binary(Manifest#{source_hash => Hash}),
        read => beamtalk_build_facts:relied_on(World, Keys)
    }}.

save(#{mode := check}, _Package, _Now, _Context) ->
    ok;
save(#{partial := true, entries := Before, base := Base} = Unit, _Package, Now, Context) ->
    Kept = maps:filter(fun(File, _Entry) -> filelib:is_regular(filename:join(Base, File)) end, Before),
    Entries = maps:merge(Kept, Now),
    [file:delete(beam_path(Module, Unit)) || Module <- modules(Before) -- modules(Entries)],
    remember(Entries, Unit, Context);
save(Unit, Package, Now, Context) ->
    prune(Unit, Now),
    remember(maps:merge(Now, index(Unit, Package, manifests(Now))), Unit, Context).

remember(Entries, #{entries := Entries}, _Context) -> ok;
remember(Entries, #{cache := Cache}, #{version := Version}) -> beamtalk_build_cache:write(Cache, Version, Entries).

prune(#{prune := true, ebin := Ebin, prefix := Prefix} = Unit, Entries) ->
    Kept = [beam_path(Module, Unit) || Module <- modules(Entries)],
    Beams = beamtalk_build_files:find(Ebin, binary_to_list(Prefix) ++ "@*.beam"),
    lists:foreach(fun file:delete/1, Beams -- Kept);
prune(_Unit, _Entries) ->
    ok.

%% The index is a module because every tool that makes a release carries modules.
index(#{index := true, prefix := Prefix, entries := Entries} = Unit, Package, Manifests) ->
    Module = binary_to_atom(Prefix),
    Path = beam_path(Module, Unit),
    Hash = erlang:md5([term_to_binary(Package, [deterministic]) | Manifests]),
    Last = maps:get(index, Entries, #{hash => none, beam_hash => <<>>}),
    case Hash =:= maps:get(hash, Last) andalso beamtalk_build_cache:is_intact(Path, maps:get(beam_hash, Last)) of
        true ->
            #{index => Last};
        false ->
            Beam = beamtalk_generated_module:beam(Module, index, cerl:abstract({Package, Manifests})),
            beamtalk_build_files:write(Path, Beam),
            #{index => #{hash => Hash, beam_hash => erlang:md5(Beam)}}
    end;
index(_Unit, _Package, _Manifests) ->
    #{}.

modules(Entries) -> [Module || #{module := Module} <- maps:values(Entries)].

manifests(Entries) -> [Manifest || {_File, #{manifest := Manifest}} <- lists:keysort(1, maps:to_list(Entries))].

diagnostics(File, Failed, _Good) when is_map_key(File, Failed) -> maps:get(File, Failed);
diagnostics(File, _Failed, Good) -> maps:get(warnings, maps:get(File, Good)).

with_findings(Diagnostics, []) ->
    Diagnostics;
with_findings(Diagnostics, Findings) ->
    [
        Each
     || {_, Each} <- lists:keysort(1, [{{L, C}, Each} || #{line := L, column := C} = Each <- Diagnostics ++ Findings])
    ].

beam_path(Module, #{ebin := Ebin}) -> filename:join(Ebin, atom_to_list(Module) ++ ".beam").
