%% @doc Logs the failures that have no sender to be raised in.
-module(beamtalk_failure_log).

-export([report/3, attempt/3]).

-type source() :: {Subsystem :: actor | runtime | stdlib, Class :: atom()}.

%% @doc `What' names the work that failed, as in "A timer's block".
-spec report(source(), What :: unicode:chardata(), beamtalk_exception:exception()) -> ok.
report({Subsystem, Class}, What, Exception) ->
    Metadata = #{domain => [beamtalk, Subsystem], beamtalk_class => Class},
    logger:error("~ts failed: ~ts", [What, beamtalk_stack:report(Exception)], Metadata).

%% @doc Runs `Work', and reports what it raises.
-spec attempt(source(), What :: unicode:chardata(), fun(() -> term())) -> ok.
attempt(Source, What, Work) ->
    try Work() of
        _ -> ok
    catch
        Class:Reason:Stack -> report(Source, What, beamtalk_exception:classify(Class, Reason, Stack))
    end.
