%% @doc Why a test failed, as plain text that is safe to show from any process.
-module(beamtalk_test_failure).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([new/2, outcome/2, process_ended/1, brief/1, detailed/1]).
-export_type([failure/0]).

-define(MAX_FRAMES, 5).
-define(MAX_VALUE_BYTES, 20000).

-type failure() :: #{
    message := binary(),
    hint := binary() | undefined,
    values := {Expected :: binary(), Actual :: binary()} | none,
    frames := [beamtalk_stack:frame()]
}.

%% @doc A failure that has no place in Beamtalk source.
-spec new(binary(), binary() | undefined) -> failure().
new(Message, Hint) -> #{message => Message, hint => Hint, values => none, frames => []}.

%% @doc What an exception makes of a test. It prints the compared values, so call it in the test's own process.
-spec outcome(string(), map()) -> beamtalk_test_process:outcome().
outcome(Prefix, Exception) ->
    case beamtalk_exception:error_of(Exception) of
        #beamtalk_error{kind = bunit_skip, message = Reason} ->
            {skipped, Reason};
        #beamtalk_error{message = Message} = Error ->
            {failed, #{
                message => iolist_to_binary([Prefix, Message]),
                hint => beamtalk_error:hint(Error),
                values => values(Error),
                frames => frames(beamtalk_exception:stack(Exception))
            }}
    end.

-spec process_ended(term()) -> failure().
process_ended(noproc) ->
    new(<<"Not run, because the process of this class's tests had ended">>, undefined);
process_ended(Reason) ->
    new(
        <<"The process of this class's tests ended: ", (beamtalk_term_text:excerpt(Reason))/binary>>,
        <<"An actor made by spawn is linked to it. Before killing one, send Erlang erlang unlink: actor pid">>
    ).

values(#beamtalk_error{kind = assertion_failed, details = #{expected := Expected, actual := Actual}}) ->
    {printed(Expected), printed(Actual)};
values(_Error) ->
    none.

printed(Value) ->
    try
        beamtalk_print:briefly(?MAX_VALUE_BYTES, fun() -> beamtalk_print:element(Value) end)
    catch
        _:_ -> beamtalk_term_text:excerpt(Value)
    end.

frames(Stack) -> lists:sublist(lists:uniq(beamtalk_stack:methods(Stack)), ?MAX_FRAMES).

%% @doc The message, and a line for each of the user's innermost methods.
-spec brief(failure()) -> binary().
brief(#{message := Message, frames := Frames}) -> iolist_to_binary([Message | lists:map(fun frame/1, Frames)]).

%% @doc The same with the hint, or the values that were compared.
-spec detailed(failure()) -> binary().
detailed(#{message := Message, hint := Hint, values := Values} = Failure) ->
    Compared = [["\n  expected: ", Expected, "\n  got:      ", Actual] || {Expected, Actual} <- [Values]],
    brief(Failure#{message := iolist_to_binary([Message, [["\n  Hint: ", Hint] || Hint =/= undefined], Compared])}).

frame(Frame) -> ["\n  at ", beamtalk_stack:format(Frame)].
