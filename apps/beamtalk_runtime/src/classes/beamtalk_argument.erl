%% @doc Checks the arguments of the library's and the runtime's methods, so that a wrong one is a `type_error' that
%% names the method.
-module(beamtalk_argument).

-include("beamtalk_terms.hrl").

-export([check/3, is/2, milliseconds/3, one_of/3, refuse/3, mismatch/3, reject/2, error/3]).
-export_type([place/0, type/0]).

-compile({no_auto_import, [error/3]}).

-type place() :: {Class :: atom(), Selector :: atom()}.
-type type() ::
    string
    | symbol
    | boolean
    | integer
    | non_negative
    | positive
    | number
    | list
    | dictionary
    | class
    | {block, arity()}
    | {instance, Class :: atom()}.

%% @doc Answers `Value' if it is of that type, and raises otherwise.
-spec check(type(), Value, place()) -> Value.
check(Type, Value, Place) ->
    case is(Type, Value) of
        true -> Value;
        false -> refuse(Type, Value, Place)
    end.

%% @doc Any binary passes for a String, since files and commands hold arbitrary bytes.
-spec is(type(), term()) -> boolean().
is(string, Value) -> is_binary(Value);
is(symbol, Value) -> is_atom(Value) andalso Value =/= nil andalso not is_boolean(Value);
is(boolean, Value) -> is_boolean(Value);
is(integer, Value) -> is_integer(Value);
is(non_negative, Value) -> is_integer(Value) andalso Value >= 0;
is(positive, Value) -> is_integer(Value) andalso Value > 0;
is(number, Value) -> is_number(Value);
is(list, Value) -> is_list(Value);
is(dictionary, Value) -> ?IS_DICTIONARY(Value);
is(class, Value) -> beamtalk_class:is_class(Value);
is({block, Arity}, Value) -> is_function(Value, Arity);
is({instance, Class}, Value) -> beamtalk_object:is_instance(Value, Class).

%% @doc A length of time of at least `Least', which is given as an Integer of milliseconds or as a Duration.
-spec milliseconds(term(), Least :: non_neg_integer(), place()) -> non_neg_integer().
milliseconds(Time, Least, _Place) when is_integer(Time), Time >= Least ->
    Time;
milliseconds(#{?TAG := 'Duration', milliseconds := Time}, Least, Place) ->
    milliseconds(Time, Least, Place);
milliseconds(Other, Least, Place) ->
    refuse(["a Duration or an Integer, of ", integer_to_list(Least), " milliseconds or more"], Other, Place).

-spec one_of([atom()], term(), place()) -> atom().
one_of(Choices, Value, Place) ->
    case lists:member(Value, Choices) of
        true -> Value;
        false -> refuse(["one of ", lists:join(", ", lists:map(fun found/1, Choices))], Value, Place)
    end.

%% @doc Raises as `check/3' does, for a function whose own guards have turned the value down. What has no `type()' is
%% given as a phrase, such as "a List or a Set".
-spec refuse(type() | iolist(), term(), place()) -> no_return().
refuse(Expected, Value, Place) -> beamtalk_error:raise(mismatch(Expected, Value, Place)).

%% @doc The error that `refuse/3' raises.
-spec mismatch(type() | iolist(), term(), place()) -> beamtalk_error:error().
mismatch(Type, Value, Place) ->
    {Wanted, Found} = {describe(Type), found(Value)},
    Namesake = [" that is not the library's" || string:equal(Wanted, Found)],
    error(type_error, Place, ["Expected ", Wanted, ", got ", Found, Namesake]).

%% @doc Raises a `type_error' for an argument that is wrong in some other way.
-spec reject(place(), unicode:chardata()) -> no_return().
reject(Place, Hint) -> beamtalk_error:raise(error(type_error, Place, Hint)).

-spec error(atom(), place(), beamtalk_error:hint()) -> beamtalk_error:error().
error(Kind, {Class, Selector}, Hint) -> beamtalk_error:new(Kind, Class, Selector, Hint).

describe(Phrase) when is_list(Phrase) -> Phrase;
describe(string) -> "a String";
describe(symbol) -> "a Symbol";
describe(boolean) -> "a Boolean";
describe(integer) -> "an Integer";
describe(non_negative) -> "an Integer of 0 or more";
describe(positive) -> "a positive Integer";
describe(number) -> "a Number";
describe(list) -> "a List";
describe(dictionary) -> "a Dictionary";
describe(class) -> "a class";
describe({block, 0}) -> "a block without arguments";
describe({block, 1}) -> "a block of one argument";
describe({block, Arity}) -> ["a block of ", integer_to_list(Arity), " arguments"];
describe({instance, Class}) -> ["an instance of ", beamtalk_class_name:text(Class)].

%% No message is sent: the argument may be an actor, or an object whose `printString' fails.
found(Value) when is_number(Value); is_boolean(Value); Value =:= nil -> beamtalk_term_text:excerpt(Value);
found(Symbol) when is_atom(Symbol) -> [$#, atom_to_binary(Symbol)];
found(Block) when is_function(Block) -> describe({block, element(2, erlang:fun_info(Block, arity))});
found(Value) -> ["an instance of ", beamtalk_class_name:text(beamtalk_object:class_name(Value))].
