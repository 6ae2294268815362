%% @doc How the prompt shows a value.
-module(beamtalk_display).

-export([value/1, brief/1, all/1]).

%% How long a busy actor may hold up the prompt.
-define(ACTOR_PATIENCE_MS, 250).
-define(BRIEF_BYTES, 20000).

%% @doc As `value/1', but a huge one is cut short, in no more time than that takes.
-spec brief(term()) -> binary().
brief(Value) ->
    beamtalk_term_text:cut(beamtalk_print:briefly(?BRIEF_BYTES, fun() -> part(Value) end), 2 * ?BRIEF_BYTES).

%% @doc For output that a program may read: cut short only if it shares its parts so often that it has no end.
-spec all(term()) -> binary().
all(Value) ->
    case beamtalk_parts:fold_all(fun(_Part, Acc) -> {inside, Acc} end, none, Value) of
        {ok, none} -> value(Value);
        too_large -> brief(Value)
    end.

part(Value) -> beamtalk_print:within_budget(fun value/1, Value).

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
    beamtalk_print:elements("#(", List, ")", fun part/1);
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
        text(beamtalk_watch:unwatched(fun() -> beamtalk_actor:send(Actor, printString, [], ?ACTOR_PATIENCE_MS) end))
    catch
        _:_ -> beamtalk_actor:print_string(Actor)
    end.

%% Nothing makes a user's `printString' answer a String.
text(Printed) when is_binary(Printed) -> value(Printed);
text(Other) -> beamtalk_term_text:whole(Other).
