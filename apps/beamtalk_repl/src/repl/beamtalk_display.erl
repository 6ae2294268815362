%% @doc How the prompt shows a value.
-module(beamtalk_display).

-export([value/1]).

%% How long a busy actor may hold up the prompt.
-define(ACTOR_PATIENCE_MS, 250).

%% @doc Strings and Symbols are bare, inside a List too. This may run the user's `printString'.
-spec value(term()) -> binary().
value(Symbol) when is_atom(Symbol) ->
    atom_to_binary(Symbol);
value(Binary) when is_binary(Binary) ->
    case unicode:characters_to_binary(Binary) of
        Binary -> Binary;
        _NotText -> beamtalk_term_text:whole(Binary)
    end;
value(List) when length(List) >= 0 ->
    iolist_to_binary(["#(", lists:join(", ", [value(Element) || Element <- List]), ")"]);
value(Value) ->
    case beamtalk_actor:is_actor(Value) of
        true -> actor(Value);
        false -> object(Value)
    end.

%% The input succeeded, so an object that cannot print itself is still an answer.
object(Value) ->
    try
        text(beamtalk_print:element(Value))
    catch
        Class:Reason:Stack ->
            Exception = beamtalk_exception:classify(Class, Reason, Stack),
            Name = beamtalk_class_name:text(beamtalk_object:name_in_errors(Value)),
            <<Name/binary, " (printString failed: ", (beamtalk_exception:format(Exception))/binary, ")">>
    end.

actor(Actor) ->
    try
        text(beamtalk_actor:send(Actor, printString, [], ?ACTOR_PATIENCE_MS))
    catch
        _:_ -> beamtalk_actor:print_string(Actor)
    end.

%% Nothing makes a user's `printString' answer a String.
text(Printed) when is_binary(Printed) -> value(Printed);
text(Other) -> beamtalk_term_text:whole(Other).
