%% @doc The one place where compiled changes take effect and are logged: all of a set, or none.
%%
%% A set is checked whole before any of it is made. Its definitions go in first and together, and then the rest in
%% order. One event follows, in the same transaction.
-module(beamtalk_commit).

-export([commit/1, check/1, listen/1]).
-export_type([change/0, details/0, event/0]).

-type id() :: beamtalk_method_id:id().

%% The code of a change is loaded, and its module is on loan to the caller. An `unload_class' is not logged.
-type change() ::
    {define, Manifest :: map(), beamtalk_class_commit:reason()}
    | {put_method, module(), Method :: map(), details()}
    | {restore_method, id(), beamtalk_held_method:held(), details()}
    | {remove_method, id(), details()}
    | {remove_class, atom(), details()}
    | {unload_class, atom()}.

%% Parts of the log entry that differ from those of a change made afresh, and the entry that the change takes back.
-type details() :: #{
    intent => durable | ephemeral, undoable => boolean(), base => binary() | nil, undoes => beamtalk_change_log:entry(),
    %% For a removal that is recovered, the changes that it did away with at the time.
    displaced => [beamtalk_change_log:entry()]
}.

%% `methods' were put or removed one by one, or are a file's extensions. `defined' has protocols and aliases too.
-type event() :: #{methods := [id()], defined := [atom()], removed := [atom()]}.

%% Runs in the change queue, and may commit more. It is called again if the queue is killed meanwhile.
-callback committed(event()) -> ok.

%% @doc The listeners hear of each commit in this order.
-spec listen([module()]) -> ok.
listen(Listeners) -> beamtalk_change_log:set(listeners, Listeners).

%% @doc Raises if any change is refused.
-spec commit([change()]) -> ok.
commit([]) ->
    ok;
commit(Changes) ->
    %% The commit goes on if the caller is killed, which ends its loans.
    Holds = [beamtalk_code:hold(Module) || Module <- lists:usort(lists:flatmap(fun modules/1, Changes))],
    beamtalk_change_queue:run(fun() ->
        {Definitions, Others} = lists:partition(fun(Change) -> element(1, Change) =:= define end, Changes),
        #{defined := Defined} = Event = event(Changes),
        lists:foreach(fun(Change) -> check(Change, Defined) end, Others),
        Notes = beamtalk_lineage:before(Changes),
        Patched = [beamtalk_method_id:from(Method) || {put_method, _, Method, _} <- Others],
        Planners =
            [fun() -> beamtalk_class_commit:define(Definitions, Patched) end || Definitions =/= []] ++
                [fun() -> plan(Change) end || Change <- Others],
        beamtalk_change_queue:complete(Planners ++ [fun() -> fun() -> announce(Notes, Event, Holds) end end])
    end).

modules({define, #{module := Module}, _}) -> [Module];
modules({put_method, Module, _, _}) -> [Module];
modules(_Change) -> [].

%% @doc Raises if `commit/1' would now refuse any of them.
-spec check([change()]) -> ok.
check(Changes) ->
    #{defined := Defined} = event(Changes),
    lists:foreach(fun(Change) -> check(Change, Defined) end, Changes).

check({define, #{classes := Classes, aliases := Aliases}, _}, _Defined) ->
    allowed(beamtalk_class_registry:check({define, Classes, Aliases}));
check(Change, Defined) ->
    Question = question(Change),
    allowed(lists:member(element(2, Question), Defined) orelse beamtalk_class_registry:check(Question)).

allowed({error, Error}) -> beamtalk_error:raise(Error);
allowed(_Allowed) -> ok.

question({put_method, _, #{class := Class, side := Side, selector := Selector}, _}) -> {patch, Class, Side, Selector};
question({restore_method, {Class, Side, Selector}, _, _}) -> {patch, Class, Side, Selector};
question({remove_method, {Class, Side, Selector}, _}) -> {remove_method, Class, Side, Selector};
question({remove_class, Class, _}) -> {remove_class, Class};
question({unload_class, Class}) -> {remove_class, Class}.

%% A fun from Erlang has no text that could be compiled again or flushed.
plan({put_method, Module, #{code := _} = Method, _Details}) ->
    fun() -> beamtalk_class_installer:patch(Module, Method) end;
plan({put_method, Module, #{source := Source} = Method, Details}) ->
    plan_method(
        beamtalk_method_id:from(Method), Source, fun() -> beamtalk_class_installer:patch(Module, Method) end, Details
    );
plan({restore_method, Id, #{source := Source} = Held, Details}) ->
    plan_method(Id, Source, fun() -> beamtalk_held_method:reinstall(Held) end, Details);
plan({remove_method, {Class, Side, Selector} = Id, Details}) ->
    plan_method(Id, nil, fun() -> beamtalk_class_installer:remove_method(Class, Side, Selector) end, Details);
plan({remove_class, Class, Details}) ->
    beamtalk_class_commit:remove(Class, Details#{author => beamtalk_change_queue:author()});
plan({unload_class, Class}) ->
    beamtalk_class_commit:unload(Class).

plan_method(Id, Source, Install, Details) ->
    Before = beamtalk_held_method:find(Id),
    beamtalk_originals:remember(Id, Before),
    Definitions = beamtalk_class_commit:unlogged_definition(element(1, Id)),
    Entry = beamtalk_change_log:draft(maps:merge(entry(Id, Source, beamtalk_held_method:source(Before)), Details)),
    fun() ->
        ok = Install(),
        beamtalk_originals:note_seen(Id, map_get(base, Entry)),
        lists:foreach(fun beamtalk_change_log:append/1, Definitions ++ [Entry])
    end.

entry({Class, Side, Selector} = Id, Source, Before) ->
    Path = beamtalk_saved:path(Class),
    File = beamtalk_saved:file(Path),
    {Base, BaseEnd} = beamtalk_saved:base(File, Id, [Before, Source]),
    Baseline = beamtalk_saved:baseline(File, Id),
    %% A generated method or an extension has no text in the file to cut out.
    HasNoText = Source =:= nil andalso Base =:= nil andalso Baseline =/= nil,
    #{
        kind => case Source of nil -> 'remove-method'; _ -> Side end,
        class => Class,
        side => Side,
        selector => Selector,
        author => beamtalk_change_queue:author(),
        source => Source,
        before => Before,
        file => Path,
        base => Base,
        base_end => BaseEnd,
        flushable => not HasNoText andalso beamtalk_saved:is_flushable(Path, File),
        clean => beamtalk_method_text:is_same(Baseline, Source)
    }.

event(Changes) ->
    Manifests = [Manifest || {define, Manifest, _} <- Changes],
    Questions = [question(Change) || Change <- Changes, element(1, Change) =/= define],
    #{
        methods =>
            [beamtalk_method_id:from(Method) || #{extensions := Own} <- Manifests, Method <- Own] ++
                [{Class, Side, Selector} || {_, Class, Side, Selector} <- Questions],
        defined => [Name || Manifest <- Manifests, #{name := Name} <- beamtalk_class_commit:declarations(Manifest)],
        removed => [Class || {remove_class, Class} <- Questions]
    }.

announce(Notes, Event, Holds) ->
    beamtalk_lineage:record(Notes),
    lists:foreach(fun(Listener) -> ok = Listener:committed(Event) end, beamtalk_change_log:setting(listeners, [])),
    lists:foreach(fun beamtalk_code:let_go/1, Holds).
