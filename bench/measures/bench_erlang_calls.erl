%% @doc What the conversion of arguments and results adds to a call to Erlang, warm and at a module's first call.
-module(bench_erlang_calls).

-export([run/0]).

-define(CALLS, 100000).

-spec run() -> [bench_runner:figure()].
run() ->
    First = [first_call(erlang, atom_to_list, [a]), first_call(inet, ntoa, [{127, 0, 0, 1}])],
    [
        warm("nothing to convert", math, sqrt, [2.0]),
        warm("a module that can be reloaded", beamtalk_result, has_reason, [[], []]),
        warm("a String in", erlang, list_to_integer, [<<"255">>]),
        warm("a String out", erlang, integer_to_list, [255]),
        #{name => "the first call to a large module", value => lists:max(First), unit => "us", target => none}
    ].

%% Against the library's own boundary, which only catches errors.
warm(Name, Module, Function, Args) ->
    Passed = beamtalk_conversion:arguments(beamtalk_conversion_table:find(Module, Function, length(Args)), Args),
    Converting = fun(_) -> repeat(?CALLS, fun() -> beamtalk_ffi:call(Module, Function, Args) end) end,
    Plain = fun(_) -> repeat(?CALLS, fun() -> beamtalk_ffi:library(Module, Function, Passed, nil, nil) end) end,
    [With, Without] = bench_live:medians([Converting, Plain], 11),
    #{name => ["added to a call: ", Name], value => (With - Without) * 1000 / ?CALLS, unit => "ns", target => none}.

repeat(0, _Call) ->
    ok;
repeat(Count, Call) ->
    Call(),
    repeat(Count - 1, Call).

first_call(Module, Function, Args) ->
    _ = beamtalk_ffi:call(lists, reverse, [[]]),
    {module, _} = code:ensure_loaded(Module),
    {Microseconds, _} = timer:tc(beamtalk_ffi, call, [Module, Function, Args]),
    Microseconds.
