%% @doc The selectors that compiled code never looks up, and the library's `@intrinsic' methods.
-module(beamtalk_intrinsics).

-compile({no_auto_import, [error/2]}).

-include("beamtalk_terms.hrl").

-export([class/1, hash/1, respondsTo/2, error/2, doesNotUnderstand/3, basicNew/1, basicNewWith/2]).
-export([sendHash/1, sendError/2, work_out_override/1]).
-export([fieldNames/1, fieldAt/2, fieldAtPut/3]).
-export([dynamicSend/2, dynamicSendWithArgs/3, dynamicSendWithTimeout/4, dynamicSendLocally/3]).
-export([characterRespondsTo/2, characterSend/2, characterSend/3]).
-export([ifNil/2, ifNotNil/2, ifNilIfNotNil/3, ifNotNilIfNil/3]).
-export([blockValue/1, blockValue1/2, blockValue2/3, blockValue3/4, blockValueWithArguments/2]).
-export([whileTrue/2, whileFalse/2, repeat/1, onDo/3, ensure/2]).

%%% Any object

-spec class(term()) -> beamtalk_class:object().
class(Receiver) -> beamtalk_object:class_of(Receiver).

-spec hash(term()) -> non_neg_integer().
hash(Receiver) -> erlang:phash2(beamtalk_value_shape:refreshed(Receiver)).

-spec respondsTo(term(), term()) -> boolean().
respondsTo(Receiver, Selector) ->
    is_atom(Selector) andalso
        (beamtalk_dispatch:responds_to(Receiver, Selector) orelse beamtalk_ffi:takes_any_message(Receiver)).

-spec error(term(), term()) -> no_return().
error(Receiver, Message) -> beamtalk_error:raise_user_error(beamtalk_object:name_in_errors(Receiver), Message).

-spec doesNotUnderstand(term(), term(), term()) -> no_return().
doesNotUnderstand(Receiver, Selector, Args) ->
    check_message(Receiver, 'doesNotUnderstand:args:', Selector, Args),
    beamtalk_lookup:not_understood(Receiver, Selector).

