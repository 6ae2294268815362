%% @doc Prints a value much as `printString' would, but runs none of the program's methods, and stops at a length.
-module(beamtalk_quiet_print).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([text/2]).

-define(DEEPEST, 3).
-define(MOST_PARTS, 10).
-define(LONGEST_TEXT, 1000).

-spec text(term(), Characters :: pos_integer()) -> unicode:chardata().
text(Value, Characters) ->
    Text = unicode:characters_to_binary(print(Value, ?DEEPEST)),
    case string:slice(Text, 0, Characters) of
        Text -> Text;
        Start -> [Start, "..."]
    end.

print(Object, _Depth) when ?IS_ACTOR(Object) -> beamtalk_actor:print_string(Object);
print(Class, _Depth) when ?IS_CLASS_OR_METACLASS(Class) -> beamtalk_class_name:text(beamtalk_class:key(Class));
print(Compound, 0) when ?IS_COMPOUND(Compound) -> "...";
print(List, Depth) when length(List) >= 0 -> parts("#(", List, ")", fun(Each) -> print(Each, Depth - 1) end);
print(Tuple, Depth) when is_tuple(Tuple) ->
    parts("{", tuple_to_list(Tuple), "}", fun(Each) -> print(Each, Depth - 1) end);
print(#{?TAG := 'Array'} = Array, Depth) ->
    parts("#[", beamtalk_array:to_list(Array), "]", fun(Each) -> print(Each, Depth - 1) end);
print(#{?TAG := 'Set'} = Set, Depth) ->
    parts("Set(", beamtalk_set:to_list(Set), ")", fun(Each) -> print(Each, Depth - 1) end);
print(#{?TAG := Class} = Instance, Depth) when is_atom(Class) ->
    Field = fun({Name, Value}) -> [string:trim(print(Name, 1), leading, "#"), ": ", print(Value, Depth - 1)] end,
    parts([beamtalk_class_name:text(Class), "("], lists:sort(maps:to_list(maps:remove(?TAG, Instance))), ")", Field);
print(#{} = Dictionary, Depth) ->
    parts(
        "#{",
        maps:to_list(Dictionary),
        "}",
        fun({Key, Value}) -> [print(Key, Depth - 1), " => ", print(Value, Depth - 1)] end
    );
print(Text, _Depth) when is_binary(Text) ->
    case unicode:characters_to_binary(binary:part(Text, 0, min(byte_size(Text), ?LONGEST_TEXT))) of
        {error, _, _} -> beamtalk_term_text:excerpt(Text);
        {incomplete, Start, _} -> [$", Start, $"];
        Start -> [$", Start, $"]
    end;
print(Block, _Depth) when is_function(Block) -> beamtalk_print:element(Block);
print(Symbol, _Depth) when is_atom(Symbol), Symbol =/= nil, not is_boolean(Symbol) -> [$#, atom_to_binary(Symbol)];
print(Other, _Depth) -> beamtalk_term_text:excerpt(Other).

parts(Open, Parts, Close, Print) ->
    First = lists:sublist(Parts, ?MOST_PARTS + 1),
    Shown = lists:map(Print, lists:sublist(First, ?MOST_PARTS)) ++ ["..." || length(First) > ?MOST_PARTS],
    [Open, lists:join(", ", Shown), Close].
