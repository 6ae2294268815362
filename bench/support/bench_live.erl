%% @doc What the measures of live patching share: a package to patch, the floor, and fair timing.
-module(bench_live).

-export([with_package/2, class_source/2, eval/1, floor/0, medians/2]).

%% @doc Runs `Measure' with these classes loaded from a temporary package, so that the change log is on disk.
-spec with_package([{Class :: string(), iodata()}], fun((Folder :: string()) -> Result)) -> Result.
with_package(Classes, Measure) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        Manifest = {"beamtalk.toml", "[package]\nname = \"bench\"\nversion = \"0.1.0\"\n"},
        Files = [Manifest | [{"src/" ++ Class ++ ".bt", Source} || {Class, Source} <- Classes]],
        [beamtalk_build_files:write(filename:join(Folder, File), Text) || {File, Text} <- Files],
        beamtalk_workspace:set_root(Folder),
        {ok, _} = beamtalk:load(filename:join(Folder, "src")),
        Measure(Folder)
    end).

%% @doc An actor class with so many methods, among them `bump' and the class method `mint'.
-spec class_source(string(), pos_integer()) -> {string(), iodata()}.
class_source(Name, Methods) ->
    {Name, [
        ["Actor subclass: ", Name, "\n  classState: made = 0\n  state: count = 0\n"],
        "  bump => self.count := self.count + 1\n  class mint => self.made := self.made + 1\n",
        [io_lib:format("  add~b: n => self.count := self.count + n + ~b~n", [N, N]) || N <- lists:seq(3, Methods)]
    ]}.

-spec eval(unicode:chardata()) -> term().
eval(Source) ->
    case beamtalk:eval(Source) of
        {ok, Value} -> Value;
        {error, Error} -> error(beamtalk:format_error(Error))
    end.

%% @doc The least that any patch must do: `compile:forms' with default options and a load under an unused name, for
%% `bump => self.count := self.count + N' written by hand.
-spec floor() -> ok.
floor() ->
    N = erlang:unique_integer([positive]),
    Module = list_to_atom("bench_floor_" ++ integer_to_list(N)),
    [Self, State, Old, New, Next] = [cerl:c_var(Name) || Name <- ['Self', 'State', 'Old', 'New', 'Next']],
    Call = fun(M, F, Arguments) -> cerl:c_call(cerl:c_atom(M), cerl:c_atom(F), Arguments) end,
    Bindings = [
        {Old, Call(erlang, map_get, [cerl:c_atom(count), State])},
        {New, Call(erlang, '+', [Old, cerl:c_int(N)])},
        {Next, Call(maps, put, [cerl:c_atom(count), New, State])}
    ],
    Let = fun({Var, Value}, Rest) -> cerl:c_let([Var], Value, Rest) end,
    Body = lists:foldr(Let, cerl:c_tuple([New, Next]), Bindings),
    Name = cerl:c_fname(bump, 2),
    Core = cerl:c_module(cerl:c_atom(Module), [Name], [{Name, cerl:c_fun([Self, State], Body)}]),
    {ok, Module, Beam} = compile:forms(Core, [from_core]),
    {module, Module} = code:load_binary(Module, "", Beam),
    ok.

%% @doc The median microseconds of each job, which is given the number of the round. The jobs take turns, so a change
%% in the machine's load falls on all alike. A fifth as many rounds again come first, and are not counted.
-spec medians([fun((pos_integer()) -> term())], pos_integer()) -> [float()].
medians(Jobs, Rounds) ->
    WarmUp = Rounds div 5,
    Times = lists:nthtail(WarmUp, [[time(Job, Round) || Job <- Jobs] || Round <- lists:seq(1, WarmUp + Rounds)]),
    Median = fun(Column) -> lists:nth((Rounds + 1) div 2, lists:sort([lists:nth(Column, Row) || Row <- Times])) end,
    lists:map(Median, lists:seq(1, length(Jobs))).

time(Job, Round) ->
    Began = erlang:monotonic_time(nanosecond),
    Job(Round),
    (erlang:monotonic_time(nanosecond) - Began) / 1000.
