%% @doc An inlined send keeps its meaning as a message: however it is sent, it has the same answer and effects.
-module(beamtalk_inlining_tests).

-include_lib("eunit/include/eunit.hrl").
-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([note/1, count/0, hide/1]).

-define(NOTES, ?MODULE).
-define(PROBE,
    "Value subclass: InliningProbe\n"
    "  field: size = 2\n"
    "  class note: value => Erlang beamtalk_inlining_tests note: value\n"
    "  class count => Erlang beamtalk_inlining_tests count\n"
    "  class hide: value => Erlang beamtalk_inlining_tests hide: value\n"
).

agreement_test_() ->
    Tests = [{atom_to_list(Name), {timeout, 120, fun() -> agree(Name, Each) end}} || {Name, Each} <- cases()],
    {setup, local, fun start/0, fun ets:delete/1, [fun every_inlined_selector_has_cases/0 | Tests]}.

start() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    {ok, _} = beamtalk:eval(?PROBE),
    ets:new(?NOTES, [named_table, public, ordered_set]).

every_inlined_selector_has_cases() ->
    Inlined = lists:usort([Selector || #{selector := Selector, inlined := true} <- beamtalk_method:all()]),
    ?assert(lists:member('ifTrue:', Inlined)),
    ?assertEqual([], Inlined -- [Selector || {Selector, _} <- cases()]).

%% For each selector, the operands to try it with. In a block, `note:' records a value and `count' counts the notes.
cases() ->
    Numbers = [["7", "2"], ["-7", "2"], ["7", "0"], ["7.5", "2"], ["2", "2.0"], ["7", "nil"], ["nil", "7"]],
    Values = [["2", "2.0"], ["2", "2"], ["\"a\"", "\"b\""], ["#(1)", "#(1.0)"], ["3", "#a"], ["nil", "true"]],
    Conditions = ["true", "false", "nil"],
    Optionals = ["nil", "false", "3"],
    Objects = ["3", "nil", "\"a\"", "#(1)", "InliningProbe new"],
    Collections = ["#()", "#(1, 2, 3)", "#[1, 2, 3]", "#(3, 1, 2) asSet", "1 to: 3", "3 to: 1", "#{#a => 2}", "nil"],
    Predicates = ["[:x | (note: x) > 1]", "[:x | (note: x) > 9]", "[:x | note: x. x zork]"],
    [One, Two, Each, Fails] = ["[note: 1]", "[note: 2]", "[:x | note: x + 10]", "[note: 3. 1 div: 0]"],
    Handler = "[:e | note: e kind]",
    Counting = fun(Operator) -> "[note: 0. count " ++ Operator ++ " 4]" end,
    [{Selector, Numbers} || Selector <- ['+', '-', '*', '/', '%', 'div:', 'bitAnd:', 'bitOr:', 'bitXor:']] ++
        [{Selector, Values} || Selector <- ['<', '>', '<=', '>=', '==', '/=', '=:=', '=/=']] ++
        [{Selector, product([Objects])} || Selector <- [isNil, notNil, yourself, class, hash, fieldNames]] ++
        [{Selector, product([Conditions, [One, Fails]])} || Selector <- ['ifTrue:', 'ifFalse:', 'and:', 'or:']] ++
        [
            {Selector, product([Collections, Predicates])}
         || Selector <- ['select:', 'reject:', 'anySatisfy:', 'allSatisfy:', 'count:']
        ] ++
        [
            {'not', product([Conditions])},
            {'respondsTo:', product([Objects, ["#abs", "#size"]])},
            {'error:', product([Objects, ["\"failed\""]])},
            {'fieldAt:', product([Objects, ["#size", "#other"]])},
            {'fieldAt:put:', product([Objects, ["#size"], ["1"]])},
            {'perform:', product([Objects, ["#abs", "#size"]])},
            {'perform:withArguments:', product([Objects, ["#max:"], ["#(4)"]])},
            {value, [[One], ["[]"], [Fails], [Each], ["3"]]},
            {'value:', [[Each, "1"], [One, "1"], ["3", "1"]]},
            {'value:value:', [["[:a :b | note: a - b]", "1", "2"], [Each, "1", "2"]]},
            {'value:value:value:', [["[:a :b :c | note: #(a, b, c)]", "1", "2", "3"], [Each, "1", "2", "3"]]},
            {'ifTrue:ifFalse:', product([Conditions, [One], [Two]])},
            {'ifNil:', product([Optionals, [One]])},
            {'ifNotNil:', product([Optionals, [One, "[:x | note: x]"]])},
            {'ifNil:ifNotNil:', product([Optionals, [One], [Two, "[:x | note: x]"]])},
            {'ifNotNil:ifNil:', product([Optionals, [Two, "[:x | note: x]"], [One]])},
            {'whileTrue:', product([[Counting("<"), "[false]", Two], [One, Fails]])},
            {'whileFalse:', product([[Counting(">"), "[true]", Two], [One, Fails]])},
            {repeat, [["[note: 0. 1 div: 3 - count]"]]},
            {'on:do:', product([[One, Fails], ["Error", "ExitError", "nil", "3"], [Two, Handler, Fails]])},
            {'ensure:', product([[One, Fails], [Two, "[note: 4. 4 zork]"]])},
            {'timesRepeat:', product([["2", "0", "-1", "2.5", "nil"], [One, Fails]])},
            {'to:do:', product([["1", "4", "1.5", "nil"], ["3", "2.5", "nil"], [Each]])},
            {'to:by:do:', product([["1", "4"], ["3", "nil"], ["2", "-1", "0", "0.5", "nil"], [Each]])},
            {'do:', product([Collections, [Each]]) ++ [["1 to: 2100", Each], ["(1 to: 2100) asArray", Each]]},
            {'collect:', product([Collections, [Each]])},
            {'inject:into:', product([Collections, ["5"], ["[:sum :x | note: sum * 10 + x]"]])},
            {'detect:ifNone:', product([Collections, Predicates, [Two]])}
        ].

product([]) -> [[]];
product([Choices | Rest]) -> [[Choice | Others] || Choice <- Choices, Others <- product(Rest)].

agree(Selector, Cases) ->
    lists:foreach(
        fun(Texts) ->
            [Receiver | Arguments] = Operands = lists:map(fun operand/1, Texts),
            Perform = [Receiver, " perform: #'", atom_to_list(Selector), "' withArguments: ", list(Arguments)],
            Method = observe(fun() -> real_method(Selector, eval(list(Operands))) end),
            Forms = [message(Selector, Operands), message(Selector, lists:map(fun hidden/1, Operands)), Perform],
            _ = [?assertEqual({text(Form), Method}, {text(Form), observe(fun() -> eval(Form) end)}) || Form <- Forms]
        end,
        Cases
    ).

operand(Text) ->
    Counted = string:replace(Text, "count", "InliningProbe count", all),
    ["(", string:replace(Counted, "note:", "InliningProbe note:", all), ")"].

%% So that it is neither a literal block nor a constant.
hidden(Operand) -> ["(InliningProbe hide: ", Operand, ")"].

list(Operands) -> ["#(", lists:join(", ", Operands), ")"].

message(Selector, [Receiver]) ->
    [Receiver, " ", atom_to_list(Selector)];
message(Selector, [Receiver | Arguments]) ->
    Parts = re:split(atom_to_list(Selector), "(?<=\\w:)", [trim]),
    [Receiver | [[" ", Part, " ", Argument] || {Part, Argument} <- lists:zip(Parts, Arguments)]].

text(Source) -> unicode:characters_to_list(Source).

real_method(Selector, [Receiver | Arguments]) -> beamtalk:send(Receiver, Selector, Arguments).

eval(Source) ->
    case beamtalk:eval(Source) of
        {ok, Value} -> Value;
        {error, Exception} -> error(Exception)
    end.

observe(Run) ->
    ets:delete_all_objects(?NOTES),
    Outcome =
        try
            {ok, Run()}
        catch
            error:Reason:Stack ->
                Exception = beamtalk_exception:classify(error, Reason, Stack),
                {error, (beamtalk_exception:error_of(Exception))#beamtalk_error.kind}
        end,
    {Outcome, [Value || {_, Value} <- ets:tab2list(?NOTES)]}.

%%% Called by InliningProbe

note(Value) ->
    ets:insert(?NOTES, {count(), Value}),
    Value.

count() -> ets:info(?NOTES, size).

hide(Value) -> Value.
