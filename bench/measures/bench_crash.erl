%% @doc Kills a VM that is patching and flushing, 100 times, and checks what the next one finds.
%%
%% Step N sets a method of `Left' and of `Right' to answer N, and some steps then flush. The victim prints N when both
%% patches have been answered.
-module(bench_crash).

-export([run/0, victim/0]).

-define(KILLS, 100).
-define(LONGEST_LIFE_MS, 120).
-define(CLASSES, ["Left", "Right"]).

-spec run() -> [bench_runner:figure()].
run() ->
    rand:seed(exsss, 1),
    bench_live:with_package([{Class, source(Class, 0)} || Class <- ?CLASSES], fun(Folder) ->
        {Faults, Steps} = lists:mapfoldl(fun(_, Answered) -> kill_one(Folder, Answered) end, 0, lists:seq(0, ?KILLS)),
        Count = fun(Fault) -> length([Each || Each <- lists:append(Faults), Each =:= Fault]) end,
        [
            #{name => "patches answered", value => 2 * Steps, unit => "patches", target => {at_least, ?KILLS}},
            #{name => "source files left damaged by 100 kills", value => Count(damaged), unit => "files", target => 0},
            #{name => "answered patches that were not recovered", value => Count(lost), unit => "patches", target => 0}
        ]
    end).

%% Comments make the file long enough for a kill to land in the middle of writing it.
source(Class, N) ->
    iolist_to_binary([
        ["Object subclass: ", Class, "\n  class step => ", integer_to_list(N), "\n\n"],
        lists:duplicate(2000, "// A line that every flush must keep.\n")
    ]).

kill_one(Folder, Answered) ->
    Path = [filename:absname(Each) || Each <- [filename:dirname(code:which(?MODULE)) | code:get_path()], Each =/= "."],
    Own = [Each || Each <- Path, not lists:prefix(code:root_dir(), Each)],
    Arguments = ["-noshell", "-pa" | Own] ++ ["-s", atom_to_list(?MODULE), "victim"],
    Options = [{args, Arguments}, {cd, Folder}, {line, 200}, exit_status],
    Port = open_port({spawn_executable, os:find_executable("erl")}, Options),
    {os_pid, Pid} = erlang:port_info(Port, os_pid),
    Recovered = [next_number(Port) || _ <- ?CLASSES],
    timer:sleep(rand:uniform(?LONGEST_LIFE_MS)),
    os:cmd("kill -KILL " ++ integer_to_list(Pid)),
    Last = last_number(Port, lists:min(Recovered)),
    {[lost || N <- Recovered, N < Answered] ++ [damaged || Class <- ?CLASSES, not is_whole(Folder, Class)], Last}.

next_number(Port) ->
    receive
        {Port, {data, {eol, Line}}} -> list_to_integer(Line);
        {Port, {exit_status, Status}} -> error({did_not_recover, Status})
    end.

last_number(Port, Last) ->
    receive
        {Port, {data, {eol, Line}}} -> last_number(Port, list_to_integer(Line));
        {Port, {exit_status, 137}} -> Last;
        {Port, {exit_status, Status}} -> error({ended_by_itself, Status})
    end.

is_whole(Folder, Class) ->
    Text = beamtalk_build_files:read(filename:join([Folder, "src", Class ++ ".bt"])),
    case re:run(Text, "step => (\\d+)", [{capture, [1], list}]) of
        {match, [N]} -> Text =:= source(Class, list_to_integer(N));
        nomatch -> false
    end.

%% @doc Prints the step that each class has recovered to, and goes on from there.
-spec victim() -> no_return().
victim() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    {ok, _} = beamtalk:load("src"),
    #{failed := []} = beamtalk_recovery:replay(),
    Steps = [bench_live:eval([Class, " step"]) || Class <- ?CLASSES],
    [io:format("~b~n", [N]) || N <- Steps],
    step(lists:max(Steps) + 1).

step(N) ->
    [bench_live:eval([Class, " class >> step => ", integer_to_list(N)]) || Class <- ?CLASSES],
    io:format("~b~n", [N]),
    [#{conflicts := []} = bench_live:eval("Workspace flush") || rand:uniform(3) =:= 1],
    step(N + 1).
