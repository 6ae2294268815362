%% @doc Walks the class library: all that is public has a comment and types, every method that Erlang implements has
%% its function, and the examples in the comments are true.
-module(beamtalk_library_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_library_outline, [public/1, readable_fields/1]).

library_test_() ->
    Open = fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        {beamtalk_script_run:open_scratch_workspace(), beamtalk_library_outline:files()}
    end,
    Close = fun({Scratch, _Files}) -> beamtalk_script_run:close_scratch_workspace(Scratch) end,
    Checks = [
        {"without a doc comment", fun undocumented/1},
        {"without types", fun untyped/1},
        {"without its Erlang function", fun unimplemented/1},
        {"with a wrong example", fun wrong_examples/1}
    ],
    Tests = fun({_Scratch, Files}) ->
        [{Fault, {timeout, 120, fun() -> assert_none(Fault, Check, Files) end}} || {Fault, Check} <- Checks]
    end,
    {setup, Open, Close, Tests}.

%% EUnit shortens the reason of a failure, so the report goes to the terminal.
assert_none(Fault, Check, Files) ->
    Found = [{File, Text} || #{file := File} = Manifest <- Files, Text <- Check(Manifest)],
    [io:format(user, "~s: ~s: ~ts~n", [File, Fault, Text]) || {File, Text} <- Found],
    ?assertEqual(0, length(Found)).

%%% Comments and types

undocumented(Manifest) -> [title(Each) || #{doc := nil} = Each <- declarations(Manifest)].

untyped(Manifest) -> [title(Each) || Each <- declarations(Manifest), not is_typed(Each)].

declarations(#{classes := Classes, protocols := Protocols}) ->
    Members = fun(#{methods := Methods} = Class) -> [Class | readable_fields(Class) ++ public(Methods)] end,
    Protocols ++ lists:flatmap(Members, public(Classes)).

is_typed(#{selector := Selector, signature := Signature, return_type := Returns}) ->
    Returns =/= nil andalso length(binary:matches(Signature, <<"::">>)) >= arity(Selector);
is_typed(#{type := Type}) ->
    Type =/= nil;
is_typed(_ClassOrProtocol) ->
    true.

title(#{signature := Signature}) -> Signature;
title(#{name := Name}) -> atom_to_binary(Name).

arity(Selector) -> element(2, beamtalk_link:locate(Selector)).

%%% Functions

unimplemented(#{classes := Classes}) ->
    [
        io_lib:format("~ts needs ~p", [title(Method), Function])
     || #{methods := Methods} = Class <- Classes,
        Method <- Methods,
        Function <- bound_functions(Class, Method) ++ inline_calls(Method),
        not is_exported(Function)
    ].

bound_functions(#{native := Native, name := Name}, #{side := Side, selector := Selector, source := Source}) ->
    Delegates = re:run(Source, "=>\\s*self delegate\\s*$") =/= nomatch,
    Key = beamtalk_class:key(beamtalk_class_name:given(<<"stdlib">>, Name), Side),
    case beamtalk_method_table:lookup(Key, Selector) of
        delegate -> [{Native, start_link, 1}];
        _ when Delegates -> [{Native, first_keyword(Selector), arity(Selector) + length([self || Side =:= instance])}];
        {plain, {Module, Function, _Hold}} -> [{Module, Function, arity(Selector) + 1}];
        {in_sender, {Module, Function, _Hold}} -> [{Module, Function, arity(Selector) + 1}];
        {stateful, {Module, Function, _Hold}} -> [{Module, Function, arity(Selector) + 2}]
    end.

first_keyword(Selector) -> binary_to_atom(hd(binary:split(atom_to_binary(Selector), <<":">>))).

%% Strings and comments are matched too, only so that what is inside them is skipped.
inline_calls(#{source := Source}) ->
    case re:run(Source, "\"[^\"]*\"|//.*|\\bErlang (\\w+)\\)? (\\w+)", [global, {capture, all_but_first, binary}]) of
        {match, Calls} -> [{binary_to_atom(Module), binary_to_atom(Function), any} || [Module, Function] <- Calls];
        nomatch -> []
    end.

is_exported({Module, Function, Arity}) ->
    Exports = [Export || {module, _} <- [code:ensure_loaded(Module)], Export <- Module:module_info(exports)],
    lists:any(fun({Name, Own}) -> Name =:= Function andalso lists:member(Arity, [Own, any]) end, Exports).

%%% Examples: `input  // => text', where the text is the result's printString, or `ERROR: kind'

wrong_examples(#{classes := Classes, protocols := Protocols}) ->
    Members = [Member || #{methods := Methods, fields := Fields} <- Classes, Member <- Fields ++ Methods],
    [
        [Example, "\n  got: ", Got]
     || #{doc := Doc} <- Protocols ++ Classes ++ Members,
        {examples, Examples} <- beamtalk_library_outline:paragraphs(Doc),
        Example <- Examples,
        {got, Got} <- [check(string:split(Example, "  // => ", trailing))]
    ].

check([Input, Expected]) ->
    Render = fun(Value) -> [beamtalk_print:string(Value)] end,
    Engine = beamtalk_repl_engine:start(#{render => Render, confirm => fun(_) -> false end, timeout => 30000}),
    {Reply, _} = beamtalk_repl_engine:submit(Input, Engine),
    beamtalk_repl_engine:stop(Engine),
    beamtalk_script_expectation:check(Expected, Reply);
check([_Input]) ->
    {got, "no `  // => ` and result after the input"}.
