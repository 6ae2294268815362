%% @doc Logs the failures that have no sender to be raised in.
-module(beamtalk_failure_log).

-export([report/3, stopped/2, attempt/3]).

-type source() :: {Subsystem :: actor | runtime | stdlib, Class :: atom()}.

%% @doc `What' names the work that failed, as in "A timer's block".
-spec report(source(), What :: unicode:chardata(), beamtalk_exception:exception()) -> ok.
report({Subsystem, Class}, What, Exception) ->
    Metadata = #{domain => [beamtalk, Subsystem], beamtalk_class => Class},
    logger:error("~ts failed: ~ts", [What, beamtalk_stack:report(Exception)], Metadata).

%% @doc For an actor that `stop:' ends abnormally.
-spec stopped(Class :: atom(), Reason :: unicode:chardata()) -> ok.
stopped(Class, Reason) ->
    Metadata = #{domain => [beamtalk, actor], beamtalk_class => Class},
    logger:error("An actor of ~ts stops with the reason ~ts", [beamtalk_class_name:text(Class), Reason], Metadata).

%% @doc Runs `Work', and reports what it raises.
-spec attempt(source(), What :: unicode:chardata(), fun(() -> term())) -> ok.
attempt(Source, What, Work) ->
    try Work() of
        _ -> ok
    catch
        Class:Reason:Stack -> report(Source, What, beamtalk_exception:classify(Class, Reason, Stack))
    end.
