%% @doc Random operations on a workspace, some of them at once, against `beamtalk_workspace_model'.
%%
%% Operations that run at once must end as some order of them would. `check/2' can run more than the suite does.
-module(beamtalk_workspace_model_tests).

-include_lib("eunit/include/eunit.hrl").

-export([check/2, run/2]).

-define(CLASSES, ['Ash', 'Elm', 'Oak']).
-define(SELECTORS, [one, two, three]).
-define(FIRST_FILES, #{<<"src/Ash.bt">> => {'Ash', #{one => 1, two => 2}}, <<"src/Elm.bt">> => {'Elm', #{one => 3}}}).
-define(HEADER, "// This line stays.\n").
-define(APPLICATIONS, [beamtalk, beamtalk_repl, beamtalk_workspace, beamtalk_build, beamtalk_stdlib, beamtalk_runtime]).

workspace_follows_the_model_test_() -> {timeout, 300, fun() -> check([1, 2], 200) end}.

check(Seeds, Steps) ->
    Files = [{binary_to_list(File), source(Class, Methods)} || {File, {Class, Methods}} <- maps:to_list(?FIRST_FILES)],
    Check = fun(Seed) ->
        beamtalk_test_workspace:with_files(Files, fun(Folder) ->
            Outcome = beamtalk_test_workspace:with_run(Folder, fun(Call) -> Call(?MODULE, run, [Seed, Steps]) end),
            [io:format(user, "Seed ~b: ~p~n", [Seed, Outcome]) || Outcome =/= ok],
            ?assertEqual({Seed, true}, {Seed, Outcome =:= ok})
        end)
    end,
    lists:foreach(Check, Seeds).

%% @doc In a VM of its own, in the package's folder.
run(Seed, Steps) ->
    rand:seed(exsss, Seed),
    ok = logger:set_primary_config(level, none),
    {ok, _} = beamtalk:load("src"),
    follow(lists:seq(1, Steps), [beamtalk_workspace_model:new(?FIRST_FILES)], []).

%% Two orders may look alike for now, so every model that fits is kept.
follow([], _Models, _Trail) ->
    ok;
follow([Step | Steps], Models, Trail) ->
    Operations = operations(lists:nth(Step div 8 rem length(?CLASSES) + 1, ?CLASSES), 10 * Step),
    Done = lists:zip(Operations, at_once(Operations)),
    View = view(),
    Possible = [After || Model <- Models, Order <- orders(Done), After <- play(Order, Model)],
    case lists:usort([Model || Model <- Possible, beamtalk_workspace_model:view(Model) =:= View]) of
        [] ->
            Expected = lists:usort(lists:map(fun beamtalk_workspace_model:view/1, Possible)),
            #{found => View, expected => Expected, last_steps => lists:reverse(lists:sublist([Done | Trail], 25))};
        Fitting ->
            follow(Steps, Fitting, [Done | Trail])
    end.

orders([]) -> [[]];
orders(Items) -> [[Item | Rest] || Item <- Items, Rest <- orders(Items -- [Item])].

play([], Model) ->
    [Model];
play([{Operation, Outcome} | Rest], Model) ->
    case beamtalk_workspace_model:step(Operation, Model) of
        {Outcome, Next} -> play(Rest, Next);
        _ -> []
    end.

%%% Operations

%% A class is worked on for some steps, so that its changes pile up.
operations(Class, Value) ->
    case rand:uniform(100) of
        N when N =< 3 -> [restart];
        N when N =< 9 -> [{edit, file(Class), pick(?SELECTORS), Value}];
        N when N =< 17 -> [{reload, Class}, {flush, false}];
        N when N =< 22 -> [undo, {patch, Class, pick(?SELECTORS), Value + 1}];
        N when N =< 45 -> [operation(Class, Value + Offset) || Offset <- lists:seq(1, pick([2, 3]))];
        _ -> [operation(Class, Value)]
    end.

operation(Class, Value) ->
    Patch = {patch, Class, pick(?SELECTORS), Value},
    New = {new_class, Class, file(Class), #{pick(?SELECTORS) => Value}},
    Others = [{remove_method, Class, pick(?SELECTORS)}, {remove_class, Class}, {reload, Class}, {load, file(Class)}],
    pick([Patch, Patch, Patch, Patch, New, New, undo, undo, undo, {flush, false}, {flush, true} | Others]).

file(Class) -> iolist_to_binary([pick(["src/", "src/", "src/moved/"]), atom_to_list(Class), ".bt"]).

pick(Items) -> lists:nth(rand:uniform(length(Items)), Items).

%% A short delay lets one operation begin while another compiles.
at_once(Operations) ->
    Start = fun(Operation, Delay) ->
        spawn_monitor(fun() -> receive after Delay -> exit({outcome, attempt(Operation)}) end end)
    end,
    Workers = [Start(Operation, pick([0, 0, 1, 2])) || Operation <- Operations],
    [receive {'DOWN', Monitor, process, _, Reason} -> outcome(Reason) end || {_, Monitor} <- Workers].

outcome({outcome, Outcome}) -> Outcome;
outcome(Crash) -> {crashed, Crash}.

attempt(Operation) ->
    Refusals = [
        class_not_found, selector_not_found, target_exists, class_already_loaded, file_not_found, reload_failed
    ],
    try perform(Operation) of
        refused -> error;
        _ -> ok
    catch
        error:#{error := Error} ->
            case lists:member(element(2, Error), Refusals) of
                true -> error;
                false -> {raised, Error}
            end
    end.

perform({patch, Class, Selector, Value}) when Value rem 2 =:= 0 ->
    case beamtalk:eval(io_lib:format("~s class >> ~s => ~b", [Class, Selector, Value])) of
        {ok, _} -> ok;
        {error, Exception} -> error(Exception)
    end;
perform({patch, Class, Selector, Value}) ->
    beamtalk:send(beamtalk_class:object(Class, class), 'compile:source:', [Selector, integer_to_binary(Value)]);
perform({remove_method, Class, Selector}) ->
    beamtalk:send(beamtalk_class:object(Class, class), 'removeSelector:', [Selector]);
perform({remove_class, Class}) ->
    beamtalk:send(beamtalk:class(Class), removeFromSystem, []);
perform({reload, Class}) ->
    beamtalk:send(beamtalk:class(Class), reload, []);
perform({load, File}) ->
    workspace('load:', [File]);
perform({new_class, Class, File, Methods}) ->
    workspace('newClass:at:', [source(Class, Methods), File]);
perform({flush, IsDestructive}) ->
    case workspace(case IsDestructive of true -> flushIncludingDestructive; false -> flush end, []) of
        #{conflicts := []} -> ok;
        #{conflicts := [_ | _]} -> refused
    end;
perform(undo) ->
    case beamtalk_history:undo() of
        {ok, _} -> ok;
        nothing -> refused
    end;
perform({edit, File, Selector, Value}) ->
    case filelib:is_regular(File) andalso read(File) of
        {Class, Methods} -> ok = file:write_file(File, source(Class, Methods#{Selector => Value}));
        false -> refused
    end;
perform(restart) ->
    lists:foreach(fun application:stop/1, ?APPLICATIONS),
    {ok, _} = application:ensure_all_started(beamtalk),
    {ok, _} = beamtalk:load("src"),
    #{failed := []} = beamtalk_recovery:replay().

workspace(Selector, Arguments) -> beamtalk:send(#{'$beamtalk_class' => 'WorkspaceInterface'}, Selector, Arguments).

source(Class, Methods) ->
    Lines = [io_lib:format("  class ~s => ~b~n", [Selector, Value]) || {Selector, Value} <- maps:to_list(Methods)],
    iolist_to_binary([?HEADER, "Object subclass: ", atom_to_list(Class), "\n", Lines]).

%%% What there is

view() ->
    Files = [list_to_binary(File) || File <- filelib:wildcard("src/**"), filelib:is_regular(File)],
    Disk = maps:from_list([{File, read(File)} || File <- Files]),
    Saved = [Class || {Class, _} <- maps:values(Disk)],
    [] = Saved -- lists:usort(Saved),
    Memory = [{Name, in_memory(Name)} || Name <- ?CLASSES, beamtalk_class:exists(Name)],
    #{disk => Disk, memory => maps:from_list(Memory)}.

read(File) ->
    {ok, <<?HEADER, "Object subclass: ", Text/binary>>} = file:read_file(File),
    [Class | Lines] = string:lexemes(Text, "\n"),
    Method = fun(<<"  class ", Line/binary>>) ->
        [Selector, Value] = string:split(Line, " => "),
        {binary_to_atom(Selector), binary_to_integer(Value)}
    end,
    {binary_to_atom(Class), maps:from_list(lists:map(Method, Lines))}.

in_memory(Name) ->
    Class = beamtalk:class(Name),
    Selectors = beamtalk:send(beamtalk:send(Class, class, []), methods, []),
    File = beamtalk_paths:absolute(beamtalk:send(Class, sourceFile, [])),
    Methods = maps:from_list([{Selector, beamtalk:send(Class, Selector, [])} || Selector <- Selectors]),
    {beamtalk_paths:relative(File, beamtalk_workspace:root()), Methods}.
