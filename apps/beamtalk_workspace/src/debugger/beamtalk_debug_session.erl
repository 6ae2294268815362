%% @doc Begins debugged runs, and drives a session to its next pause. The objects and the tools are built on it.
-module(beamtalk_debug_session).

-include("beamtalk_debug.hrl").

-export([spawn/1, run_here/3, input/3, await/1, command/2, ask/2]).

-compile({no_auto_import, [spawn/1]}).

%% @doc Runs the block in a new process. That has copies of the caller's shared locals, which `await/1' takes back.
-spec spawn(fun(() -> term())) -> beamtalk_debugger:session().
spawn(Block) ->
    Session = beamtalk_debugger:open(beamtalk_debug_process:owner(), none),
    Home = beamtalk_role:home(),
    Root = erlang:spawn(copying_cells(beamtalk_cell:held_by(Block), fun(Assigned) ->
        Report = fun() -> #{home => Home, cells => Assigned()} end,
        beamtalk_call:attempt(fun() -> root(Session, {run, #origin{}}, Block, Report) end)
    end)),
    ok = beamtalk_debugger:rooted(Session, Root),
    Session.

copying_cells(Cells, Run) ->
    fun() ->
        lists:foreach(fun({Cell, Value}) -> beamtalk_cell:adopt(Cell, Value) end, Cells),
        Run(fun() ->
            [{Cell, Now} || {Cell, Before} <- Cells, {ok, Now} <- [beamtalk_cell:peek(Cell)], Now =/= Before]
        end)
    end.

%% @doc Runs `Fun' in this process as a session of `Owner', and answers or raises what it does.
-spec run_here(Owner :: pid(), run | into, fun(() -> Result)) -> Result.
run_here(Owner, Mode, Fun) -> root(Owner, {Mode, #origin{}}, Fun).

root(Owner, Start, Fun) -> root(beamtalk_debugger:open(Owner, self()), Start, Fun, fun maps:new/0).

root(Session, {Mode, Origin}, Fun, Report) ->
    beamtalk_debug_run:root(Session, Mode, fun() -> beamtalk_debug:in_frame(Origin, Fun) end, Report).

%% @doc The same for the statements of an input, in an evaluator.
-spec input(Owner :: pid(), run | into, Source :: binary()) -> term().
input(Owner, Mode, Source) ->
    Run = fun(_Kind, Statements) -> root(Owner, {Mode, #origin{source = Source}}, Statements) end,
    beamtalk_input:evaluate(
        Source, #{debug => not lists:member(beamtalk_syntax:opening(Source), [class, protocol, patch])}, Run
    ).

-spec await(beamtalk_debugger:session()) -> beamtalk_debugger:status().
await(Session) ->
    Status = beamtalk_debugger:await(Session),
    Home = beamtalk_role:home(),
    case Status of
        {ended, _, #{home := Home, cells := Cells}} ->
            _ = [beamtalk_cell:write(Cell, Value) || {Cell, Value} <- Cells, beamtalk_cell:peek(Cell) =/= error],
            Status;
        _ ->
            Status
    end.

%% @doc Waits for the next pause or the end. Going on with a session that has ended does nothing.
-spec command(beamtalk_debugger:session(), beamtalk_debug_pause:command()) -> ok.
command(Session, Command) ->
    case {beamtalk_debugger:command(Session, Command), beamtalk_debugger:status(Session)} of
        {ok, _} -> _ = await(Session), ok;
        {not_paused, running} -> _ = await(Session), ok;
        {not_paused, _} when Command =:= back; Command =:= retry; is_tuple(Command) -> not_paused();
        {not_paused, _} -> ok
    end.

-spec ask(beamtalk_debugger:session(), beamtalk_debug_pause:question()) -> term().
ask(Session, Question) ->
    case beamtalk_debugger:ask(Session, Question) of
        {ok, Answer} -> Answer;
        not_paused -> not_paused()
    end.

-spec not_paused() -> no_return().
not_paused() -> beamtalk_workspace_error:raise(runtime_error, "The session is not paused").
