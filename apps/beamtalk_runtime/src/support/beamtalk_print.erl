%% @doc The printed forms of nested values: of a collection's elements, and of a value object's fields.
-module(beamtalk_print).

-include("beamtalk_terms.hrl").

-export([string/1, display/1, element/1, elements/3, structural/1, briefly/2, within_budget/2, elements/4, entries/3]).

-define(MAX_DEPTH, 5).
-define(MAX_FIELDS, 50).
-define(MAX_BYTES, 10000).
%% While printing briefly: the bytes that are left.
-define(BUDGET, '$beamtalk_print_budget').
%% Paid on the way into a value, so that depth alone uses the budget up.
-define(ENTRY_COST, 10).

%% @doc Runs `Print' so that elements past about so many bytes are not looked at, and show as `...'.
-spec briefly(pos_integer(), fun(() -> Result)) -> Result.
briefly(Bytes, Print) ->
    Outer = put(?BUDGET, Bytes),
    try
        Print()
    after
        put(?BUDGET, Outer)
    end.

%% @doc Prints one part of a value, and charges it to `briefly/2'.
-spec within_budget(fun((term()) -> binary()), term()) -> binary().
within_budget(Print, Value) ->
    case get(?BUDGET) of
        undefined ->
            Print(Value);
        Left when Left =< 0 ->
            <<"...">>;
        Left ->
            put(?BUDGET, Left - ?ENTRY_COST),
            Text = shortened(Print, Value, Left),
            put(?BUDGET, Left - byte_size(Text) - 2 - spent_inside(Left)),
            Text
    end.

%% A budget that ran out inside a value stays so.
spent_inside(Left) ->
    case is_spent() andalso Left > ?ENTRY_COST of
        true -> Left;
        false -> 0
    end.

%% Working out the digits of a huge Integer takes minutes.
shortened(_Print, Integer, _Left) when is_integer(Integer), abs(Integer) bsr 65536 > 0 ->
    <<"an Integer of ", (integer_to_binary(beamtalk_number:bit_length(abs(Integer))))/binary, " bits">>;
shortened(Print, Text, Left) when is_binary(Text) ->
    Print(beamtalk_term_text:cut(Text, Left));
shortened(Print, Value, _Left) ->
    Print(Value).

is_spent() -> is_integer(get(?BUDGET)) andalso get(?BUDGET) =< 0.

%% @doc Sends `printString'.
-spec string(term()) -> binary().
string(Value) -> beamtalk_dispatch:send(Value, printString, []).

%% @doc Sends `displayString'.
-spec display(term()) -> binary().
display(Value) -> beamtalk_dispatch:send(Value, displayString, []).

%% @doc How a value prints inside another. An actor gets no message, since it may be busy, dead or the caller.
%% Nor does a Value from another node whose class is missing.
-spec element(term()) -> binary().
element(Value) -> within_budget(fun printed/1, Value).

printed(Block) when is_function(Block) ->
    {arity, Arity} = erlang:fun_info(Block, arity),
    <<"Block/", (integer_to_binary(Arity))/binary>>;
printed(#beamtalk_object{} = Object) ->
    case beamtalk_class:is_class(Object) of
        true -> string(Object);
        false -> beamtalk_actor:print_string(Object)
    end;
printed(#{?TAG := Class} = Object) when is_atom(Class), node() =/= nonode@nohost ->
    case beamtalk_class:exists(Class) of
        true -> answered(Object);
        false -> structural(Object)
    end;
printed(Value) ->
    answered(Value).

answered(Value) ->
    case beamtalk_dispatch:send(Value, printString, []) of
        Text when is_binary(Text) -> Text;
        Other -> not_text(Value, Other)
    end.

-spec not_text(term(), term()) -> no_return().
not_text(Value, Answer) ->
    Hint = ["It must answer a String, not ", beamtalk_term_text:excerpt(Answer), "."],
    beamtalk_error:raise_type_error(beamtalk_object:class_name(Value), printString, Hint).

%% @doc The elements, separated by commas, between `Open' and `Close'. Erlang may hand over an improper list.
-spec elements(iodata(), maybe_improper_list(), iodata()) -> binary().
elements(Open, Elements, Close) -> elements(Open, Elements, Close, fun element/1).

-spec elements(iodata(), maybe_improper_list(), iodata(), Print :: fun((term()) -> binary())) -> binary().
elements(Open, [], Close, _Print) ->
    iolist_to_binary([Open, Close]);
elements(Open, [First | Rest], Close, Print) ->
    iolist_to_binary([more(Rest, iolist_to_binary([Open, Print(First)]), Print), Close]).

%% @doc The same for keys and their values, in the order of their texts.
-spec entries(iodata(), [{term(), term()}], iodata()) -> binary().
entries(Open, Pairs, Close) -> beamtalk_capacity:joined([Open, lists:join(", ", entries(Pairs, [])), Close]).

entries([], Texts) ->
    lists:sort(Texts);
entries([{Key, Value} | Pairs], Texts) ->
    case is_spent() of
        true -> lists:sort(Texts) ++ ["..."];
        false -> entries(Pairs, [<<(element(Key))/binary, " => ", (element(Value))/binary>> | Texts])
    end.

more([], Text, _Print) ->
    Text;
more([Next | Rest], Text, Print) ->
    beamtalk_capacity:check_bytes(byte_size(Text)),
    case is_spent() of
        true -> <<Text/binary, ", ...">>;
        false -> more(Rest, <<Text/binary, ", ", (Print(Next))/binary>>, Print)
    end;
more(Tail, Text, Print) ->
    <<Text/binary, " | ", (Print(Tail))/binary>>.

%% @doc `Name(field: value, ...)', with the fields in alphabetical order.
-spec structural(#{?TAG := atom(), _ => _}) -> binary().
structural(Object) -> beamtalk_term_text:cut(iolist_to_binary(structural(Object, 0)), ?MAX_BYTES).

structural(#{?TAG := Class}, Depth) when Depth > ?MAX_DEPTH ->
    [beamtalk_class_name:text(Class), "(...)"];
structural(#{?TAG := Class} = Object, Depth) ->
    Fields = lists:sort(maps:to_list(maps:remove(?TAG, beamtalk_value_shape:current(Object)))),
    Shown = [[name(Name), ": ", field(Value, Depth)] || {Name, Value} <- lists:sublist(Fields, ?MAX_FIELDS)],
    [beamtalk_class_name:text(Class), $(, lists:join(", ", Shown ++ ["..." || length(Fields) > ?MAX_FIELDS]), $)].

name(Name) when is_atom(Name) -> atom_to_binary(Name);
name(Key) -> element(Key).

%% Opening a nested object here, where a send would do the same, is what lets the depth be counted.
field(#{?TAG := Class} = Object, Depth) ->
    case beamtalk_method:find(Class, instance, printString) of
        #{class := 'Value'} -> structural(Object, Depth + 1);
        _ -> element(Object)
    end;
field(Value, _Depth) ->
    element(Value).
