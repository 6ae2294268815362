%% @doc Keeps a program's keys apart from those that OTP's logger gives a meaning and a type.
-module(beamtalk_log_metadata).

-export([apart/1]).

%% The last four are those of the JSON form of an event.
-define(RESERVED, [
    time, pid, gl, mfa, file, line, domain, report_cb, error_logger, logger_formatter, level, msg,
    beamtalk_class, beamtalk_selector
]).

%% @doc A key that is reserved gets `user_' before it.
-spec apart(map()) -> map().
apart(Metadata) ->
    Taken = maps:with(?RESERVED ++ lists:map(fun atom_to_binary/1, ?RESERVED), Metadata),
    maps:fold(fun put_renamed/3, maps:without(maps:keys(Taken), Metadata), Taken).

put_renamed(Key, Value, Metadata) ->
    case renamed(Key) of
        New when is_map_key(New, Metadata) -> put_renamed(New, Value, Metadata);
        New -> Metadata#{New => Value}
    end.

renamed(Key) when is_atom(Key) -> binary_to_atom(renamed(atom_to_binary(Key)));
renamed(Key) -> <<"user_", Key/binary>>.
