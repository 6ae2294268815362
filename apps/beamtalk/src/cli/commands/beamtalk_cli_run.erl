%% @doc The command `run'.
-module(beamtalk_cli_run).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "CLASS SELECTOR [ARGS...]",
        operands => {0, infinity},
        verbatim_after => 2,
        summary => "Build the package and send a message to one of its classes",
        details => "A unary selector takes no ARGS. A selector of one keyword gets them as a List of Strings.",
        options => [{unsupported, ["--connect"], beamtalk_cli_command:no_background()}]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, _Options) when Operands =:= []; Operands =:= ["."] ->
    Root = beamtalk_cli_target:package("."),
    case beamtalk_package_manifest:read(Root, Root) of
        #{supervisor := _} ->
            Instead = "'beamtalk repl' starts the [application], and 'beamtalk run CLASS SELECTOR' runs a method",
            beamtalk_cli_command:wrong_usage("run", ["background workspaces are not supported: ", Instead]);
        #{} ->
            beamtalk_build_diagnostic:stop("No entry point defined. Name one: beamtalk run CLASS SELECTOR")
    end;
run([_Class], _Options) ->
    beamtalk_cli_command:wrong_usage("run", "run needs CLASS SELECTOR [ARGS...]");
run([Class, Selector | Words], _Options) ->
    Arguments = arguments(Selector, Words),
    Root = beamtalk_cli_target:package("."),
    beamtalk_cli_system:start(),
    beamtalk_cli_output:line("Building..."),
    case beamtalk_cli_system:load(Root) of
        {ok, _Name} ->
            Receiver = class(Class),
            beamtalk_cli_output:line(["Running ", Class, ">>", Selector, "..."]),
            send(Receiver, list_to_atom(Selector), Arguments);
        failed ->
            1
    end.

arguments(Selector, Words) ->
    case re:run(Selector, "\\A[[:alpha:]_]\\w{0,250}(:?)\\z", [unicode, {capture, [1], list}]) of
        {match, [":"]} ->
            [lists:map(fun unicode:characters_to_binary/1, Words)];
        {match, [""]} when Words =:= [] ->
            [];
        {match, [""]} ->
            Why = ["the unary selector '", Selector, "' takes no arguments; '", Selector, ":' would get them"],
            beamtalk_cli_command:wrong_usage("run", Why);
        nomatch ->
            beamtalk_cli_command:wrong_usage("run", ["'", Selector, "' is not a unary selector or one keyword"])
    end.

class(Written) ->
    case beamtalk_namespace:find_class(list_to_atom(lists:sublist(Written, 255))) of
        {ok, Class} -> Class;
        error -> beamtalk_build_diagnostic:stop(["class '", Written, "' not found"])
    end.

send(Receiver, Selector, Arguments) ->
    beamtalk_exception:keep_deep_stacks(),
    beamtalk_capacity:limit_heap(),
    try
        beamtalk_program:run(fun() -> beamtalk_dispatch:send(Receiver, Selector, Arguments) end, fun beamtalk_cli_exit:halt/1)
    catch
        Class:Reason:Stack ->
            beamtalk_cli_output:line(beamtalk_error_report:format({Class, Reason, Stack})),
            1
    end.
