%% @doc What a release does at boot about the changes of its earlier runs.
-module(beamtalk_boot_recovery).

-export([run/0]).

%% @doc Applies those that are safe, if `recover_at_boot' is set, and logs a warning that names the rest.
-spec run() -> ok.
run() ->
    case application:get_env(beamtalk, recover_at_boot, false) of
        true -> recover();
        _ -> warn(beamtalk_recovery:pending())
    end.

recover() ->
    Logged = [Entry || #{earlier_run := true} = Entry <- beamtalk_change_queue:run(fun beamtalk_change_log:entries/0)],
    #{applied := Applied, failed := Failed} = beamtalk_recovery:replay(fun(Entry) -> check(Entry, Logged) end),
    case Applied of
        [] -> ok;
        _ -> logger:notice("Beamtalk applied the changes of an earlier run: ~ts", [lists:join(", ", Applied)])
    end,
    warn([[Change, " (", beamtalk_exception:format(Why), ")"] || {Change, Why} <- Failed]).

warn([]) ->
    ok;
warn(Changes) ->
    beamtalk_warnings:warn([
        "These Beamtalk changes of an earlier run are no longer in effect: ", lists:join(", ", Changes),
        ". At a prompt, :recover applies them, and :recover discard forgets them."
    ]).

check(#{intent := ephemeral}, _Logged) ->
    refuse("it was only a trial");
%% Nothing tells whether the build's class is the one that was replaced or removed.
check(#{side := nil, class := Class}, _Logged) ->
    beamtalk_class:exists(Class) andalso refuse("the build has this class, and may have changed it");
%% A flush gives later patches of that run another base, so the first one's counts too.
check(#{written_to := {Run, _}} = Entry, Logged) ->
    Id = beamtalk_method_id:from(Entry),
    Bases = [
        Base
     || #{written_to := {Own, _}, base := Base} = Each <- Logged, Own =:= Run, beamtalk_method_id:from(Each) =:= Id
    ],
    Built = beamtalk_held_method:current_source(Id),
    Texts = [Built | [nil || Built =:= <<>>]],
    lists:any(
        fun(Base) -> lists:any(fun(Text) -> beamtalk_method_text:is_same(Base, Text) end, Texts) end, Bases
    ) orelse
        refuse("a newer build has changed it").

-spec refuse(string()) -> no_return().
refuse(Why) -> beamtalk_workspace_error:raise(not_recovered, Why).
