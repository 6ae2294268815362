%% @doc The rebar3 plugin. It describes each application to `beamtalk_rebar3', which comes with the `beamtalk'
%% dependency. rebar3 neither locks nor upgrades a plugin along with its dependency, so nothing else is decided here.
-module(rebar3_beamtalk).

-export([init/1]).
%% The callbacks of `rebar_compiler'.
-export([context/1, needed_files/4, clean/2]).

-spec init(State) -> {ok, State}.
init(State) ->
    name_archive(State),
    %% rebar3 starts a plugin once for each place that names it. A second compiler would report everything again.
    case lists:member(?MODULE, rebar_state:compilers(State)) of
        true -> {ok, State};
        false -> {ok, rebar3_beamtalk_cover:wrap_eunit(start_in_shell(rebar_state:append_compilers(State, [?MODULE])))}
    end.

%% For `scripts/build-nif', which rebar3 runs as a hook.
name_archive(State) ->
    case rebar_state:get(State, beamtalk_archive, none) of
        none ->
            ok;
        {[_ | _] = Location, [_ | _] = Digest} ->
            os:putenv("BEAMTALK_ARCHIVE", absolute(Location, State)),
            os:putenv("BEAMTALK_ARCHIVE_SHA256", Digest);
        Other ->
            rebar_api:abort("beamtalk_archive must be {PathOrUrl, Sha256}, as two strings, not ~tp", [Other])
    end.

absolute(Location, State) ->
    case string:find(Location, "://") of
        nomatch -> filename:absname(Location, rebar_dir:root_dir(State));
        _ -> Location
    end.

%% With no `apps' of its own, the shell starts those of the release, which name Beamtalk if they use it.
start_in_shell(State) ->
    Shell = rebar_state:get(State, shell, []),
    case {proplists:get_value(apps, Shell, []), lists:keymember(release, 1, rebar_state:get(State, relx, []))} of
        {[], true} -> State;
        {Apps, _} -> rebar_state:set(State, shell, [{apps, [beamtalk | Apps]} | proplists:delete(apps, Shell)])
    end.

%% @doc Gives rebar3 no files to track: it goes by their times, and would leave the beam of a deleted one.
-spec context(term()) -> map().
context(App) ->
    #{src_dirs => [], include_dirs => [], src_ext => ".bt", out_mappings => [{".beam", rebar_app_info:ebin_dir(App)}]}.

%% @doc Builds the whole application, so no file is left for rebar3 to ask for.
-spec needed_files(digraph:graph(), [], list(), term()) -> {{[], []}, {[], []}}.
needed_files(_Graph, _Files, _Mappings, App) ->
    Description = describe(App),
    _ = uses_beamtalk(Description) andalso build(Description),
    {{[], []}, {[], []}}.

%% @doc rebar3 empties `ebin' by itself.
-spec clean([], term()) -> ok.
clean(_Files, _App) -> ok.

describe(App) ->
    Folder = rebar_app_info:dir(App),
    Options = rebar_app_info:opts(App),
    IsTested = lists:member({d, 'TEST'}, rebar_opts:erl_opts(Options)),
    #{
        name => rebar_app_info:name(App),
        keys => rebar_app_info:app_details(App),
        uses => [rebar_utils:to_binary(Name) || Name <- rebar_app_info:applications(App) ++ rebar_app_info:deps(App)],
        folder => Folder,
        sources => [filename:join(Folder, Sources) || Sources <- rebar_dir:src_dirs(Options, ["src"])],
        tests => [filename:join(Folder, "test") || IsTested],
        ebin => rebar_app_info:ebin_dir(App),
        spared => proplists:get_value(app_reload_blacklist, rebar_opts:get(Options, shell, []), []),
        warn => fun(Text) -> rebar_api:console("~ts", [Text]) end
    }.

%% rebar3 also presents each folder of tests as an application, whose beams go elsewhere than `ebin'.
%% One that has no classes may still be patched, and its build stores the Erlang specs for that.
uses_beamtalk(#{name := Name, uses := Uses, sources := Sources, tests := Tests, ebin := Ebin}) ->
    HasSources = lists:any(fun has_sources/1, Sources ++ Tests),
    case {filename:basename(Ebin), Name} of
        {"ebin", _} ->
            HasSources orelse lists:member(<<"beamtalk">>, Uses) orelse
                filelib:is_regular(filename:join(Ebin, <<"bt@", Name/binary, ".beam">>));
        {_, <<"extra_", _/binary>>} when HasSources -> rebar_api:abort("Put .bt tests in an application's test/", []);
        {_, _} -> false
    end.

%% An application that is compiled before Beamtalk does not depend on it. A fault in a folder is the build's to report.
has_sources(Folder) ->
    case code:ensure_loaded(beamtalk_build_files) of
        {module, _} ->
            beamtalk_build_diagnostic:catching(fun() -> beamtalk_build_files:find(Folder, "**/*.bt") end) =/= [];
        {error, _} ->
            filelib:wildcard("*.bt", Folder) =/= [] andalso
                rebar_api:abort("~ts has .bt files: add beamtalk to its deps", [Folder])
    end.

build(#{name := Name} = Description) ->
    case beamtalk_rebar3:build(Description) of
        ok -> ok;
        error -> rebar_api:abort("Compiling the Beamtalk files of ~ts failed", [Name])
    end.
