%% @doc Actors and supervisors as Erlang code and OTP's tools see them.
-module(beamtalk_actor_otp_tests).

-include_lib("eunit/include/eunit.hrl").
-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([init/1, log/2]).

-import(beamtalk_test_workspace, [with_package/2, eval/1, eventually/1]).

-define(FILES, [
    {"src/Abacus.bt",
        "Actor subclass: Abacus\n"
        "  classState: made = 0\n"
        "  state: beads = 0\n"
        "  class supervisionPolicy => #permanent\n"
        "  class make =>\n"
        "    self.made := self.made + 1\n"
        "    self spawn\n"
        "  class made => self.made\n"
        "  slide: n => self.beads := self.beads + n\n"
        "  run: block => block value\n"
        "  split: n => #(self share: n)\n"
        "  share: n => self.beads / n\n"
        "  split: n by: other => #(other split: n)\n"},
    {"src/Classroom.bt", "Supervisor subclass: Classroom\n  class children => #(Abacus)\n"}
]).

otp_test_() ->
    Tests = [
        fun state_is_a_map_with_the_class/0,
        fun tools_name_the_class/0,
        fun sys_suspends_and_resumes/0,
        fun erlang_calls_and_casts/0,
        fun malformed_calls_get_an_error/0,
        fun stray_messages_are_logged/0,
        fun failures_without_a_sender_are_logged_with_frames/0,
        fun application_runs_terminate_as_it_stops/0,
        fun crash_report_names_the_class/0,
        fun links_and_monitors_see_the_reason/0,
        fun trapping_actor_outlives_its_spawner/0,
        fun error_has_the_frames_of_each_actor/0,
        fun killed_actor_leaves_its_class_alone/0,
        fun supervisor_runs_under_an_erlang_one/0
    ],
    {timeout, 120, fun() -> with_package(?FILES, fun() -> lists:foreach(fun(Test) -> Test() end, Tests) end) end}.

