%% @doc Compiles the Erlang modules of a package: those whose text, or one of whose package's headers, has changed.
-module(beamtalk_native_build).

-export([build/2, modules/1]).
-export_type([place/0, result/0]).

-type place() :: #{
    native := string(),
    base := string(),
    ebin := string(),
    force := boolean(),
    %% See `beamtalk_package_code:expose/3'.
    application => string()
}.
-type result() :: #{
    modules := [module()],
    exports := #{module() => [{atom(), arity()}] | unbuilt},
    diagnostics := [beamtalk_build_diagnostic:t()],
    %% Those of the modules that were compiled this time.
    news := [beamtalk_build_diagnostic:t()]
}.

%% @doc Compiles `Folder/*.erl', and puts `ebin' on the code path. `native' is the package's folder of Erlang code.
-spec build(string(), place()) -> result().
build(Folder, #{native := Native, ebin := Ebin, force := Force} = Place) ->
    Headers = [beamtalk_build_files:read(Header) || Header <- beamtalk_build_files:find(Native, "**/*.hrl")],
    Cache = filename:join(filename:dirname(Ebin), "native.cache"),
    Version = erlang:md5([erlang:system_info(otp_release), ?MODULE:module_info(md5)]),
    Before = beamtalk_build_cache:read(Cache, Version),
    Found = [{Path, clash(Path, Place)} || Path <- beamtalk_build_files:find(Folder, "*.erl")],
    Clashes = [Clash || {_, [Clash]} <- Found],
    Sources = [{module(Path), Path, erlang:md5([beamtalk_build_files:read(Path) | Headers])} || {Path, []} <- Found],
    Modules = [Module || {Module, _, _} <- Sources],
    _ = filelib:ensure_path(Ebin),
    add_to_path(Place),
    Stale = [Source || Source <- Sources, Force orelse not is_current(Source, Before, Ebin)],
    Outcomes = beamtalk_build_jobs:map(fun(Source) -> compile(Source, Place) end, Stale),
    Now = maps:merge(maps:with(Modules, Before), maps:from_list(Outcomes)),
    [file:delete(beam_path(Gone, Ebin)) || Gone <- maps:keys(Before) -- Modules],
    Now =:= Before orelse beamtalk_build_cache:write(Cache, Version, Now),
    Beams = [beam_path(Module, Ebin) || {Module, #{exports := _}} <- maps:to_list(Now)],
    Specs = beamtalk_build_specs:collect(Beams, filename:join(filename:dirname(Ebin), "specs.cache")),
    beamtalk_conversion_table:add({native, Ebin}, Specs),
    #{
        modules => Modules,
        exports => maps:map(fun(_Module, Entry) -> maps:get(exports, Entry, unbuilt) end, Now),
        diagnostics => Clashes ++ diagnostics(lists:sort(maps:to_list(Now))),
        news => Clashes ++ diagnostics(Outcomes)
    }.

add_to_path(#{application := Application, ebin := Ebin, native := Native}) ->
    beamtalk_package_code:expose(Application, Ebin, filename:join(filename:dirname(Native), "priv"));
add_to_path(#{ebin := Ebin}) ->
    _ = code:add_patha(Ebin),
    ok.

clash(Path, #{ebin := Ebin, base := Base}) ->
    Module = module(Path),
    Format = "There is already a module ~tw, in ~ts. A VM has one module of a name, so rename this one",
    [
        beamtalk_build_diagnostic:new(error, place(Path, none, Base), io_lib:format(Format, [Module, Where]))
     || {ok, Where} <- [beamtalk_package_code:rival(Module, Path, beam_path(Module, Ebin))]
    ].

diagnostics(Entries) -> [Diagnostic || {_, #{diagnostics := Own}} <- Entries, Diagnostic <- Own].

-spec modules(string()) -> [module()].
modules(Folder) -> lists:map(fun module/1, beamtalk_build_files:find(Folder, "*.erl")).

module(Path) -> list_to_atom(filename:basename(Path, ".erl")).

is_current({Module, _Path, Hash}, Entries, Ebin) ->
    case Entries of
        #{Module := #{hash := Hash, beam_hash := Md5}} -> beamtalk_build_cache:is_intact(beam_path(Module, Ebin), Md5);
        #{} -> false
    end.

compile({Module, Path, Hash}, #{native := Native, base := Base, ebin := Ebin}) ->
    Includes = [{i, filename:join(Folder, "include")} || Folder <- [Native, code:lib_dir(beamtalk_runtime)]],
    case compile:noenv_file(Path, [binary, return, debug_info | Includes]) of
        {ok, Module, Beam, Warnings} ->
            beamtalk_build_files:write(beam_path(Module, Ebin), Beam),
            {ok, {Module, [{exports, Exports}]}} = beam_lib:chunks(Beam, [exports]),
            Entry = #{hash => Hash, beam_hash => erlang:md5(Beam), exports => Exports},
            {Module, Entry#{diagnostics => diagnostics(warning, Warnings, Base)}};
        {ok, Other, _Beam, _Warnings} ->
            Message = io_lib:format("The module is named ~tw, but its file is named ~tw", [Other, Module]),
            {Module, #{diagnostics => [beamtalk_build_diagnostic:new(error, place(Path, none, Base), Message)]}};
        {error, Errors, Warnings} ->
            {Module, #{diagnostics => diagnostics(error, Errors, Base) ++ diagnostics(warning, Warnings, Base)}}
    end.

diagnostics(Severity, Reports, Base) ->
    [
        beamtalk_build_diagnostic:new(Severity, place(Path, Location, Base), Reporter:format_error(Reason))
     || {Path, Findings} <- Reports, {Location, Reporter, Reason} <- Findings
    ].

place(Path, {Line, Column}, Base) ->
    File = beamtalk_build_files:relative(beamtalk_build_files:absolute(Path), Base),
    beamtalk_build_diagnostic:place(beamtalk_build_files:text(File), Path, max(Line, 1), Column);
place(Path, Line, Base) when is_integer(Line) ->
    place(Path, {Line, 1}, Base);
place(Path, none, Base) ->
    place(Path, {1, 1}, Base).

beam_path(Module, Ebin) -> filename:join(Ebin, atom_to_list(Module) ++ ".beam").
