%% @doc Reads a command line by the table in `beamtalk_cli_commands'.
-module(beamtalk_cli_arguments).

-export([parse/1]).

-import(beamtalk_cli_command, [wrong_usage/2]).

-spec parse([string() | tuple()]) ->
    version
    | {help, beamtalk_cli_command:description() | none}
    | {run, module(), Operands :: [string()], beamtalk_cli_command:options()}.
parse(Arguments) ->
    lists:all(fun is_list/1, Arguments) orelse wrong_usage(none, "an argument is not UTF-8 text"),
    case Arguments of
        [] -> wrong_usage(none, ["a command is needed: ", names()]);
        [Help] when Help =:= "--help"; Help =:= "-h"; Help =:= "help" -> {help, none};
        ["help", Name] -> {help, command(Name)};
        [Version] when Version =:= "--version"; Version =:= "-V" -> version;
        [Name | Rest] ->
            %% The system gives the path of a script that has a `#!' line, whatever its name ends in.
            case filename:extension(Name) =:= ".bt" orelse lists:member($/, Name) of
                true -> words(Arguments, command("script"), [], #{});
                false -> words(Rest, command(Name), [], #{})
            end
    end.

names() -> lists:join(", ", beamtalk_cli_commands:names()).

command("workspace") ->
    wrong_usage(none, "workspace: background workspaces are not supported");
command(Name) ->
    case beamtalk_cli_commands:find(Name) of
        {ok, Command} -> Command;
        error -> wrong_usage(none, ["unknown command '", Name, "'. The commands are ", names()])
    end.

words(Rest, #{verbatim_after := Count} = Command, Operands, Options) when length(Operands) =:= Count ->
    finish(Command, Operands ++ Rest, Options);
words(["--" | Rest], Command, Operands, Options) ->
    finish(Command, Operands ++ Rest, Options);
words([], Command, Operands, Options) ->
    finish(Command, Operands, Options);
words([Help | _], Command, _Operands, _Options) when Help =:= "--help"; Help =:= "-h" ->
    {help, Command};
%% What follows the dash tells an option from an expression such as `-3 abs'.
words([[$-, Next | _] = Word | Rest], Command, Operands, Options) when Next =:= $-; Next >= $a, Next =< $z ->
    {Key, Value, Left} = option(split(Word), Rest, Command),
    words(Left, Command, Operands, Options#{Key => Value});
words([Operand | Rest], Command, Operands, Options) ->
    words(Rest, Command, Operands ++ [Operand], Options).

%% `--jobs=2' and `-j2' hold their value.
split("--" ++ _ = Word) -> string:split(Word, "=");
split([$-, Letter | Value]) -> [[$-, Letter] | [Value || Value =/= []]].

option([Spelling | Attached], Rest, #{name := Name, options := Known}) ->
    case {[Option || Option <- Known, lists:member(Spelling, element(2, Option))], Attached ++ Rest} of
        {[], _} -> wrong_usage(Name, ["unknown option '", Spelling, "'"]);
        {[{unsupported, _, Why}], _} -> wrong_usage(Name, [Spelling, ": ", Why]);
        {[{Key, _, flag, _}], Rest} -> {Key, true, Rest};
        {[{_, _, flag, _}], _} -> wrong_usage(Name, [Spelling, " takes no value"]);
        {[{Key, _, _, _}], [Value | Left]} -> {Key, Value, Left};
        {[{_, _, Wanted, _}], []} -> wrong_usage(Name, [Spelling, " needs ", Wanted])
    end.

finish(#{name := Name, operands := {Least, Most}, usage := Usage, module := Module}, Operands, Options) ->
    case length(Operands) of
        Count when Count < Least -> wrong_usage(Name, [Name, " needs ", Usage]);
        Count when Count > Most -> wrong_usage(Name, ["unexpected argument '", lists:nth(Most + 1, Operands), "'"]);
        _ -> {run, Module, Operands, Options}
    end.
