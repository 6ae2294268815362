%% @doc Runs one measure for `bench/run', and prints its figures beside their targets.
-module(bench_runner).

-export([main/1, setting/2]).
-export_type([figure/0]).

%% A target that is a plain number is an upper bound.
-type target() :: number() | {at_least, number()} | none.
-type figure() :: #{name := unicode:chardata(), value := number(), unit := unicode:chardata(), target := target()}.

-spec main([module()]) -> no_return().
main([Measure]) ->
    ok = io:setopts([{encoding, unicode}]),
    io:format("~s (OTP ~s)~n", [string:prefix(atom_to_list(Measure), "bench_"), erlang:system_info(otp_release)]),
    {_Pid, Monitor} = spawn_monitor(fun() -> halt(report(run(Measure))) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            io:format("  crashed: ~tP~n", [Reason, 40]),
            halt(1)
    end.

run(Measure) ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Measure:run().

-spec report([figure()]) -> 0 | 1.
report(Figures) ->
    lists:foreach(fun print/1, Figures),
    case lists:all(fun holds/1, Figures) of
        true -> 0;
        false -> 1
    end.

print(#{name := Name, value := Value, unit := Unit, target := Target} = Figure) ->
    Verdict = [" MISSED" || not holds(Figure)],
    Columns = [string:pad(Name, 72), string:pad(number(Value), 10, leading), string:pad(Unit, 8), target(Target)],
    io:format("  ~ts~n", [string:trim([lists:join(" ", Columns), Verdict], trailing)]).

holds(#{target := none}) -> true;
holds(#{value := Value, target := {at_least, Least}}) -> Value >= Least;
holds(#{value := Value, target := Most}) when is_number(Most) -> Value =< Most.

target(none) -> "";
target({at_least, Least}) -> ["at least ", number(Least)];
target(Most) -> ["at most ", number(Most)].

number(Value) when is_integer(Value) -> integer_to_list(Value);
number(Value) -> float_to_list(Value, [{decimals, 2}]).

%% @doc A size that the environment may set.
-spec setting(string(), pos_integer()) -> pos_integer().
setting(Name, Default) -> list_to_integer(os:getenv(Name, integer_to_list(Default))).
