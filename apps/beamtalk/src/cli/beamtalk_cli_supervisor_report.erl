%% @doc Puts OTP's reports about a Beamtalk supervisor into a sentence.
-module(beamtalk_cli_supervisor_report).

-export([filter/2]).

-spec filter(logger:log_event(), term()) -> logger:filter_return().
filter(#{msg := {report, #{label := {supervisor, Context}, report := [_ | _] = Report}}} = Event, _Nothing) ->
    Supervisor = beamtalk_supervisor:class_named(proplists:get_value(supervisor, Report)),
    case {Supervisor, proplists:get_value(reason, Report)} of
        {none, _} ->
            ignore;
        %% The actor has logged that itself, with its frames.
        {_, {Kind, Text}} when Kind =:= crashed orelse Kind =:= initialize_failed, is_binary(Text) ->
            stop;
        {{ok, Class}, Reason} ->
            Child = beamtalk_term_text:abridged(proplists:get_value(id, proplists:get_value(offender, Report, []))),
            Event#{msg := {string, [beamtalk_class_name:text(Class), " ", sentence(Context, Child, Reason)]}}
    end;
filter(_Event, _Nothing) ->
    ignore.

sentence(shutdown, Child, reached_max_restart_intensity) ->
    ["gives up and stops, since its child ", Child, " has ended too often"];
sentence(start_error, Child, Reason) ->
    ["could not start its child ", Child, ": ", beamtalk_supervisor:explain(Reason)];
sentence(_EndedOrKilled, Child, Reason) ->
    ["has lost its child ", Child, ", which ended with the reason ", beamtalk_term_text:abridged(Reason)].