state_is_a_map_with_the_class() ->
    {Abacus, Pid} = abacus(),
    ?assertEqual(#{'$beamtalk_class' => 'Abacus', beads => 0}, sys:get_state(Pid)),
    sys:replace_state(Pid, fun(State) -> State#{beads := 7} end),
    ?assertEqual(8, beamtalk:send(Abacus, 'slide:', [1])).

tools_name_the_class() ->
    {Abacus, Pid} = abacus(),
    ?assertEqual({ok, Abacus}, beamtalk_actors:at(Pid)),
    ?assertMatch({status, Pid, {module, gen_server}, _}, sys:get_status(Pid)),
    ?assertEqual({'Abacus', init, 1}, proc_lib:translate_initial_call(Pid)).

sys_suspends_and_resumes() ->
    {Abacus, Pid} = abacus(),
    sys:suspend(Pid),
    ?assertError(#{error := #beamtalk_error{kind = timeout}}, beamtalk_actor:sync_send(Pid, 'slide:', [1], 1)),
    sys:resume(Pid),
    ?assertEqual(2, beamtalk:send(Abacus, 'slide:', [1])),
    ?assertEqual(ok, gen_server:stop(Pid)).

erlang_calls_and_casts() ->
    {_, Pid} = abacus(),
    gen_server:cast(Pid, {cast, 'slide:', [1]}),
    gen_server:cast(Pid, {cast, 'slide:', [2], #{}}),
    beamtalk_actor:cast_send(Pid, 'slide:', [3]),
    ?assertEqual({ok, 10}, gen_server:call(Pid, {'slide:', [4]})),
    ?assertEqual({ok, 15}, gen_server:call(Pid, {'slide:', [5], #{trace => 1}})),
    ?assertEqual(21, beamtalk_actor:sync_send(Pid, 'slide:', [6])),
    ?assertMatch({error, _}, gen_server:call(Pid, {'share:', [0]})).

malformed_calls_get_an_error() ->
    {_, Pid} = abacus(),
    Requests = [
        hello, {}, {'slide:'}, {'slide:', 1}, {'slide:', []}, {'slide:', [1, 2]}, {<<"slide:">>, [1]}, {'', []},
        {'slide:', [1], context}, {nothing, []}, {send, 'slide:', [1], nowhere, #{}}, {apply, x, y, #{}}
    ],
    ?assertEqual([], [Request || Request <- Requests, element(1, gen_server:call(Pid, Request)) =/= error]),
    ?assertMatch(#{beads := 0}, sys:get_state(Pid)).

stray_messages_are_logged() ->
    {_, Pid} = abacus(),
    Messages = [timeout, {'EXIT', self(), boom}, {make_ref(), reply}],
    Casts = [hello, {cast, 'slide:', 1}, {cast, 'slide:', []}, {cast, nothing, []}, {cast, 'share:', [0]}],
    Logged = logged(fun() ->
        [Pid ! Message || Message <- Messages],
        [gen_server:cast(Pid, Cast) || Cast <- Casts],
        ?assertMatch(#{beads := 0}, sys:get_state(Pid))
    end),
    Levels = [Level || {Level, <<"Abacus", _/binary>>} <- Logged],
    ?assertEqual(lists:duplicate(5, warning) ++ [error, error, error], Levels).

failures_without_a_sender_are_logged_with_frames() ->
    eval("Abacus subclass: Cracked\n  terminate: _reason => #(self split: 0)"),
    eval("Abacus >> tick => Timer after: 0 do: [#(self split: 0)]"),
    eval("Abacus >> listenTo: news => news when: Announcement do: [#(self split: 0)]"),
    Failures = [
        {"Abacus>>split: failed", "a := Abacus spawn. a split: 0! a stop"},
        {"Cracked>>terminate: failed", "Cracked spawn stop"},
        {"A timer's block failed", "Abacus spawn tick"},
        {
            "A handler for ActorSpawned failed",
            "n := Announcer new. Abacus spawn listenTo: n. n announce: ActorSpawned new"
        }
    ],
    [
        begin
            [{error, Text}] = logged(fun() -> eval(Source), eventually(fun has_logged/0) end),
            ?assertMatch({match, _}, re:run(Text, ["^", Start, ".*\n  at Abacus>>share: \\(.*:12\\)"], [dotall]))
        end
     || {Start, Source} <- Failures
    ],
    ?assertMatch(
        [{error, <<"A cast failed: Type error in 'abs' on Integer", _/binary>>}], logged(fun() -> eval("3 abs!") end)
    ).

has_logged() ->
    {messages, Messages} = process_info(self(), messages),
    lists:keymember(?MODULE, 1, Messages).

application_runs_terminate_as_it_stops() ->
    eval("Abacus subclass: Tidy\n  terminate: reason => Erlang erlang send: self.beads with: reason"),
    Tidy = beamtalk:class('Tidy'),
    Test = self(),
    Leader = spawn_link(fun() -> receive done -> ok end end),
    Stranger = beamtalk:send(Tidy, 'spawnWith:', [#{beads => Test}]),
    spawn_link(fun() ->
        group_leader(Leader, self()),
        [link(beamtalk_actor:pid(beamtalk:send(Tidy, 'spawnWith:', [#{beads => Test}]))) || _ <- [1, 2]],
        Test ! {stopped, beamtalk_package_app:stop(none)}
    end),
    receive {stopped, ok} -> Leader ! done end,
    ?assertEqual([shutdown, shutdown, none], [receive shutdown -> shutdown after 0 -> none end || _ <- [1, 2, 3]]),
    ?assertEqual(ok, beamtalk:send(Stranger, kill, [])).

crash_report_names_the_class() ->
    {_, Pid} = abacus(),
    Logged = logged(fun() -> gen_server:stop(Pid, broken, infinity) end),
    Mentions = fun(Phrase) -> lists:any(fun({_, Text}) -> string:find(Text, Phrase) =/= nomatch end, Logged) end,
    ?assert(Mentions("initial call: 'Abacus':init/1")),
    ?assert(Mentions("beads => 0")).

links_and_monitors_see_the_reason() ->
    {Abacus, Pid} = abacus(),
    {Linked, Monitor} = spawn_monitor(fun() ->
        link(Pid),
        beamtalk:send(Abacus, kill, []),
        timer:sleep(infinity)
    end),
    ?assertEqual(killed, receive {'DOWN', Monitor, process, Linked, Reason} -> Reason end).

trapping_actor_outlives_its_spawner() ->
    {_, Monitor} = spawn_monitor(fun() ->
        {Abacus, Pid} = abacus(),
        link(Pid),
        beamtalk:send(Abacus, 'run:', [fun() -> process_flag(trap_exit, true) end]),
        exit({shutdown, Abacus})
    end),
    Abacus = receive {'DOWN', Monitor, process, _, {shutdown, Spawned}} -> Spawned end,
    Pid = beamtalk_actor:pid(Abacus),
    eventually(fun() -> process_info(Pid, links) =:= {links, []} end),
    ?assertEqual(1, beamtalk:send(Abacus, 'slide:', [1])).

error_has_the_frames_of_each_actor() ->
    {error, Error} = beamtalk:eval("Abacus spawn split: 0 by: Abacus spawn"),
    Report = beamtalk:format_error(Error),
    {match, Frames} = re:run(Report, "at (\\S+) \\(.*:(\\d+)\\)", [global, {capture, [1, 2], list}]),
    ?assertEqual([["Abacus>>share:", "12"], ["Abacus>>split:", "11"], ["Abacus>>split:by:", "13"]], Frames).

killed_actor_leaves_its_class_alone() ->
    Class = beamtalk:class_pid('Abacus'),
    ?assertEqual(2, eval("Abacus make kill. Abacus make pid exit: #broken. Abacus made")),
    ?assertEqual(Class, beamtalk:class_pid('Abacus')).

supervisor_runs_under_an_erlang_one() ->
    {ok, Top} = supervisor:start_link(?MODULE, []),
    [{'Classroom', Classroom, supervisor, _}] = supervisor:which_children(Top),
    [{'Abacus', Child, worker, _}] = supervisor:which_children(Classroom),
    ?assertEqual(Child, eval("(Classroom current which: Abacus) unwrap pid")),
    gen_server:stop(Top),
    ?assertEqual({false, nil}, {is_process_alive(Child), eval("Classroom current")}).

init([]) -> {ok, {#{}, [beamtalk_supervisor:child_spec('Classroom')]}}.

abacus() ->
    {_, _, _, Pid} = Abacus = beamtalk:send(beamtalk:class('Abacus'), spawn, []),
    {Abacus, Pid}.

%% The level and text of what is logged meanwhile, which no handler gets to show.
logged(Act) ->
    ok = logger:add_primary_filter(?MODULE, {fun ?MODULE:log/2, self()}),
    try
        Act(),
        collected()
    after
        logger:remove_primary_filter(?MODULE)
    end.

log(#{level := Level} = Event, Test) ->
    Text = logger_formatter:format(Event, #{template => [msg], single_line => false}),
    Test ! {?MODULE, Level, unicode:characters_to_binary(Text)},
    stop.

collected() ->
    receive
        {?MODULE, Level, Text} -> [{Level, Text} | collected()]
    after 0 ->
        []
    end.
