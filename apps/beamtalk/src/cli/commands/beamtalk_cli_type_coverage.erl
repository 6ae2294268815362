%% @doc The command `type-coverage'.
-module(beamtalk_cli_type_coverage).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Show the share of expressions whose type is known",
        details => "PATH is a package, a folder or a file. Each literal, read, assignment and send counts once.",
        options => [
            {class, ["--class"], "NAME", "Only this class"},
            {detail, ["--detail"], flag, "List each Dynamic expression, with its cause"},
            {at_least, ["--at-least"], "N", "Fail if the total is below N percent"},
            {json, ["--json"], flag, "Print the figures as a JSON object"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    Least = percentage(maps:get(at_least, Options, "0")),
    Classes = chosen(beamtalk_build_files:with_temporary(fun(Out) -> measure(Operands, Out) end), Options),
    Whole = figures(lists:sum([N || #{total := N} <- Classes]), lists:sum([N || #{typed := N} <- Classes])),
    io:put_chars(shown(Classes, Whole, Options)),
    case Whole of
        #{total := Total, typed := Typed, percent := Percent} when 100 * Typed < Least * Total ->
            beamtalk_cli_output:line(io_lib:format("The coverage of ~.1f% is below ~w%", [Percent, Least])),
            1;
        #{} ->
            0
    end.

percentage(Text) ->
    case {string:to_integer(Text), string:to_float(Text)} of
        {{Number, ""}, _} when Number >= 0, Number =< 100 -> Number;
        {_, {Number, ""}} when Number >= 0, Number =< 100 -> Number;
        _ ->
            beamtalk_cli_command:wrong_usage(
                "type-coverage", ["--at-least takes a number from 0 to 100, not '", Text, "'"]
            )
    end.

measure(Operands, Out) ->
    Settings = #{mode => check, out => Out},
    Use = fun(Checker, Files) ->
        Parts = lists:zip(Files, beamtalk_types:coverage(Checker, Files)),
        lists:sort(
            fun(A, B) -> maps:with([name], A) =< maps:with([name], B) end,
            [class(File, Own) || {File, All} <- Parts, Own <- All]
        )
    end,
    case beamtalk_cli_target:of_operands(Operands) of
        {package, Root} -> beamtalk_project:with_checker(Root, Settings, Use);
        {files, Root, _Folder, Files} ->
            beamtalk_project:with_checker(Root, Settings#{extra => Files, only_into => none}, Use)
    end.

class(File, #{class := Class, total := Total, dynamic := Dynamic}) ->
    (figures(Total, Total - length(Dynamic)))#{
        name => beamtalk_class_name:text(Class), file => File, dynamic => Dynamic
    }.

figures(0, 0) -> #{total => 0, typed => 0, percent => 100.0};
figures(Total, Typed) -> #{total => Total, typed => Typed, percent => round(1000 * Typed / Total) / 10}.

chosen(Classes, #{class := Given}) ->
    case [Class || #{name := Name} = Class <- Classes, Name =:= unicode:characters_to_binary(Given)] of
        [] -> beamtalk_build_diagnostic:stop(["There is no class '", Given, "' in these sources"]);
        Found -> Found
    end;
chosen(Classes, #{}) ->
    Classes.

shown(Classes, Whole, #{json := true} = Options) ->
    Listed = [maps:without([dynamic || not is_map_key(detail, Options)], Class) || Class <- Classes],
    [beamtalk_json:generate(Whole#{classes => Listed}), $\n];
shown(Classes, Whole, Options) ->
    Rows = Classes ++ [Whole#{name => <<"Total">>, file => <<>>, dynamic => []}],
    Width = lists:max([string:length(Name) || #{name := Name} <- Rows]),
    [[row(Row, Width) | [details(Row) || is_map_key(detail, Options)]] || Row <- Rows].

row(#{name := Name, file := File, total := Total, typed := Typed, percent := Percent}, Width) ->
    Counts = string:pad([integer_to_binary(Typed), "/", integer_to_binary(Total)], 11, leading),
    [string:trim([string:pad(Name, Width), io_lib:format(" ~6.1f% ", [Percent]), Counts, "  ", File], trailing), $\n].

details(#{file := File, dynamic := Dynamic}) ->
    [
        io_lib:format("  ~ts:~b:~b: ~ts (~s)~n", [File, Line, Column, Text, cause(Cause)])
     || #{line := Line, column := Column, text := Text, cause := Cause} <- Dynamic
    ].

cause(parameter) -> "a parameter has no annotation";
cause(field) -> "a field has no annotation";
cause(result) -> "a result is not known";
cause(receiver) -> "the receiver is not known";
cause(erlang) -> "Erlang's spec does not say".
