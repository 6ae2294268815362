%% @doc The printed forms of nested values: of a collection's elements, and of a value object's fields.
-module(beamtalk_print).

-include("beamtalk_terms.hrl").

-export([string/1, display/1, element/1, elements/3, structural/1]).

-define(MAX_DEPTH, 5).
-define(MAX_FIELDS, 50).
-define(MAX_BYTES, 10000).

%% @doc Sends `printString'.
-spec string(term()) -> binary().
string(Value) -> beamtalk_dispatch:send(Value, printString, []).

%% @doc Sends `displayString'.
-spec display(term()) -> binary().
display(Value) -> beamtalk_dispatch:send(Value, displayString, []).

%% @doc How a value prints inside another. An actor gets no message, since it may be busy, dead or the caller.
-spec element(term()) -> binary().
element(Block) when is_function(Block) ->
    {arity, Arity} = erlang:fun_info(Block, arity),
    <<"Block/", (integer_to_binary(Arity))/binary>>;
element(#beamtalk_object{} = Object) ->
    case beamtalk_class:is_class(Object) of
        true -> string(Object);
        false -> beamtalk_actor:print_string(Object)
    end;
element(Value) ->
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
elements(Open, [], Close) ->
    iolist_to_binary([Open, Close]);
elements(Open, [First | Rest], Close) ->
    iolist_to_binary([more(Rest, iolist_to_binary([Open, element(First)])), Close]).

more([], Text) -> Text;
more([Next | Rest], Text) -> more(Rest, <<Text/binary, ", ", (element(Next))/binary>>);
more(Tail, Text) -> <<Text/binary, " | ", (element(Tail))/binary>>.

%% @doc `Name(field: value, ...)', with the fields in alphabetical order.
-spec structural(#{?TAG := atom(), _ => _}) -> binary().
structural(Object) -> cut(iolist_to_binary(structural(Object, 0))).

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

cut(Text) when byte_size(Text) =< ?MAX_BYTES -> Text;
cut(Text) -> <<(binary:part(Text, 0, character_start(Text, ?MAX_BYTES)))/binary, "...">>.

character_start(Text, Offset) ->
    case binary:at(Text, Offset) band 16#C0 of
        16#80 when Offset > 0 -> character_start(Text, Offset - 1);
        _ -> Offset
    end.
