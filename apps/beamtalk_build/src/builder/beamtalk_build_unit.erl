%% @doc The second pass of a build: compiles a unit's stale files, and brings its beams, index and cache up to date.
%%
%% A file is stale if its text, its options, or a fact that the compiler read for it has changed.
%% A file with errors keeps the beam that it had.
-module(beamtalk_build_unit).

-export([build/2, compiler_options/3]).

-spec build(map(), map()) -> beamtalk_builder:result().
build(#{mode := outline, package := #{name := Name}}, #{packages := Packages}) ->
    #{Name := Package} = Packages,
    #{package => Package, manifests => [], modules => [], compiled => [], failed => [], diagnostics => []};
build(#{package := #{name := Name}, scanned := Sources, entries := Entries} = Unit, Context) ->
    #{packages := #{Name := Named}} = Context,
    Package = Named#{base => beamtalk_build_files:text(maps:get(base, Unit))},
    Report = maps:get(report, Context, fun(_Event) -> ok end),
    Jobs = [Source#{options => compiler_options(Source, Unit, Context)} || Source <- Sources],
    Stale = [Job || Job <- Jobs, not is_current(Job, Unit, Context)],
    Count = length(Stale),
    Report({compiling, Package, Count, length(Jobs)}),
    Progress = fun(Done) -> Report({compiled, Done, Count}) end,
    Outcomes = compile_all(named(Stale, Unit, Context), Unit, Context, Progress),
    Files = [File || #{file := File} <- Sources],
    Compiled = maps:from_list([{File, Entry} || {File, {ok, Entry}} <- Outcomes]),
    Failed = maps:from_list([{File, Diagnostics} || {File, {error, Diagnostics}} <- Outcomes]),
    Now = maps:merge(maps:with(Files, Entries), Compiled),
    save(Unit, Package, Now, Context),
    Good = maps:without(maps:keys(Failed), Now),
    #{
        package => Package,
        manifests => manifests(Good),
        modules => [binary_to_atom(Prefix) || #{index := true, prefix := Prefix} <- [Unit]] ++ modules(Good),
        compiled => lists:sort(maps:keys(Compiled)),
        failed => lists:sort(maps:keys(Failed)),
        diagnostics => lists:append([diagnostics(File, Failed, Good) || File <- Files])
    }.

-spec compiler_options(beamtalk_build_sources:source(), map(), map()) -> map().
compiler_options(#{file := File, module := Module, text := Text, outline := #{words := Words}}, Unit, Context) ->
    #{package := #{name := Package}} = Unit,
    Names = beamtalk_namespace:options(Words, Package, maps:get(packages, Context)),
    Native = named_modules(Text, maps:get(native, Context, #{})),
    Names#{
        file => File,
        module => Module,
        package => Package,
        primitives => maps:get(primitives, Unit, false),
        trusted_modules => [Unbuilt || {Unbuilt, unbuilt} <- Native],
        %% The compiler reads these for itself. Here they make the file stale when they change.
        native_exports => Native
    }.

named_modules(Text, Native) ->
    [Each || {Module, _} = Each <- maps:to_list(Native), binary:match(Text, atom_to_binary(Module)) =/= nomatch].

is_current(#{file := File, hash := Hash, options := Options}, #{entries := Entries} = Unit, Context) ->
    #{world := World, clashes := Clashes} = Context,
    Levels = levels(Unit),
    case Entries of
        #{File := #{hash := Hash, options := Options, levels := Levels, read := Read, module := Module} = Entry} ->
            not is_map_key(File, Clashes) andalso
                beamtalk_build_facts:still_hold(World, Read) andalso
                beamtalk_build_cache:is_intact(beam_path(Module, Unit), maps:get(beam_hash, Entry));
        #{} ->
            false
    end.

%% A versioned name stands for one text among one set of declarations, so no other code ever takes it.
named([_ | _] = Jobs, #{versioned := true}, #{facts := Facts, version := Version}) ->
    Declarations = beamtalk_build_facts:digest(Facts),
    Name = fun(#{module := Plain, hash := Hash, options := Options} = Job) ->
        <<Digest:6/binary, _/binary>> = erlang:md5([Version, Declarations, Hash, term_to_binary(Options)]),
        Job#{module := binary_to_atom(<<(atom_to_binary(Plain))/binary, "@", (binary:encode_hex(Digest))/binary>>)}
    end,
    lists:map(Name, Jobs);
named(Jobs, _Unit, _Context) ->
    Jobs.

%% The largest go first, so that none is left to run alone at the end.
compile_all(Jobs, Unit, #{world := World, clashes := Clashes}, Progress) ->
    Settings = maps:with([mode, ebin, levels], Unit),
    Sorted = lists:sort(fun(#{text := A}, #{text := B}) -> byte_size(A) >= byte_size(B) end, Jobs),
    Compile = fun
        ({#{file := File}, {ok, Clash}}) -> {File, {error, [Clash]}};
        ({#{file := File} = Job, error}) -> {File, compile(Job, Settings, World)}
    end,
    beamtalk_build_jobs:map(Compile, [{Job, maps:find(File, Clashes)} || #{file := File} = Job <- Sorted], Progress).

compile(#{text := Text, module := Module, options := Options} = Job, #{mode := Mode} = Unit, World) ->
    {Output, Found} = run_compiler(Mode, Text, Options#{module := Module, world => World}),
    Diagnostics = beamtalk_build_diagnostic:with_levels(Found, levels(Unit)),
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true ->
            {error, Diagnostics};
        false ->
            Entry = maps:merge(maps:with([hash, outline, options], Job), write_beam(Output, Job, Unit, World)),
            {ok, Entry#{levels => levels(Unit), warnings => Diagnostics}}
    end.

run_compiler(check, Text, Options) ->
    {none, beamtalk_compiler:check(Text, Options)};
run_compiler(build, Text, Options) ->
    case beamtalk_compiler:compile(Text, Options) of
        {ok, #{warnings := Warnings} = Output} -> {Output, Warnings};
        {error, Diagnostics} -> {none, Diagnostics}
    end.

write_beam(none, _Job, _Unit, _World) ->
    #{};
write_beam(#{beam := Beam, manifest := Described}, #{module := Module, hash := Hash}, Unit, World) ->
    beamtalk_build_files:write(beam_path(Module, Unit), Beam),
    {Keys, Manifest} = maps:take(depends_on, Described),
    #{
        module => Module,
        beam_hash => erlang:md5(Beam),
        manifest => term_to_binary(Manifest#{source_hash => Hash}),
        read => beamtalk_build_facts:relied_on(World, Keys)
    }.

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

levels(Unit) -> maps:get(levels, Unit, #{}).

beam_path(Module, #{ebin := Ebin}) -> filename:join(Ebin, atom_to_list(Module) ++ ".beam").
