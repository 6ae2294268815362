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
        options => beamtalk_cli_node:options() ++ [{unsupported, ["--connect"], beamtalk_cli_command:no_background()}]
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
run([Class, Selector | Words], Options) ->
    beamtalk_cli_node:check("run", Options),
    Entry = entry(Class, Selector, Words),
    Root = beamtalk_cli_target:package("."),
    beamtalk_cli_system:start(),
    case beamtalk_cli_system:load(Root) of
        {ok, _Name} ->
            beamtalk_cli_node:start(Options),
            beamtalk_cli_program:send("beamtalk", Entry, Words);
        failed ->
            1
    end.

entry(Class, Selector, Words) ->
    case beamtalk_cli_program:entry(Class, Selector) of
        {ok, {_, _, takes_nothing}} when Words =/= [] ->
            Why = ["the unary selector '", Selector, "' takes no arguments; '", Selector, ":' would get them"],
            beamtalk_cli_command:wrong_usage("run", Why);
        {ok, Entry} ->
            Entry;
        {error, Why} ->
            beamtalk_cli_command:wrong_usage("run", Why)
    end.
