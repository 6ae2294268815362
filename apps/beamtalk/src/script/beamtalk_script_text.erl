%% @doc The texts of a value that a script's expectation is compared with.
%%
%% Scripts come in two dialects that print a few values differently, and either text will do.
-module(beamtalk_script_text).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([texts/1]).

%% @doc The first is the one to report.
-spec texts(term()) -> [binary(), ...].
texts(Value) -> [text(Value), plain_text(Value)].

text(List) when length(List) >= 0 -> iolist_to_binary(json(List, fun beamtalk_display:value/1));
text(Value) -> beamtalk_display:value(Value).

%% The other dialect runs no `printString' of the user's, and writes Tuples and bytes as Erlang has them.
plain_text(List) when length(List) >= 0 -> iolist_to_binary(json(List, fun plain/1));
plain_text(Value) -> plain(Value).

plain(Bytes) when is_binary(Bytes) ->
    Bytes;
plain(#{?TAG := Name} = Object) ->
    case beamtalk_class:info(Name) of
        #{package := ?LIBRARY} -> beamtalk_display:value(Object);
        #{kind := value} -> beamtalk_print:structural(Object);
        _ -> beamtalk_class_name:text(Name)
    end;
plain(Value) ->
    case {beamtalk_actor:is_actor(Value), beamtalk_object:class_name(Value)} of
        {true, _} -> beamtalk_actor:print_string(Value);
        {_, 'Tuple'} -> beamtalk_term_text:whole(Value);
        _ -> beamtalk_display:value(Value)
    end.

json(Integer, _Text) when is_integer(Integer) -> integer_to_binary(Integer);
json(Boolean, _Text) when is_boolean(Boolean) -> atom_to_binary(Boolean);
json(List, Text) when length(List) >= 0 -> [$[, lists:join($,, [json(Element, Text) || Element <- List]), $]];
json(Value, Text) -> [$", <<<<(escaped(Byte))/binary>> || <<Byte>> <= Text(Value)>>, $"].

escaped($") -> <<"\\\"">>;
escaped($\\) -> <<"\\\\">>;
escaped($\n) -> <<"\\n">>;
escaped($\r) -> <<"\\r">>;
escaped($\t) -> <<"\\t">>;
escaped(Byte) -> <<Byte>>.
