%% @doc The command `repl'.
-module(beamtalk_cli_repl).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-define(LOG_LEVELS, ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    Background = beamtalk_cli_command:no_background(),
    #{
        usage => "",
        operands => {0, 0},
        summary => "Open a prompt",
        details => "Builds and loads the package around the current folder, if any, and starts its [application].",
        options => beamtalk_cli_node:options() ++ [
            {remsh, ["--remsh"], "NODE", "Open the prompt in a running node, by Erlang distribution"},
            {no_color, ["--no-color"], flag, "Use no colour, as when NO_COLOR is set"},
            {log_level, ["--log-level"], "LEVEL", "Set the logger's level, from debug to emergency"},
            {unsupported, ["--workspace", "-e", "--ephemeral", "--foreground", "--timeout"], Background},
            {unsupported, ["--persistent", "--port", "--bind", "--confirm-network", "--node"], Background}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([], #{remsh := _, log_level := _}) ->
    beamtalk_cli_command:wrong_usage("repl", "with --remsh the log is the node's own: send 'Beamtalk logLevel:' there");
run([], #{remsh := _, node_name := _}) ->
    beamtalk_cli_command:wrong_usage("repl", "--remsh joins a node and --name starts one: give only one of them");
run([], #{remsh := Name} = Options) ->
    beamtalk_cli_system:start(),
    beamtalk_checkout:offer(),
    beamtalk_repl:run((color(Options))#{node => beamtalk_cli_node:connect(Name, Options)});
run([], Options) ->
    beamtalk_cli_node:check("repl", Options),
    Package = beamtalk_cli_system:open_workspace(log_level(Options)),
    beamtalk_cli_node:start(Options),
    Outcome =
        case Package of
            {ok, Name} -> start_application(Name);
            none -> ok;
            failed -> failed("The package did not build, so the prompt starts without it.")
        end,
    beamtalk_repl:run((color(Options))#{failed => Outcome =:= failed}).

log_level(#{log_level := Level}) ->
    lists:member(Level, ?LOG_LEVELS) orelse
        beamtalk_cli_command:wrong_usage("repl", ["--log-level is one of ", lists:join(", ", ?LOG_LEVELS)]),
    list_to_atom(Level);
log_level(#{}) ->
    none.

failed(Message) ->
    beamtalk_cli_output:line(Message),
    failed.

color(#{no_color := true}) -> #{color => false};
color(#{}) -> #{}.

start_application(Name) ->
    case application:ensure_all_started(binary_to_atom(Name)) of
        {ok, _} -> ok;
        {error, {_, {Reason, {beamtalk_package_app, start, _}}}} -> not_started(Name, Reason);
        {error, Reason} -> not_started(Name, Reason)
    end.

not_started(Name, Why) when is_binary(Why) ->
    beamtalk_cli_output:error(["The application ", Name, " did not start: ", Why]),
    failed;
not_started(Name, Reason) ->
    not_started(Name, beamtalk_exception:format(beamtalk_exception:from_reason(Reason))).
