%% @doc Frames that were entered before debugging began. The VM's stack gives their methods and lines, and no more.
-module(beamtalk_debug_natives).

-include("beamtalk_debug.hrl").

-export([around/1, on_top/1, of_callers/0, filters/1, filters_of_blocks/0, stack_for_other_node/1]).

%% @doc This process's frames with the native ones between them, and the native ones below them all.
-spec around([#frame{}]) -> {[#frame{}], Base :: [#frame{}]}.
around(Frames) -> merge(Frames, stack(self()), []).

merge([], Stack, Merged) ->
    {Merged, natives(Stack, [], ?LOWEST_LEVEL)};
merge(Frames, Stack, Merged) ->
    {Above, Deeper} = lists:splitwith(fun(Entry) -> not is_boundary(Entry) end, Stack),
    case {lists:splitwith(fun(#frame{kind = Kind}) -> Kind =:= block end, Frames), Deeper} of
        {{Blocks, [#frame{level = Level} = Method | Below]}, [_Boundary | Rest]} ->
            merge(Below, Rest, Merged ++ Blocks ++ natives(Above, [Method | Blocks], Level) ++ [Method]);
        _ ->
            {Merged ++ Frames, natives(Above, Frames, ?LOWEST_LEVEL)}
    end.

is_boundary(Entry) -> {element(1, Entry), element(2, Entry)} =:= {beamtalk_debug, run_frame}.

%% @doc The frames with the native method above them, if that is what has sent `halt'.
-spec on_top([#frame{}]) -> [#frame{}].
on_top(Frames) ->
    Above = lists:takewhile(fun(Entry) -> not is_boundary(Entry) end, stack(self())),
    {Blocks, Below} = lists:splitwith(fun(#frame{kind = Kind}) -> Kind =:= block end, Frames),
    case Below of
        [#frame{kind = method, level = Level} = Method | _] when Blocks =:= [] ->
            natives(Above, [Method], Level) ++ Frames;
        _ -> Frames
    end.

-spec of_callers() -> [#frame{}].
of_callers() ->
    [
        Frame
     || Pid <- lists:uniq(beamtalk_call:callers()), Pid =/= self(), Frame <- natives(stack(Pid), [], ?LOWEST_LEVEL)
    ].

-spec stack_for_other_node(pid()) -> beamtalk_exception:stack().
stack_for_other_node(Pid) -> lists:map(fun beamtalk_stack:for_other_node/1, stack(Pid)).

stack(Pid) when node(Pid) =/= node() ->
    case beamtalk_node:ask(node(Pid), ?MODULE, stack_for_other_node, [Pid]) of
        {ok, Stack} -> Stack;
        _NoAnswer -> []
    end;
stack(Pid) ->
    case process_info(Pid, current_stacktrace) of
        {current_stacktrace, Stack} -> Stack;
        _ -> []
    end.

natives(Stack, Known, Level) ->
    Debugged = [Method || #frame{activation = #activation{origin = #origin{method = Method}}} <- Known],
    [
        native(Frame, Level)
     || Frame <- beamtalk_stack:methods(Stack), not lists:member(beamtalk_method_id:from(Frame), Debugged)
    ].

native(#{line := Line} = Frame, Level) ->
    #origin{header = Header} = Origin = beamtalk_debug_code:origin(beamtalk_method_id:from(Frame)),
    #frame{
        kind = native,
        activation = #activation{id = erlang:unique_integer(), origin = Origin, receiver = nil},
        level = Level,
        site = #site{position = {if Line =:= nil -> Header; true -> Line end, 1}}
    }.

%% @doc The errors that native frames may handle: those of the classes that a method with an `on:do:' names, and any
%% where a method has the library catch them.
-spec filters([#frame{}]) -> [term()].
filters(Frames) ->
    [
        Filter
     || #frame{kind = native, activation = #activation{origin = #origin{method = {Class, Side, Selector}}}} <- Frames,
        #{sends := Sends, references := References} <- [beamtalk_method:info(Class, Side, Selector)],
        Filter <-
            [nil || {Sent, _} <- Sends, Sent =:= 'tryDo:' orelse Sent =:= 'should:raise:'] ++
                [Name || lists:keymember('on:do:', 1, Sends), {Name, _} <- References]
    ].

%% @doc The same for the blocks that were made outside the debugger and are running now, here or in a caller.
-spec filters_of_blocks() -> [atom()].
filters_of_blocks() ->
    Stack = [Entry || Pid <- lists:uniq([self() | beamtalk_call:callers()]), node(Pid) =:= node(), Entry <- stack(Pid)],
    Running = maps:groups_from_list(fun(Entry) -> element(1, Entry) end, fun(Entry) -> element(2, Entry) end, Stack),
    [
        Filter
     || {Module, Functions} <- maps:to_list(Running),
        erlang:function_exported(Module, '$blocks', 0),
        {_Identity, Code} <- [beamtalk_portable_block:code_in(Module)],
        {Name, Fun} <- element(2, binary_to_term(Code)),
        lists:any(fun(Function) -> is_part_of(cerl:fname_id(Name), Function) end, Functions),
        Filter <- handled_by(cerl_trees:fold(fun add_call/2, [], Fun))
    ].

%% OTP calls a loop `-NAME/ARITY-...'.
is_part_of(Block, Function) ->
    Block =:= Function orelse lists:prefix("-" ++ atom_to_list(Block) ++ "/", atom_to_list(Function)).

add_call(Tree, Calls) ->
    case cerl:is_c_call(Tree) of
        true ->
            Parts = [cerl:call_module(Tree), cerl:call_name(Tree) | cerl:call_args(Tree)],
            [[cerl:concrete(Part) || Part <- Parts, cerl:is_c_atom(Part)] | Calls];
        false ->
            Calls
    end.

%% Debugged code tells of its handlers itself.
handled_by(Calls) ->
    Handles = lists:member([beamtalk_exception, match], Calls) andalso not lists:member([beamtalk_debug, step], Calls),
    [Class || Handles, [_Link, '$class', Class] <- Calls].