-spec basicNew(beamtalk_class:object()) -> beamtalk_instance:tagged().
basicNew(#beamtalk_object{detail = Name}) -> beamtalk_instance:new(Name, new, #{}).

-spec basicNewWith(beamtalk_class:object(), term()) -> beamtalk_instance:tagged().
basicNewWith(#beamtalk_object{detail = Name}, Fields) when ?IS_DICTIONARY(Fields) ->
    beamtalk_instance:new(Name, 'new:', Fields);
basicNewWith(#beamtalk_object{detail = Name}, Other) ->
    %% A class that can have no instance says so, whatever the argument.
    _ = beamtalk_instance:new(Name, 'new:', #{}),
    beamtalk_argument:refuse(dictionary, Other, {Name, 'new:'}).

%%% Object's methods that run in the sender, unless the receiver's class has its own

%% The classes of other terms are the library's, where it cannot be changed.
-spec sendHash(term()) -> term().
sendHash(Receiver) when is_map(Receiver); is_tuple(Receiver) -> unless_overridden(Receiver, hash, [], hash);
sendHash(Receiver) -> hash(Receiver).

-spec sendError(term(), term()) -> term().
sendError(Receiver, Message) -> unless_overridden(Receiver, 'error:', [Message], error).

unless_overridden(Receiver, Selector, Args, Function) ->
    {_Kind, Key} = beamtalk_object:shape(Receiver),
    case beamtalk_fact_cache:find(override, {Key, Selector}, fun ?MODULE:work_out_override/1) of
        false -> apply(?MODULE, Function, [Receiver | Args]);
        true -> beamtalk_dispatch:send(Receiver, Selector, Args)
    end.

-spec work_out_override({beamtalk_class_table:key(), atom()}) -> boolean().
work_out_override({Key, Selector}) ->
    case beamtalk_method_table:lookup(Key, Selector) of
        {_Convention, {?MODULE, _, _}} -> false;
        Impl -> Impl =/= none
    end.

%%% Fields

-spec fieldNames(term()) -> [term()].
fieldNames(Receiver) when is_map(Receiver) ->
    maps:keys(maps:remove(?TAG, beamtalk_value_shape:current(Receiver)));
fieldNames(Receiver) ->
    case beamtalk_object:shape(Receiver) of
        {actor, _} -> beamtalk_actor:field_names(Receiver);
        {class, _} -> beamtalk_dispatch:send(Receiver, fieldNames, [], {at, 'Behaviour'});
        _ -> []
    end.

-spec fieldAt(term(), term()) -> term().
fieldAt(Receiver, ?TAG) when is_map(Receiver) ->
    nil;
fieldAt(Receiver, Name) when is_map(Receiver) ->
    maps:get(Name, beamtalk_value_shape:current(Receiver), nil);
fieldAt(Receiver, Name) ->
    case beamtalk_object:shape(Receiver) of
        {Kind, _} when Kind =:= actor; Kind =:= class, Receiver#beamtalk_object.address =:= class ->
            beamtalk_actor:field_at(Receiver, Name);
        {builtin, Class} ->
            beamtalk_error:raise(immutable_value, Class, 'fieldAt:', <<"Instances of this class have no fields.">>);
        _ ->
            nil
    end.

-spec fieldAtPut(term(), term(), Value) -> Value.
fieldAtPut(Receiver, Name, Value) ->
    case beamtalk_object:shape(Receiver) of
        {actor, _} ->
            beamtalk_actor:field_at_put(Receiver, Name, Value);
        _ ->
            Hint = <<"Only an actor's fields can change. A value's with...: methods answer a changed copy.">>,
            beamtalk_error:raise(immutable_value, beamtalk_object:name_in_errors(Receiver), 'fieldAt:put:', Hint)
    end.

%%% Sends by name

-spec dynamicSend(term(), term()) -> term().
dynamicSend(Receiver, Selector) ->
    check_message(Receiver, 'perform:', Selector, []),
    beamtalk_dispatch:send(Receiver, Selector, []).

-spec dynamicSendWithArgs(term(), term(), term()) -> term().
dynamicSendWithArgs(Receiver, Selector, Args) ->
    check_message(Receiver, 'perform:withArguments:', Selector, Args),
    beamtalk_state:lend_to(Args, fun() -> beamtalk_dispatch:send(Receiver, Selector, Args) end).

-spec dynamicSendWithTimeout(term(), term(), term(), term()) -> term().
dynamicSendWithTimeout(Receiver, Selector, Args, Timeout) ->
    check_message(Receiver, 'perform:withArguments:timeout:', Selector, Args),
    case beamtalk_actor:is_actor(Receiver) of
        true -> beamtalk_actor:send(Receiver, Selector, Args, Timeout);
        false -> beamtalk_dispatch:send(Receiver, Selector, Args)
    end.

-spec dynamicSendLocally(term(), term(), term()) -> term().
dynamicSendLocally(Receiver, Selector, Args) ->
    check_message(Receiver, 'performLocally:withArguments:', Selector, Args),
    case Receiver of
        ?CLASS_OBJECT(_) -> beamtalk_actor:perform_locally(Receiver, Selector, Args);
        ?METACLASS(_) -> beamtalk_dispatch:send(Receiver, Selector, Args);
        _ -> refuse("a class as the receiver", Receiver, Receiver, 'performLocally:withArguments:')
    end.

check_message(_Receiver, _Via, Selector, Args) when is_atom(Selector), length(Args) >= 0 ->
    ok;
check_message(Receiver, Via, Selector, Args) when is_atom(Selector) ->
    refuse(list, Args, Receiver, Via);
check_message(Receiver, Via, Selector, _Args) ->
    refuse(symbol, Selector, Receiver, Via).

-spec refuse(beamtalk_argument:type() | string(), term(), Receiver :: term(), atom()) -> no_return().
refuse(Expected, Value, Receiver, Selector) ->
    beamtalk_argument:refuse(Expected, Value, {beamtalk_object:name_in_errors(Receiver), Selector}).

%%% A receiver that is written as a Character

-spec characterRespondsTo(char(), term()) -> boolean().
characterRespondsTo(_Character, Selector) ->
    is_atom(Selector) andalso beamtalk_method_table:lookup('Character', Selector) =/= none.

-spec characterSend(char(), term()) -> term().
characterSend(Character, Selector) -> characterSend(Character, Selector, []).

-spec characterSend(char(), term(), term()) -> term().
characterSend(_Character, class, []) ->
    beamtalk_class:object('Character');
characterSend(Character, Selector, Args) ->
    check_message(Character, 'perform:withArguments:', Selector, Args),
    beamtalk_dispatch:send(Character, Selector, Args, {at, 'Character'}).

%%% Tests for nil

-spec ifNil(term(), term()) -> term().
ifNil(nil, Block) -> run(Block);
ifNil(Receiver, _Block) -> Receiver.

-spec ifNotNil(term(), term()) -> term().
ifNotNil(nil, _Block) -> nil;
ifNotNil(Receiver, Block) -> offer(Block, Receiver).

-spec ifNilIfNotNil(term(), term(), term()) -> term().
ifNilIfNotNil(nil, IfNil, _IfNotNil) -> run(IfNil);
ifNilIfNotNil(Receiver, _IfNil, IfNotNil) -> offer(IfNotNil, Receiver).

-spec ifNotNilIfNil(term(), term(), term()) -> term().
ifNotNilIfNil(Receiver, IfNotNil, IfNil) -> ifNilIfNotNil(Receiver, IfNil, IfNotNil).

%%% Blocks. Another class may define these selectors, so any other receiver gets the real send.

-spec blockValue(function()) -> term().
blockValue(Block) -> Block().

-spec blockValue1(function(), term()) -> term().
blockValue1(Block, A) -> Block(A).

-spec blockValue2(function(), term(), term()) -> term().
blockValue2(Block, A, B) -> Block(A, B).

-spec blockValue3(function(), term(), term(), term()) -> term().
blockValue3(Block, A, B, C) -> Block(A, B, C).

-spec blockValueWithArguments(function(), term()) -> term().
blockValueWithArguments(Block, Args) when length(Args) >= 0 -> apply(Block, Args);
blockValueWithArguments(Block, Other) -> refuse(list, Other, Block, 'valueWithArguments:').

-spec whileTrue(term(), term()) -> term().
whileTrue(Condition, Body) -> while(Condition, true, Body, 'whileTrue:').

-spec whileFalse(term(), term()) -> term().
whileFalse(Condition, Body) -> while(Condition, false, Body, 'whileFalse:').

while(Condition, Wanted, Body, Selector) when is_function(Condition) ->
    case Condition() of
        Wanted ->
            _ = run(Body),
            while(Condition, Wanted, Body, Selector);
        Answer when is_boolean(Answer) ->
            nil;
        Answer ->
            beamtalk_inline:not_boolean(Answer, Selector)
    end;
while(Other, _Wanted, Body, Selector) ->
    beamtalk_dispatch:send(Other, Selector, [Body]).

-spec repeat(term()) -> term().
repeat(Block) when is_function(Block) ->
    _ = Block(),
    repeat(Block);
repeat(Other) ->
    beamtalk_dispatch:send(Other, repeat, []).

-spec onDo(term(), term(), term()) -> term().
onDo(Block, Filter, Handler) when is_function(Block) ->
    try
        beamtalk_watch:handling(Filter, Block)
    catch
        Class:Reason:Stack ->
            case beamtalk_exception:match({Class, Reason, Stack}, Filter) of
                false -> erlang:raise(Class, Reason, Stack);
                Exception -> offer(Handler, Exception)
            end
    end;
onDo(Other, Filter, Handler) ->
    beamtalk_dispatch:send(Other, 'on:do:', [Filter, Handler]).

-spec ensure(term(), term()) -> term().
ensure(Block, Cleanup) when is_function(Block) ->
    try
        Block()
    after
        run(Cleanup)
    end;
ensure(Other, Cleanup) ->
    beamtalk_dispatch:send(Other, 'ensure:', [Cleanup]).

run(Block) when is_function(Block) -> Block();
run(Other) -> beamtalk_dispatch:send(Other, value, []).

%% Runs a block that may take the value or leave it.
offer(Block, _Value) when is_function(Block, 0) -> Block();
offer(Block, Value) when is_function(Block) -> Block(Value);
offer(Other, Value) -> beamtalk_dispatch:send(Other, 'value:', [Value]).
