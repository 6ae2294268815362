%% @doc The reference interpreter: the rules for state, done the plain way, with mutable variables and objects.
%%
%% It shares nothing with the compiler or the runtime. Processes are only names here: an activation knows which one it
%% is in and which ones wait for it. A program whose answer the rules leave open, or that runs too long, is
%% `unspecified'.
-module(beamtalk_fuzz_reference).

-export([run/1]).

-import(beamtalk_fuzz_library, [raise/2, unspecified/1]).

-define(STEP_LIMIT, 5000).

-record(object, {name :: subject | helper | peer | keeper, kind :: actor | class | value}).

%% What a piece of code can see.
-record(scope, {
    variables = #{} :: #{atom() => {reference(), process()}},
    self = none :: #object{} | none,
    %% Where `^' goes.
    home = none :: {reference(), process()} | none,
    %% What the variables and fields were when the running block was made.
    snapshot = #{} :: #{reference() | fields => term()},
    in_block = false :: boolean()
}).

%% Where and for whom it runs.
-record(place, {
    process = caller :: process(),
    waiting = [] :: [process()],
    %% Blocked in `Parallel' or in a call that led to it.
    blocked = [] :: [process()],
    %% A block that only reads outer variables is sent home only if one is shared, which the compiler decides.
    is_certain = true :: boolean(),
    %% The objects whose state is not lent, or may not be.
    unlent = #{} :: #{#object{} => surely | perhaps}
}).

-record(block, {tree, scope :: #scope{}, process :: process(), is_certain :: boolean(), name = none}).

-type process() :: caller | subject | peer | keeper | reference().

-spec run(beamtalk_fuzz_tree:program()) -> {ok, beamtalk_fuzz:observation()} | {unspecified, Why :: term()}.
run(Program) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({done, observe(Program)}) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            {done, Result} = Reason,
            Result
    end.

observe(#{context := Context, methods := [{Main, Body} | _] = Methods, runs := Runs}) ->
    Subject = #object{name = subject, kind = Context},
    Others = [object(peer), object(keeper)],
    _ = [put(Key, Value) || {Key, Value} <- [{steps, 0}, {trace, []}, {methods, Methods}]],
    _ = [put(Each, maps:from_list(beamtalk_fuzz_base:fields())) || Each <- [Subject, object(helper) | Others]],
    Stateful = [Subject || Context =:= actor orelse Context =:= class] ++ Others,
    Send = fun(Receiver, Selector) -> outcome(fun() -> send(Receiver, Selector, [], #scope{}, #place{}) end) end,
    try
        _ = [Send(Each, reset) || Each <- Stateful],
        Answers =
            case Context of
                top -> [outcome(fun() -> statements(element(3, Body), #scope{}, #place{}) end)];
                _ -> [Send(Subject, Main) || _ <- lists:seq(1, Runs)]
            end,
        States = [Send(Each, report) || Each <- Stateful],
        {ok, #{answers => Answers, states => States, trace => lists:reverse(get(trace))}}
    catch
        throw:{unspecified, Why} -> {unspecified, Why}
    end.

outcome(Run) ->
    try
        {ok, beamtalk_fuzz_library:data(Run())}
    catch
        throw:{exception, _Class, Kind} -> {error, Kind}
    end.

object(helper) -> #object{name = helper, kind = value};
object(peer) -> #object{name = peer, kind = actor};
object(keeper) -> #object{name = keeper, kind = class}.

%%% Rule 1: left to right

statements([], _Scope, _Place) ->
    nil;
statements([{assign, Name, _} | _] = Statements, #scope{variables = Variables} = Scope, Place) when
    not is_map_key(Name, Variables)
->
    statements(Statements, declare([{Name, unassigned}], Scope, Place), Place);
statements([Last], Scope, Place) ->
    eval(Last, Scope, Place);
statements([First | Rest], Scope, Place) ->
    eval(First, Scope, Place),
    statements(Rest, Scope, Place).

eval_all([], _Scope, _Place) ->
    [];
eval_all([First | Rest], Scope, Place) ->
    Value = eval(First, Scope, Place),
    [Value | eval_all(Rest, Scope, Place)].

eval({literal, Value, _}, _Scope, _Place) ->
    Value;
eval({name, Name, _}, Scope, _Place) ->
    named(Name, Scope);
eval({variable, Name, _}, Scope, Place) ->
    case read(variable(Name, Scope), Scope, Place) of
        unassigned -> unspecified(unassigned_variable);
        Value -> Value
    end;
eval({assign, Name, [{block, _, _} = Tree]}, Scope, Place) ->
    write(Name, (eval(Tree, Scope, Place))#block{name = Name}, Scope, Place);
eval({assign, Name, [Tree]}, Scope, Place) ->
    write(Name, eval(Tree, Scope, Place), Scope, Place);
eval({destructure, Names, [Tree]}, Scope, Place) ->
    Value = eval(Tree, Scope, Place),
    Fetch = fun(Index) -> send(Value, 'at:', [Index], Scope, Place) end,
    _ = [write(Name, Fetch(Index), Scope, Place) || {Index, Name} <- lists:enumerate(Names)],
    Value;
eval({field, Name, _}, Scope, Place) ->
    case fields(Scope, Place) of
        {either, #{Name := Value}, #{Name := Value}} -> Value;
        {either, _, _} -> unspecified(stale_field);
        #{Name := Value} -> Value
    end;
eval({assign_field, Name, [Tree]}, Scope, Place) ->
    write_field(Name, eval(Tree, Scope, Place), Scope, Place);
eval({block, _, _} = Tree, #scope{variables = Variables} = Scope, Place) ->
    Locals = [{Key, read(Variable, Scope, Place)} || {Key, _} = Variable <- maps:values(Variables)],
    Snapshot = maps:from_list([{fields, fields(Scope, Place)} || Scope#scope.self =/= none] ++ Locals),
    Inside = Scope#scope{snapshot = Snapshot, in_block = true},
    #block{tree = Tree, scope = Inside, process = Place#place.process, is_certain = Place#place.is_certain};
eval({collection, Kind, Trees}, Scope, Place) ->
    beamtalk_fuzz_library:collection(Kind, eval_all(Trees, Scope, Place));
eval({return, _, [Tree]}, Scope, Place) ->
    return(eval(Tree, Scope, Place), Scope, Place);
eval({match, Patterns, [Subject | Arms]}, Scope, Place) ->
    match(eval(Subject, Scope, Place), Patterns, Arms, Scope, Place);
eval({cascade, Selector, [Tree | Arguments]}, Scope, Place) ->
    Receiver = eval(Tree, Scope, Place),
    lists:last([send(Receiver, Selector, [eval(Each, Scope, Place)], Scope, Place) || Each <- Arguments]);
eval({send, Selector, [{name, super, _} | Arguments]}, Scope, Place) ->
    Self = named(self, Scope),
    deliver(Self, inherited(Self, Selector), eval_all(Arguments, Scope, Place), Place);
eval({send, Selector, Trees}, Scope, Place) ->
    [Receiver | Arguments] = eval_all(Trees, Scope, Place),
    send(Receiver, Selector, Arguments, Scope, Place).

named(self, #scope{self = none}) -> unspecified(no_self);
named(self, #scope{self = Self}) -> Self;
named(super, _Scope) -> unspecified(super_as_value);
named(Name, _Scope) when Name =:= helper; Name =:= peer; Name =:= keeper -> object(Name);
named(Name, _Scope) -> {global, Name}.

touches_any(Tree, Wanted) -> lists:any(fun(Each) -> lists:member(Each, Wanted) end, beamtalk_fuzz_tree:touches(Tree)).

outer(Use, #scope{variables = Variables}) -> [{Use, Name} || Name <- maps:keys(Variables)].

match(_Value, [], [], _Scope, _Place) ->
    raise('RuntimeError', internal_error);
match(Value, [Pattern | Patterns], [Guard, Body | Arms], Scope, Place) ->
    Bindings = beamtalk_fuzz_library:fit(Pattern, Value),
    Inside = Bindings =/= false andalso declare(Bindings, Scope, Place),
    case Inside =/= false andalso eval(Guard, Inside, Place) of
        true -> eval(Body, Inside, Place);
        _ -> match(Value, Patterns, Arms, Scope, Place)
    end.

%%% Rule 2: `^'

return(_Value, #scope{home = none}, _Place) ->
    unspecified(return_outside_block);
return(#block{is_certain = false}, _Scope, _Place) ->
    unspecified(block_of_uncertain_home);
return(Value, #scope{home = {Activation, Process}}, Place) ->
    (get(Activation) =:= running andalso reaches(Process, Place)) orelse refuse(),
    throw({return, Activation, Value}).

returning(Statements, Scope, Place) ->
    Activation = make_ref(),
    put(Activation, running),
    try
        statements(Statements, Scope#scope{home = {Activation, Place#place.process}}, Place)
    catch
        throw:{return, Activation, Value} -> Value
    after
        erase(Activation)
    end.

reaches(Process, #place{process = Here, waiting = Waiting}) -> lists:member(Process, [Here | Waiting]).

refuse() -> raise('RuntimeError', runtime_error).

%%% Rules 3 and 4: methods are found late, and are all or nothing

send(Receiver, 'perform:withArguments:', [Selector, Arguments], Scope, Place) when is_list(Arguments) ->
    send(Receiver, Selector, Arguments, Scope, Place);
send(Receiver, Selector, Arguments, Scope, Place) ->
    put(steps, get(steps) + 1) < ?STEP_LIMIT orelse unspecified(too_long),
    Inside = lend(Receiver, Arguments, Scope, Place),
    case is_record(Receiver, object) andalso not beamtalk_fuzz_library:is_never_looked_up(Selector) of
        true ->
            deliver(Receiver, lookup(Receiver, Selector), Arguments, Inside);
        false ->
            Run = fun
                (here, #block{} = Block, Values) -> call(Block, Values, Inside);
                (elsewhere, #block{} = Block, Values) -> call(Block, Values, worker(Inside));
                (_, _, _) -> unspecified(not_a_block)
            end,
            beamtalk_fuzz_library:send(Receiver, Selector, Arguments, Run)
    end.

lookup(#object{name = subject, kind = Kind} = Object, Selector) ->
    case lists:keyfind(Selector, 1, get(methods) ++ beamtalk_fuzz_base:overriding(Kind)) of
        {_, Method} -> Method;
        false -> inherited(Object, Selector)
    end;
lookup(Object, Selector) ->
    inherited(Object, Selector).

inherited(#object{kind = Kind}, Selector) ->
    case lists:keyfind(Selector, 1, beamtalk_fuzz_base:inherited(Kind) ++ beamtalk_fuzz_base:built_in()) of
        {_, Method} -> Method;
        false -> unspecified({no_method, Selector})
    end.

deliver(#object{name = Name, kind = Kind} = Object, Method, Arguments, Place) ->
    UsesState = touches_any(Method, [reads_field, assigns_field, sends_to_self]),
    Inside =
        case Kind =:= actor orelse (Kind =:= class andalso UsesState) of
            true -> enter(Name, Place);
            false -> Place
        end,
    Before = get(Object),
    Result = activate(Object, Method, Arguments, Inside#place{unlent = maps:remove(Object, Inside#place.unlent)}),
    %% When such a send raises is not laid down, only that it does.
    (is_map_key(Object, Inside#place.unlent) andalso get(Object) =/= Before) andalso unspecified(unlent_send),
    Result.

activate(Object, {block, Parameters, Body}, Arguments, Place) ->
    length(Parameters) =:= length(Arguments) orelse unspecified(arity),
    Before = get(Object),
    try
        returning(Body, declare(lists:zip(Parameters, Arguments), #scope{self = Object}, Place), Place)
    catch
        throw:{exception, _, _} = Exception ->
            put(Object, Before),
            throw(Exception)
    end.

%% A block that was sent home can call back the process that sent it. Any other call to a busy process is a deadlock.
enter(Process, #place{process = Process, is_certain = true} = Place) ->
    Place;
enter(Process, #place{process = Here, waiting = Waiting, blocked = Blocked} = Place) ->
    IsVisitor = lists:prefix([Process], Waiting) andalso lists:member(Here, Waiting),
    (lists:member(Process, [Here | Waiting ++ Blocked]) andalso not IsVisitor) andalso unspecified(deadlock),
    move(Process, Place).

move(Process, #place{process = Process} = Place) ->
    Place#place{is_certain = true};
move(Process, #place{process = Here, waiting = Waiting, unlent = Unlent} = Place) ->
    Lent = maps:filter(fun(#object{name = Name}, _) -> Name =/= Process end, Unlent),
    Place#place{process = Process, waiting = [Here | Waiting], is_certain = true, unlent = Lent}.

worker(#place{process = Here, waiting = Waiting, blocked = Blocked}) ->
    #place{process = make_ref(), blocked = [Here | Waiting ++ Blocked]}.

%%% Rule 5: blocks close over variables

declare(Bindings, Scope, Place) -> lists:foldl(fun(Binding, Outer) -> add(Binding, Outer, Place) end, Scope, Bindings).

add({Name, Value}, #scope{variables = Variables} = Scope, #place{process = Process}) ->
    Key = make_ref(),
    put(Key, Value),
    Scope#scope{variables = Variables#{Name => {Key, Process}}}.

variable(Name, #scope{variables = Variables}) ->
    is_map_key(Name, Variables) orelse unspecified(undefined_variable),
    map_get(Name, Variables).

read({Key, Process}, #scope{snapshot = Snapshot}, Place) ->
    case reaches(Process, Place) of
        true -> get(Key);
        false -> map_get(Key, Snapshot)
    end.

write(Name, Value, Scope, Place) ->
    {Key, Process} = variable(Name, Scope),
    reaches(Process, Place) orelse refuse(),
    put(Key, Value),
    Value.

call(#block{tree = {block, Parameters, Body}} = Block, Arguments, Outside) ->
    put(steps, get(steps) + 1) < ?STEP_LIMIT orelse unspecified(too_long),
    length(Parameters) =< length(Arguments) orelse unspecified(arity),
    Place = place_of(Block, Outside),
    Bindings = lists:zip(Parameters, lists:sublist(Arguments, length(Parameters))),
    case declare(Bindings, knowing_itself(Block), Place) of
        #scope{self = none} = Scope -> returning(Body, Scope, Place);
        Scope -> statements(Body, Scope, Place)
    end.

knowing_itself(#block{name = none, scope = Scope}) ->
    Scope;
knowing_itself(#block{name = Name, scope = #scope{snapshot = Snapshot} = Scope} = Block) ->
    {Key, _} = variable(Name, Scope),
    Scope#scope{snapshot = Snapshot#{Key => Block}}.

%%% Rule 6: the table of blocks that write state

place_of(#block{is_certain = false, process = Home}, Place) ->
    (move(Home, Place))#place{is_certain = false};
place_of(#block{tree = Tree, scope = Scope, process = Home}, #place{process = Here} = Place) ->
    Writes = [Each || is_stateful(Scope), Each <- [assigns_field, sends_to_self]] ++ outer(assigns, Scope),
    case reaches(Home, Place) andalso {touches_any(Tree, Writes), touches_any(Tree, outer(reads, Scope))} of
        {true, _} -> move(Home, Place);
        {false, true} when Home =/= Here -> (move(Home, Place))#place{is_certain = false};
        _ -> Place
    end.

is_stateful(#scope{self = #object{kind = Kind}}) -> Kind =/= value;
is_stateful(#scope{self = none}) -> false.

fields(#scope{self = none}, _Place) ->
    unspecified(no_self);
fields(#scope{self = #object{name = Name} = Self, snapshot = Snapshot} = Scope, #place{process = Here} = Place) ->
    case {is_stateful(Scope), Snapshot} of
        {true, #{fields := Old}} when not Place#place.is_certain -> either(Old, get(Self));
        {true, #{fields := Old}} when Here =/= Name -> Old;
        _ -> get(Self)
    end.

either({either, First, Second}, New) -> either(maps:merge_with(fun agreed/3, First, Second), New);
either(Old, New) -> {either, Old, New}.

agreed(_Name, Value, Value) -> Value;
agreed(_Name, _, _) -> make_ref().

write_field(_Name, #block{is_certain = false}, _Scope, _Place) ->
    unspecified(block_of_uncertain_home);
write_field(Name, Value, #scope{self = Self} = Scope, #place{process = Here, unlent = Unlent}) ->
    is_stateful(Scope) orelse unspecified(no_state),
    case maps:get(Self, Unlent, lent) of
        perhaps -> unspecified(unlent_write);
        lent when Self#object.name =:= Here -> put(Self, (get(Self))#{Name := Value});
        _ -> refuse()
    end,
    Value.

%% State is lent to a send that is handed a block or its owner, and never to Erlang. A block that would have had to
%% raise may get a loan that was made for another; and one that runs without a loan may be unable to pass one on.
lend(Receiver, Arguments, #scope{self = Self} = Scope, #place{unlent = Unlent} = Place) ->
    Handed = [Receiver | lists:flatten(Arguments)],
    Lends = Receiver =/= {global, lists} andalso
        lists:any(fun(Each) -> is_record(Each, block) orelse Each =:= Self end, Handed),
    case is_stateful(Scope) andalso {Lends, is_map_key(Self, Unlent), Scope#scope.in_block} of
        {_, true, _} -> Place#place{unlent = Unlent#{Self => perhaps}};
        {false, _, true} -> Place#place{unlent = Unlent#{Self => perhaps}};
        {false, _, false} -> Place#place{unlent = Unlent#{Self => surely}};
        _ -> Place
    end.
