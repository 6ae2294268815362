%% @doc Presents TestCase classes to EUnit, with each test method as a test under its own name.
-module(beamtalk_eunit).

-export([application/1, install_tests/1, package/1]).

%% BUnit sets no time limit, but EUnit demands one.
-define(TIMEOUT_SECONDS, 3600).

%% @doc The tests of an application in a rebar3 project, which the plugin has built. rebar3 has no way to name
%% one of them, so the variable BEAMTALK_ONLY does: with a class, and perhaps a selector after it.
-spec application(binary()) -> tuple().
application(Name) ->
    Only = string:lexemes(beamtalk_build_files:text(os:getenv("BEAMTALK_ONLY", "")), " "),
    {setup, fun() -> start(), install_tests(Name) end, fun(Classes) -> tests(Classes, Only) end}.

%% @doc Installs the built tests of an application, and answers their classes.
-spec install_tests(binary()) -> [atom()].
install_tests(Name) ->
    Found = beamtalk_packages:find(Name),
    Own = [beamtalk_packages:read_index(Name) || Found =:= none],
    Manifests = beamtalk_packages:manifests(beamtalk_packages:read_test_index(Name)),
    case {beamtalk_packages:install(Own), beamtalk_workspace_api:define(Manifests)} of
        {ok, ok} -> [C || #{file := File, classes := All} <- Manifests, not is_fixture(File), #{name := C} <- All];
        {{error, Error}, _} -> error({not_installed, beamtalk_error:format(Error)});
        {ok, {error, Error}} -> error({not_installed, beamtalk_error:format(Error)})
    end.

is_fixture(File) -> binary:match(File, <<"test/fixtures/">>) =/= nomatch.

%% @doc What `beamtalk test' runs in the package with this folder. A file that does not compile is a failed test.
-spec package(string()) -> tuple().
package(Folder) ->
    Root = beamtalk_build_files:absolute(Folder),
    {setup, fun() -> start(), beamtalk_test_suite:load(Root, filename:join(Root, "test"), #{}) end, fun suite_tests/1}.

suite_tests({ok, #{classes := Classes, eunit_modules := Modules, diagnostics := Diagnostics}}) ->
    [broken_files(Diagnostics), tests(Classes, []), Modules];
suite_tests({error, Diagnostics}) ->
    broken_files(Diagnostics).

%% Its tests always fail.
-dialyzer({nowarn_function, broken_files/1}).
broken_files(Diagnostics) ->
    [
        {unicode:characters_to_list(io_lib:format("~ts", [File])), fun() ->
            verdict({failed, beamtalk_test_failure:new(Text, undefined)})
        end}
     || {File, Text} <- beamtalk_test_suite:by_file(lists:filter(fun beamtalk_build_diagnostic:is_error/1, Diagnostics))
    ].

start() -> {ok, _} = application:ensure_all_started(beamtalk).

%% The classes run one after another.
tests(Classes, Only) ->
    beamtalk_exception:keep_deep_stacks(),
    IsWanted = fun(Class, Selector) ->
        lists:prefix(Only, [beamtalk_class_name:text(Class), atom_to_binary(Selector)])
    end,
    [
        {atom_to_list(Class), class_tests(Class, Selectors)}
     || Class <- beamtalk_test_process:classes(Classes),
        [_ | _] = Selectors <- [[Selector || Selector <- beamtalk_test_process:tests(Class), IsWanted(Class, Selector)]]
    ].

class_tests(Class, Selectors) ->
    Start = fun() -> beamtalk_test_process:start(Class, Selectors) end,
    Tests = fun(Suite) -> [test(Suite, Class, Selector) || Selector <- Selectors] end,
    {setup, Start, fun beamtalk_test_process:stop/1, Tests}.

test(Suite, Class, Selector) ->
    Run = fun() -> verdict(beamtalk_test_process:run(Suite, Selector)) end,
    {timeout, ?TIMEOUT_SECONDS, {{Class, Selector, 0}, Run}}.

%% EUnit has no way to skip a test once it runs. It cuts a long reason short, but shows all the output of a failure.
verdict(passed) ->
    ok;
verdict({skipped, _Reason}) ->
    ok;
verdict({failed, #{message := Message, frames := Frames} = Failure}) ->
    io:format("~ts~n", [beamtalk_test_failure:detailed(Failure)]),
    erlang:raise(error, {test_failed, Message}, lists:map(fun stack_entry/1, Frames)).

stack_entry(#{class := Class, selector := Selector, file := File, line := Line}) when File =/= nil, Line =/= nil ->
    {Class, Selector, 0, [{file, unicode:characters_to_list(File)}, {line, Line}]};
stack_entry(#{class := Class, selector := Selector}) ->
    {Class, Selector, 0, []}.
