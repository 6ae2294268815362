%% @doc The class Json. Parsing is done in Rust; writing is done here, because objects take part in it.
-module(beamtalk_json).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([parse/1, generate/1, prettyPrint/1]).

%% Stops an `asJson' that keeps answering new objects.
-define(MAX_CONVERSIONS, 10000).

-record(writer, {
    selector :: atom(),
    %% What starts a line at this depth, or `none' to write no white space.
    newline :: iodata() | none,
    %% How many objects' `asJson' is being written, and the last of them whose depth was a power of two. A cycle
    %% comes back to that one, so the others need not be compared.
    landmark = none :: none | {term()},
    depth = 0 :: non_neg_integer()
}).

-spec parse(term()) -> beamtalk_result:result().
parse(Text) ->
    beamtalk_argument:check(string, Text, {'Json', 'parse:'}),
    case beamtalk_runtime_nif:json_parse(beamtalk_text_input:without_mark(Text)) of
        {ok, Value} -> beamtalk_result:ok(Value);
        {error, Problem} -> beamtalk_result:failure(beamtalk_error:new(parse_error, 'Json', 'parse:', Problem))
    end.

-spec generate(term()) -> binary().
generate(Value) -> beamtalk_capacity:joined(value(Value, #writer{selector = 'generate:', newline = none})).

-spec prettyPrint(term()) -> binary().
prettyPrint(Value) ->
    beamtalk_capacity:joined(value(Value, #writer{selector = 'prettyPrint:', newline = <<"\n">>})).

value(nil, _Writer) -> <<"null">>;
value(Boolean, _Writer) when is_boolean(Boolean) -> atom_to_binary(Boolean);
value(Number, _Writer) when is_number(Number) -> number(Number);
value(Text, Writer) when is_binary(Text); is_atom(Text) -> string(name(Text, Writer), Writer);
value(List, Writer) when length(List) >= 0 -> array(List, Writer);
value(Map, Writer) when ?IS_DICTIONARY(Map) -> object(Map, Writer);
value(Other, Writer) -> instance(Other, beamtalk_dispatch:responds_to(Other, asJson), Writer).

instance(_Object, true, #writer{depth = ?MAX_CONVERSIONS} = Writer) ->
    reject(["asJson answers are nested more than ", integer_to_list(?MAX_CONVERSIONS), " deep"], Writer);
instance(Object, true, #writer{landmark = {Object}} = Writer) ->
    reject([describe(Object), " appears inside its own asJson, which makes a cycle"], Writer);
instance(Object, true, #writer{landmark = Outer, depth = Depth} = Writer) ->
    Landmark = if Depth band (Depth - 1) =:= 0 -> {Object}; true -> Outer end,
    value(beamtalk_dispatch:send(Object, asJson, []), Writer#writer{landmark = Landmark, depth = Depth + 1});
instance(Object, false, Writer) ->
    case is_map(Object) andalso form(Object) of
        elements -> array(beamtalk_dispatch:send(Object, asList, []), Writer);
        fields -> object(maps:remove(?TAG, beamtalk_value_shape:current(Object)), Writer);
        false -> reject([describe(Object), " has no JSON form: define asJson for it"], Writer)
    end.

%% What an Erlang module keeps in an instance of its class is no one else's to read.
form(#{?TAG := Class} = Object) ->
    case {beamtalk_object:is_instance(Object, 'Collection'), beamtalk_layout:of_class(Class)} of
        {true, _} -> elements;
        {_, #{native := Module, fields := []}} when Module =/= nil -> false;
        _ -> beamtalk_object:is_instance(Object, 'Value') andalso fields
    end.

array(Elements, Writer) ->
    Inner = indented(Writer),
    container($[, [value(Element, Inner) || Element <- Elements], $], Writer).

object(Map, Writer) ->
    Inner = indented(Writer),
    Named = [{name(Key, Writer), Value} || {Key, Value} <- lists:sort(maps:to_list(Map))],
    case lists:all(fun is_binary/1, maps:keys(Map)) of
        true -> ok;
        false -> check_unique(lists:sort([Name || {Name, _} <- Named]), Writer)
    end,
    container(${, [[string(Name, Writer), colon(Writer), value(Value, Inner)] || {Name, Value} <- Named], $}, Writer).

check_unique([Name, Name | _], Writer) -> reject(["Two keys are both written ", string(Name, Writer)], Writer);
check_unique([_ | Names], Writer) -> check_unique(Names, Writer);
check_unique([], _Writer) -> ok.

container(Open, Items, Close, #writer{newline = none}) ->
    [Open, lists:join($,, Items), Close];
container(Open, Items, Close, #writer{newline = Newline}) ->
    [Open, lists:join($,, [[Newline, "  ", Item] || Item <- Items]), Newline, Close].

indented(#writer{newline = none} = Writer) -> Writer;
indented(#writer{newline = Newline} = Writer) -> Writer#writer{newline = [Newline, "  "]}.

colon(#writer{newline = none}) -> ":";
colon(_Writer) -> ": ".

name(Text, _Writer) when is_binary(Text) ->
    Text;
name(Symbol, _Writer) when is_atom(Symbol) ->
    atom_to_binary(Symbol);
name(Number, _Writer) when is_number(Number) ->
    number(Number);
name(Other, Writer) ->
    case beamtalk_dispatch:responds_to(Other, asJson) andalso beamtalk_dispatch:send(Other, asJson, []) of
        Text when is_binary(Text) -> Text;
        _ -> reject([describe(Other), " cannot be a key: use a String, a Symbol or a number"], Writer)
    end.

string(Text, Writer) -> [$", escape(Text, Text, 0, Writer), $"].

number(Integer) when is_integer(Integer) -> integer_to_binary(Integer);
number(Float) -> beamtalk_decimal:text(Float).

%% The first `Plain' bytes of `Run' need no escape, and are copied in one piece.
escape(<<Byte, Rest/binary>>, Run, Plain, Writer) when Byte < $\s; Byte =:= $"; Byte =:= $\\ ->
    [binary:part(Run, 0, Plain), escaped(Byte) | escape(Rest, Rest, 0, Writer)];
escape(<<Byte, Rest/binary>>, Run, Plain, Writer) when Byte < 16#80 ->
    escape(Rest, Run, Plain + 1, Writer);
escape(<<Character/utf8, Rest/binary>>, Run, Plain, Writer) ->
    escape(Rest, Run, Plain + byte_size(<<Character/utf8>>), Writer);
escape(<<>>, Run, _Plain, _Writer) ->
    [Run];
escape(_Invalid, _Run, _Plain, Writer) ->
    reject("A Binary that is not UTF-8 has no JSON form: send it asBase64 first", Writer).

escaped($") -> "\\\"";
escaped($\\) -> "\\\\";
escaped($\b) -> "\\b";
escaped($\f) -> "\\f";
escaped($\n) -> "\\n";
escaped($\r) -> "\\r";
escaped($\t) -> "\\t";
escaped(Control) -> io_lib:format("\\u~4.16.0B", [Control]).

describe(Object) -> ["An instance of ", beamtalk_class_name:text(beamtalk_object:class_name(Object))].

-spec reject(unicode:chardata(), #writer{}) -> no_return().
reject(Hint, #writer{selector = Selector}) -> beamtalk_error:raise_type_error('Json', Selector, Hint).
