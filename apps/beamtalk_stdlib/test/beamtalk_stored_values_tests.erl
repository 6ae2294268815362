%% @doc What `Binary serialize:' wrote, in an earlier release or an earlier run, reads back whole.
-module(beamtalk_stored_values_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [says/3]).

-define(RELEASED, "apps/beamtalk_stdlib/test/fixtures/values-0.5.0.bin").

%% The source of each entry in that file which is equal to what the same source makes today.
sources() ->
    #{
        integers => "#(0, -7, 300, 2 ** 70)",
        floats => "#(0.5, -1200.0, 1.0e300)",
        constants => "#(nil, true, false)",
        symbols => "#(#red, #at:put:)",
        character => "$é",
        strings => "#(\"\", \"café\")",
        binary => "Binary fromBytes: #(255, 0)",
        lists => "#(#(), #(1, #(2)))",
        tuple => "Tuple withAll: #(#ok, 1)",
        dictionary => "#{\"a\" => 1, 2 => #b}",
        arrays => "#(#[], #[1, \"b\"], (1 to: 32) asArray, (1 to: 33) asArray, (1 to: 1100) asArray)",
        sets => "#(Set new, #(2, 1, 1.0, #a) asSet, (1 to: 100) asSet)",
        bag => "#(#[1], #[1], #b) asBag",
        interval => "1 to: 9 by: 2",
        queues => "#(Queue new, ((Queue new enqueue: 1) enqueue: #[2]) enqueue: 3)",
        nested => "#{(#[1, #(2) asSet]) => (Tuple withAll: #(#(#[#[3]], #(4) asSet) asSet))}",
        results => "#(Result ok: #[1], Result error: #full)",
        dateTimes => "#(DateTime fromTimestamp: 1930000000, DateTime fromString: \"2031-12-31T23:15:00-03:30\")",
        duration => "Duration seconds: 90.5",
        uuid => "(Uuid fromString: \"123e4567-e89b-42d3-a456-426614174000\") unwrap",
        regex => "(Regex from: \"^é[a-z]+$\" options: #(#caseless)) unwrap",
        retryPolicy => "RetryPolicy new",
        value => "Value new",
        classes => "#(Array, Array class)",
        module => "Erlang lists",
        specification => "Subprocess supervisionSpec withArgs: #[1]",
        announcement => "ClassLoaded new: #{#className => #Till}"
    }.

released_values_test_() ->
    {timeout, 120, fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        Expected = maps:map(fun(_, Source) -> element(2, {ok, _} = beamtalk:eval(Source)) end, sources()),
        {ok, Bytes} = file:read_file(?RELEASED),
        #{random := Random, errors := Errors, regex := Regex} = Read = binary(Bytes, 'deserialize:'),
        ?assertEqual(Expected, maps:without([random, errors], Read)),
        ?assertEqual(Expected, binary(binary(Expected, 'serialize:'), 'deserialize:')),
        ?assertEqual(0.16474694827694847, beamtalk:send(Random, next, [])),
        ?assert(beamtalk:send(<<"École"/utf8>>, 'matchesRegex:', [Regex])),
        ?assertEqual([parse_error, runtime_error, empty_collection], [beamtalk:send(E, kind, []) || E <- Errors]),
        ?assertEqual(<<"'first': Array is empty">>, beamtalk:send(lists:last(Errors), message, []))
    end}.

binary(Argument, Selector) -> beamtalk:send(beamtalk:class('Binary'), Selector, [Argument]).

another_run_test_() -> beamtalk_test_package:tests([fun another_run/1]).

another_run(Folder) ->
    {ok, Released} = file:read_file(?RELEASED),
    Keys = [[", #", atom_to_list(Key)] || Key <- [random, errors | maps:keys(sources())]],
    beamtalk_test_command:write(Folder, [
        {"beamtalk.toml", beamtalk_test_package:manifest("shop")},
        {"src/Till.bt", ["Object subclass: Till\n  class names => #(#drawerJammed, #red, #a, #b, #full", Keys, ")\n"]},
        {"released", Released},
        {"named", term_to_binary([drawerJammed])},
        {"strange", term_to_binary(#{key => [neverNamedAnywhere]})}
    ]),
    Source =
        "bytes := [:name | (File readBinary: name) unwrap]. "
        "refusal := [Binary deserialize: (bytes value: \"strange\")] on: Error do: [:e | e hint]. "
        "#(refusal, Binary deserialize: (bytes value: \"named\"), "
        "(Binary deserialize: (bytes value: \"released\")) size, "
        "Binary deserializeTrusted: (bytes value: \"strange\"))",
    Parts = ["the Symbol #neverNamedAnywhere", "#(drawerJammed), 29, #{#key => #(#neverNamedAnywhere)}"],
    says(["eval", Source], Folder, #{out_has => Parts}).
