%% @doc The differential fuzzer: a generated program must do on the real system what it does in the reference
%% interpreter, and one body must give one answer in every context. `scripts/fuzz' runs it.
-module(beamtalk_fuzz).

-export([main/1, differential/2, metamorphic/2, report/1, difference/2]).
-export_type([observation/0]).

-type outcome() :: {ok, term()} | {error, Kind :: atom()}.
%% The answer of each run, the state of each object afterwards, and every value that the program noted on its way.
-type observation() :: #{answers := [outcome()], states := [outcome()], trace := [term()]}.
-type failure() :: {Seed :: integer(), beamtalk_fuzz_tree:program()}.

-define(BATCH, 50).
-define(REPORTED, 3).

main(["debug" | Arguments]) ->
    beamtalk_fuzz_product:debugging(fun() -> main(Arguments) end);
main([Count]) ->
    main([Count, "1"]);
main([CountText, SeedText]) ->
    [Count, Seed] = lists:map(fun list_to_integer/1, [CountText, SeedText]),
    beamtalk_fuzz_product:start(),
    {Next, Failures} = differential(Seed, Count),
    io:put_chars(lists:map(fun report/1, lists:sublist(Failures, ?REPORTED))),
    Seeds = [Each || {Each, _} <- Failures],
    io:format("~b programs from the seeds ~b to ~b, ~b differ: ~w~n", [Count, Seed, Next - 1, length(Seeds), Seeds]),
    halt(min(1, length(Seeds))).

%% @doc Checks the first `Count' programs from `Seed' on whose outcome the rules decide. Answers the next seed too.
-spec differential(integer(), non_neg_integer()) -> {Next :: integer(), [failure()]}.
differential(Seed, 0) ->
    {Seed, []};
differential(Seed, Count) ->
    Seeds = lists:seq(Seed, Seed + min(Count, ?BATCH) - 1),
    Cases = [
        {Each, Program, Expected}
     || Each <- Seeds,
        Program <- [beamtalk_fuzz_generator:program(Each)],
        {ok, Expected} <- [beamtalk_fuzz_reference:run(Program)]
    ],
    Results = beamtalk_fuzz_product:run([Program || {_, Program, _} <- Cases]),
    Failures = [{Each, Program} || {{Each, Program, Expected}, Got} <- lists:zip(Cases, Results), Got =/= Expected],
    {Next, Later} = differential(Seed + length(Seeds), Count - length(Cases)),
    {Next, Failures ++ Later}.

%% @doc For each seed whose body ends, what it did in each context. The reference only vouches that it ends.
-spec metamorphic(integer(), pos_integer()) -> [{Seed :: integer(), [{beamtalk_fuzz_tree:program(), term()}]}].
metamorphic(Seed, Count) when Count =< ?BATCH ->
    Bodies = [
        {Each, Programs}
     || Each <- lists:seq(Seed, Seed + Count - 1),
        [Program | _] = Programs <- [beamtalk_fuzz_generator:one_body(Each)],
        {ok, _} <- [beamtalk_fuzz_reference:run(Program)]
    ],
    All = lists:flatmap(fun({_, Programs}) -> Programs end, Bodies),
    Results = maps:from_list(lists:zip(All, beamtalk_fuzz_product:run(All))),
    Result = fun(Program) -> {Program, without_states(map_get(Program, Results))} end,
    [{Each, lists:map(Result, Programs)} || {Each, Programs} <- Bodies].

without_states(#{} = Observation) -> maps:remove(states, Observation);
without_states(Failure) -> Failure.

%% @doc Shrinks the program, and says how it differs.
-spec report(failure()) -> unicode:chardata().
report({Seed, Program}) ->
    Check = fun(Each) -> difference(Each, fun(Real) -> hd(beamtalk_fuzz_product:run([Real])) end) end,
    Symptom = symptom(Check(Program)),
    Fails = fun(Each) -> Symptom =/= none andalso symptom(Check(Each)) =:= Symptom end,
    Small = beamtalk_fuzz_shrink:shrink(Program, Fails),
    [io_lib:format("seed ~b ", [Seed]), beamtalk_fuzz_source:program(Small), describe(Check(Small)), "\n"].

%% @doc Compares the reference with what `Run' observes.
difference(Program, Run) ->
    case beamtalk_fuzz_reference:run(Program) of
        {ok, Expected} ->
            case Run(Program) of
                Expected -> none;
                Got -> {Expected, Got}
            end;
        {unspecified, _} ->
            none
    end.

%% Shrinking must not drift to a program that is refused with good reason, say for an undefined variable.
symptom(none) -> none;
symptom({Expected, #{answers := [{refused, _} = Refusal]}}) -> symptom({Expected, Refusal});
symptom({_, {refused, Text}}) -> re:replace(hd(string:split(Text, "\n")), "[0-9]+", "", [global, {return, binary}]);
symptom({_, {crashed, _}}) -> crash;
symptom({_, #{}}) -> wrong_answer.

describe(none) -> "differs only when it runs with other programs\n";
describe({_, {refused, Text}}) -> [Text, "\n"];
describe({Expected, Got}) -> io_lib:format("expected ~0tp~ngot      ~0tp~n", [Expected, Got]).
