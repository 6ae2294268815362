%% @doc A rebar3 project as its files describe it, without rebar3: for `check', `lint' and the language server.
-module(beamtalk_rebar3_project).

-export([find/1, applications/1]).
-export_type([application/0]).

-type application() :: #{
    package := beamtalk_builder:package(),
    is_own := boolean(),
    root := string(),
    sources := [string()],
    erlang := [string()],
    levels := #{}
}.

-define(APPLICATION_FOLDERS, ["apps/*", "lib/*", "."]).
%% A checkout takes the place of the dependency with its name.
-define(DEPENDENCY_FOLDERS, ["_checkouts/*", "_build/default/lib/*", "_build/test/lib/*"]).

%% @doc The outermost project that has this path among its applications or their sources.
-spec find(string()) -> {ok, string()} | none.
find(Path) ->
    Holds = fun(Root) ->
        Covers = fun(#{root := Folder, sources := Sources}) ->
            IsBetween = beamtalk_build_files:is_under(Folder, Path),
            IsBetween orelse lists:any(
                fun(Each) -> beamtalk_build_files:is_under(Path, Each) end, [filename:join(Folder, "test") | Sources]
            )
        end,
        case beamtalk_build_diagnostic:catching(fun() -> own(Root) end) of
            {error, _} -> lists:any(Covers, [#{root => Root, sources => [filename:join(Root, "src")]}]);
            Own -> lists:any(Covers, Own)
        end
    end,
    Above = lists:reverse(
        lists:foldl(
            fun(Step, Paths) -> [filename:join(lists:sublist(Paths, 1) ++ [Step]) | Paths] end, [], filename:split(Path)
        )
    ),
    case [Root || Root <- Above, filelib:is_regular(filename:join(Root, "rebar.config")), Holds(Root)] of
        [Root | _] -> {ok, Root};
        [] -> none
    end.

%% @doc The project's own and those that it has fetched, each after those that it uses.
-spec applications(string()) -> [application()].
applications(Root) ->
    Fetched = [Application#{is_own := false} || Application <- found(Root, ?DEPENDENCY_FOLDERS, [])],
    Own = own(Root),
    ByName = maps:from_list([{name(Application), Application} || Application <- lists:reverse(Own ++ Fetched)]),
    lists:reverse(lists:foldl(fun(Each, Done) -> visit(name(Each), ByName, Done) end, [], Fetched ++ Own)).

visit(Name, Waiting, Done) ->
    case {lists:any(fun(Each) -> name(Each) =:= Name end, Done), maps:take(Name, Waiting)} of
        {false, {#{package := #{dependencies := Used}} = Application, Others}} ->
            [Application | lists:foldl(fun(Each, SoFar) -> visit(Each, Others, SoFar) end, Done, Used)];
        _ ->
            Done
    end.

name(#{package := #{name := Name}}) -> Name.

own(Root) ->
    Config = config(Root),
    found(Root, proplists:get_value(project_app_dirs, Config, ?APPLICATION_FOLDERS), Config).

found(Root, Patterns, Inherited) ->
    Folders = [
        beamtalk_build_files:absolute(filename:join(Root, Each))
     || Pattern <- Patterns, Each <- filelib:wildcard(Pattern, Root)
    ],
    lists:flatmap(fun(Folder) -> application(Folder, Inherited) end, lists:filter(fun filelib:is_dir/1, Folders)).

application(Folder, Inherited) ->
    Own = config(Folder),
    Config = Own ++ Inherited,
    Named = proplists:get_value(src_dirs, Config ++ proplists:get_value(erl_opts, Config, []), ["src"]),
    Sources = [beamtalk_build_files:absolute(filename:join(Folder, first(Each))) || Each <- Named],
    [
        #{
            package => #{
                name => atom_to_binary(Name), dependencies => lists:usort([atom_to_binary(first(Each)) || Each <- Used])
            },
            is_own => true,
            root => Folder,
            sources => Sources,
            erlang => Sources,
            levels => #{}
        }
     || [File | _] <- [[File || Source <- Sources, File <- beamtalk_build_files:find(Source, "*.app.src")]],
        {application, Name, Keys} <- terms(File),
        not is_beamtalks(Name),
        Used <- [proplists:get_value(applications, Keys, []) ++ proplists:get_value(deps, Own, [])]
    ].

%% A dependency, and a folder of sources, may come with options.
first(WithOptions) when is_tuple(WithOptions) -> element(1, WithOptions);
first(Alone) -> Alone.

is_beamtalks(Name) -> lists:prefix("beamtalk", atom_to_list(Name)) andalso is_list(code:lib_dir(Name)).

config(Folder) ->
    lists:append([terms(File) || File <- [filename:join(Folder, "rebar.config")], filelib:is_regular(File)]).

terms(File) ->
    case file:consult(File) of
        {ok, Terms} ->
            Terms;
        {error, {Line, Module, Reason}} ->
            beamtalk_build_diagnostic:stop(
                beamtalk_build_diagnostic:place(beamtalk_build_files:text(File), File, Line, 1),
                Module:format_error(Reason)
            );
        {error, Reason} ->
            beamtalk_build_diagnostic:stop(["Cannot read ", File, ": ", file:format_error(Reason)])
    end.
