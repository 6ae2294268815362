%% @doc The command `doc'.
-module(beamtalk_cli_doc).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Write HTML pages for the classes of a package",
        details => "PATH is a package, a rebar3 project, a folder or a file. Nothing in it is run.",
        options => [
            {output, ["-o", "--output"], "DIR", "Where to write, by default the package's _build/doc"},
            {site, ["--site"], flag, "Add the README and the Markdown files in docs/"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    {Home, Title, Files} = subject(target(Operands)),
    Sources = [{File, beamtalk_build_files:read(File)} || File <- Files],
    case lists:flatmap(fun syntax_errors/1, Sources) of
        [] ->
            Prose = [page(File, Home) || is_map_key(site, Options), File <- prose(Home)],
            Pages = beamtalk_syntax:site(Title, [Text || {_, Text} <- Sources], Prose),
            Output = maps:get(output, Options, filename:join(Home, "_build/doc")),
            Place =
                fun(Name) -> beamtalk_build_files:absolute(filename:join(Output, beamtalk_build_files:path(Name))) end,
            lists:foreach(fun({Name, Text}) -> beamtalk_build_files:write(Place(Name), Text) end, Pages),
            beamtalk_cli_output:line(["Wrote ", filename:join(Output, "index.html")]),
            0;
        Errors ->
            beamtalk_cli_report:print(Errors, #{})
    end.

target(Operands) ->
    Path = beamtalk_cli_target:path(hd(Operands ++ ["."])),
    case beamtalk_source_tree:find(Path) of
        {rebar3, Root} = Project when Operands =:= []; Root =:= Path -> Project;
        _ -> beamtalk_cli_target:of_operands(Operands)
    end.

subject({rebar3, Root}) ->
    Folders = lists:append([Own || #{is_own := true, sources := Own} <- beamtalk_rebar3_project:applications(Root)]),
    {Root, beamtalk_build_files:text(filename:basename(Root)), beamtalk_build_files:sources(Root, Folders)};
subject({package, Root}) ->
    {Root, map_get(name, beamtalk_package_manifest:read(Root, Root)), beamtalk_build_files:sources(Root, ["src"])};
subject({files, Root, Folder, [First | _] = Files}) ->
    Title = filename:basename(hd([Named || Named <- [Folder, First], Named =/= none]), ".bt"),
    {hd([Home || Home <- [Root, "."], Home =/= none]), beamtalk_build_files:text(Title), Files}.

syntax_errors({File, Text}) ->
    Shown = beamtalk_build_files:relative(File, beamtalk_build_files:absolute(".")),
    case beamtalk_syntax:format(Text, beamtalk_build_files:text(Shown)) of
        {ok, _} -> [];
        {error, Errors} -> Errors
    end.

prose(Home) -> filelib:wildcard("README.md", Home) ++ filelib:wildcard("docs/**/*.md", Home).

page(File, Home) ->
    case unicode:characters_to_binary(beamtalk_build_files:read(filename:join(Home, File))) of
        Text when is_binary(Text) -> {beamtalk_build_files:text(filename:rootname(File)), Text};
        _ -> beamtalk_build_diagnostic:stop([File, " is not UTF-8 text"])
    end.
