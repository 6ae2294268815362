%% @doc What a command is: a module that describes its command line and carries it out.
%%
%% It fails with status 1 by `beamtalk_build_diagnostic:stop/1', and with status 2 by `wrong_usage/2'.
-module(beamtalk_cli_command).

-export([option/1, wrong_usage/2, no_background/0]).
-export_type([description/0, option/0, options/0, status/0]).

-type option() ::
    {Key :: atom(), Spellings :: [string()], Value :: flag | string(), Help :: string()}
    | {unsupported, Spellings :: [string()], Why :: string()}.
-type description() :: #{
    usage := string(),
    operands := {Least :: non_neg_integer(), Most :: non_neg_integer() | infinity},
    summary := string(),
    details := string(),
    options := [option()],
    %% After this many operands, nothing is an option.
    verbatim_after => pos_integer(),
    name => string(),
    module => module()
}.
-type options() :: #{atom() => true | string()}.
-type status() :: byte().

-callback describe() -> description().
-callback run(Operands :: [string()], options()) -> status().

%% @doc The options that several commands have.
-spec option(quiet | no_warnings | warnings_as_errors | primitives) -> option().
option(quiet) -> {quiet, ["-q", "--quiet"], flag, "Show only failures and the totals"};
option(no_warnings) -> {no_warnings, ["--no-warnings"], flag, "Hide warnings and hints"};
option(warnings_as_errors) -> {warnings_as_errors, ["--warnings-as-errors"], flag, "Fail on any warning or hint"};
option(primitives) -> {primitives, ["--allow-primitives", "--stdlib-mode"], flag, "Allow @primitive in any file"}.

-spec wrong_usage(Command :: string() | none, unicode:chardata()) -> no_return().
wrong_usage(Command, Message) -> throw({wrong_usage, [Command || Command =/= none], Message}).

-spec no_background() -> string().
no_background() -> "background workspaces are not supported; 'beamtalk repl --remsh NODE' joins a running node".
