%% @doc The commands `build', `check' and `emit'.
-module(beamtalk_cli_build).

-export([build/2, check/2, emit/2, package/1, report/2]).

-spec build([string()], map()) -> beamtalk_cli:status().
build(Operands, Options) ->
    Settings = (maps:with([force, primitives], Options))#{report => fun beamtalk_cli_output:progress/1},
    Outcome =
        case target(Operands) of
            {package, Root} ->
                beamtalk_project:build(Root, Settings);
            {files, Root, Folder, _Files} when Root =/= none, Folder =/= none ->
                beamtalk_project:build(Root, Settings);
            {files, Root, Folder, [First | _] = Files} ->
                Beside = case Folder of none -> filename:dirname(First); _ -> Folder end,
                apart(Root, Settings#{extra => Files, only_into => filename:join(Beside, "build")})
        end,
    Status = report(diagnostics(Outcome), Options),
    Status =:= 0 andalso say_if_unchanged(Outcome),
    Status.

say_if_unchanged({ok, #{units := Results}}) ->
    #{manifests := Own} = lists:last(Results),
    Unchanged = ["All ", beamtalk_cli_output:count(length(Own), "file"), " unchanged — nothing to compile"],
    lists:all(fun(#{compiled := Compiled}) -> Compiled =:= [] end, Results) andalso beamtalk_cli_output:line(Unchanged).

-spec check([string()], map()) -> beamtalk_cli:status().
check(Operands, Options) ->
    Settings = (maps:with([primitives], Options))#{mode => check},
    Diagnostics =
        case target(Operands) of
            {package, Root} -> diagnostics(apart(Root, Settings));
            {files, Root, _Folder, Files} -> diagnostics(apart(Root, Settings#{extra => Files, only_into => none}))
        end,
    case Options of
        #{json := true} ->
            io:put_chars([beamtalk_json:generate(lists:map(fun json/1, shown(Diagnostics, Options))), $\n]),
            status(Diagnostics, Options);
        #{} ->
            report(Diagnostics, Options)
    end.

json(Diagnostic) ->
    maps:with([severity, category, message, help, file, line, column, end_line, end_column, rendered], Diagnostic).

-spec emit([string()], map()) -> beamtalk_cli:status().
emit([Form, Path], Options) when Form =:= "core"; Form =:= "ir" ->
    filelib:is_regular(Path) orelse beamtalk_cli:fail(["File not found: ", Path]),
    Emit = fun(Text, Own) -> beamtalk_compiler:emit(list_to_atom(Form), Text, Own) end,
    Run = fun(Out) ->
        Settings = (maps:with([primitives], Options))#{out => Out, only_into => none},
        beamtalk_project:with_options(beamtalk_build_files:absolute(Path), Settings, Emit)
    end,
    case with_temporary(Run) of
        {ok, Text} ->
            io:put_chars([string:trim(Text, trailing), $\n]),
            0;
        {error, Diagnostics} ->
            report(Diagnostics, Options)
    end;
emit([Form, _Path], _Options) ->
    beamtalk_cli_arguments:wrong_usage("emit", ["'", Form, "' is neither core nor ir"]).

%% @doc The package around a path, without which the command fails.
-spec package(string()) -> string().
package(Path) ->
    case beamtalk_project:find(Path) of
        {ok, Root} -> Root;
        none -> no_package(Path)
    end.

-spec no_package(string()) -> no_return().
no_package(Path) ->
    Folder = beamtalk_build_files:absolute(Path),
    beamtalk_cli:fail(["No beamtalk.toml found in ", Folder, " or above it. 'beamtalk new NAME' makes a package."]).

target([]) ->
    {package, package(".")};
target([Given]) ->
    Path = beamtalk_build_files:absolute(Given),
    Root = case beamtalk_project:find(Path) of {ok, Found} -> Found; none -> none end,
    case {filelib:is_regular(Path), filelib:is_dir(Path)} of
        {true, _} ->
            {files, Root, none, [Path]};
        {_, true} ->
            case beamtalk_build_files:find(Path, "**/*.bt") of
                [_ | _] = Files when Root =/= Path -> {files, Root, Path, Files};
                _ -> {package, package(Path)}
            end;
        _ ->
            beamtalk_cli:fail(["Path not found: ", Given])
    end.

%% A build that leaves nothing in the package's own `_build'.
apart(Root, Settings) -> with_temporary(fun(Out) -> beamtalk_project:build(Root, Settings#{out => Out}) end).

with_temporary(Use) -> beamtalk_build_diagnostic:catching(fun() -> beamtalk_build_files:with_temporary(Use) end).

diagnostics({ok, #{diagnostics := Diagnostics}}) -> Diagnostics;
diagnostics({error, Diagnostics}) -> Diagnostics.

%% @doc Prints diagnostics as the options ask, and answers the status that they make.
-spec report([beamtalk_build_diagnostic:t()], map()) -> 0 | 1.
report(Diagnostics, Options) ->
    beamtalk_cli_output:diagnostics(shown(Diagnostics, Options)),
    {Errors, Warnings} = lists:partition(fun beamtalk_build_diagnostic:is_error/1, Diagnostics),
    Status = status(Diagnostics, Options),
    Kinds = [{Errors, "error"}, {Warnings, "warning"}],
    Counts = [beamtalk_cli_output:count(length(Found), Noun) || {[_ | _] = Found, Noun} <- Kinds],
    Status =:= 1 andalso beamtalk_cli_output:line(["Failed with ", lists:join(" and ", Counts)]),
    Status.

shown(All, #{warnings_as_errors := true}) -> All;
shown(All, #{no_warnings := true}) -> lists:filter(fun beamtalk_build_diagnostic:is_error/1, All);
shown(All, #{}) -> All.

status([_ | _], #{warnings_as_errors := true}) ->
    1;
status(Diagnostics, #{}) ->
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true -> 1;
        false -> 0
    end.
