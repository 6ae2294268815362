%% @doc A formatter for OTP's logger that writes each event as a JSON object on one line.
-module(beamtalk_log_json).

-export([format/2]).

%% The logger's own means of formatting and routing an event.
-define(HIDDEN, [gl, report_cb, error_logger, logger_formatter]).

-spec format(logger:log_event(), logger:formatter_config()) -> unicode:chardata().
format(#{level := Level, meta := #{time := Time} = Metadata} = Event, _Config) ->
    Shown = maps:to_list(maps:without(?HIDDEN, Metadata)),
    Fields = maps:from_list([{text(Key), value(Value)} || {Key, Value} <- Shown]),
    Own = #{
        <<"time">> => list_to_binary(calendar:system_time_to_rfc3339(Time, [{unit, microsecond}, {offset, "Z"}])),
        <<"level">> => atom_to_binary(Level),
        <<"msg">> => unicode:characters_to_binary(logger_formatter:format(Event, #{template => [msg]}))
    },
    [beamtalk_json:generate(maps:merge(Fields, Own)), $\n].

value(Plain) when is_number(Plain); is_boolean(Plain); Plain =:= nil -> Plain;
value(Other) -> text(Other).

%% No message is sent: the process that logs may be one that a `printString' would wait for.
text(Symbol) when is_atom(Symbol) ->
    atom_to_binary(Symbol);
text(Term) ->
    case is_binary(Term) andalso unicode:characters_to_binary(Term) =:= Term of
        true -> Term;
        false -> beamtalk_term_text:excerpt(Term)
    end.
