%% @doc The Results of the network's classes. An error says what was tried, and keeps the system's `reason'.
-module(beamtalk_network_result).

-export([from/3]).

%% @doc `Attempt' follows "Cannot ".
-spec from({ok | error, term()}, Attempt :: unicode:chardata(), beamtalk_argument:place()) -> beamtalk_result:result().
from({ok, Value}, _Attempt, _Place) ->
    beamtalk_result:ok(Value);
from({error, Reason}, Attempt, {Class, Selector}) ->
    Message = unicode:characters_to_binary(["Cannot ", Attempt, ": ", cause(Reason)]),
    Error = beamtalk_error:with_message(beamtalk_error:new(io_error, Class, Selector), Message),
    beamtalk_result:failure(beamtalk_error:with_details(Error, #{reason => Reason})).

cause(closed) -> "the connection is closed";
cause(timeout) -> "the time ran out";
cause(line_too_long) -> "the line is too long";
cause(ealready) -> "something else is taking what arrives";
cause(invalid_uri) -> "that is no URL; urlEncoded escapes a part of one";
cause({no_scheme}) -> "a URL starts with http:// or https://";
cause({bad_scheme, _}) -> cause({no_scheme});
cause({tls_alert, {Alert, _Text}}) -> ["TLS failed with ", atom_to_list(Alert)];
cause(Reason) ->
    case is_atom(Reason) andalso inet:format_error(Reason) of
        "unknown POSIX error" ++ _ -> beamtalk_term_text:abridged(Reason);
        false -> beamtalk_term_text:abridged(Reason);
        Text -> Text
    end.
