%% @doc The one process that changes the class and method tables. It runs no code of the user's and waits for no actor.
%%
%% A change adds before it takes away, so a send never misses a method that exists both before and after it. It has
%% reached the link modules by the time it is answered. If this process is killed over a change, the next one makes it
%% again from the start, so taking away what is not there is no error here: `check/1' tells of that.
-module(beamtalk_class_registry).
-behaviour(gen_server).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([start_link/0, install/1, patch/2, restore/1, remove_method/3, remove_class/1, set_doc/2, set_doc/4]).
-export([change_tier/3, remove_alias/1, check/1]).
-export([recompiled_method/2, recompiled_declaration/1, set_assumptions/2, wrap/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_continue/2]).

-import(beamtalk_definition, [place/1]).

-type result(Value) :: {ok, Value} | {error, #beamtalk_error{}}.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 200}]).

%% @doc Defines everything in the manifests, or nothing.
-spec install([beamtalk_manifest:t()]) -> result(Classes :: [atom()]).
install(Manifests) -> change(fun() -> define(Manifests) end).

-spec patch(module(), beamtalk_manifest:method()) -> result(ok).
patch(Module, Method) -> change(fun() -> put_method(Module, Method) end).

%% @doc Puts back a method that was once in the table.
-spec restore(beamtalk_method_table:entry()) -> result(ok).
restore({_, _, #{class := Name} = Info} = Entry) ->
    change(fun() ->
        _ = existing(Name),
        beamtalk_method_table:insert([Entry]),
        method_changed(Info)
    end).

%% @doc Points those of the methods that still run the code of `Old' at `New', which is another tier of the same source.
-spec change_tier(Old :: module(), New :: module(), Methods :: [map()]) -> result(ok).
change_tier(Old, New, Methods) ->
    Move = fun(Method) -> move(method_at(place(Method)), Method, Old, New) end,
    change(fun() -> beamtalk_linker:changed(lists:flatmap(Move, Methods)) end).

%% @doc Gives a method the code that its own source has been compiled to again. It stays what it was in all else.
-spec recompiled_method(module(), beamtalk_manifest:method()) -> result(ok).
recompiled_method(Module, Compiled) -> change(fun() -> replace_code(Module, Compiled) end).

%% @doc The same for the `declaration' of a class.
-spec recompiled_declaration(beamtalk_manifest:t()) -> result(ok).
recompiled_declaration(Manifest) -> change(fun() -> redeclare(Manifest) end).

-spec wrap(beamtalk_method_table:place(), beamtalk_method_table:wrapper() | none) -> ok.
wrap({_, Selector} = Place, Wrapper) ->
    {ok, ok} = change(fun() ->
        beamtalk_method_table:wrap(Place, Wrapper),
        beamtalk_linker:changed([{selector, Selector}])
    end),
    ok.

-spec set_assumptions(beamtalk_method_table:info(), Assumes :: map()) -> ok.
set_assumptions(Method, Assumes) ->
    {ok, ok} = change(fun() -> beamtalk_method_table:update_info(place(Method), Method#{assumes := Assumes}) end),
    ok.

-spec remove_method(atom(), beamtalk_class:side(), atom()) -> result(ok).
remove_method(Name, Side, Selector) -> change(fun() -> drop_method(Name, Side, Selector) end).

-spec remove_class(atom()) -> result(ok).
remove_class(Name) -> change(fun() -> drop_class(Name) end).

-spec remove_alias(atom()) -> result(ok).
remove_alias(Name) -> change(fun() -> beamtalk_class_table:delete_alias(Name) end).

-spec set_doc(atom(), binary() | nil) -> result(ok).
set_doc(Name, Doc) -> change(fun() -> beamtalk_class_table:update_info(Name, (existing(Name))#{doc := Doc}) end).

%% @doc Changes the doc of the method that a send would reach, if there is one.
-spec set_doc(atom(), beamtalk_class:side(), atom(), binary() | nil) -> result(ok).
set_doc(Name, Side, Selector, Doc) ->
    change(fun() ->
        case beamtalk_method:find(Name, Side, Selector) of
            none -> ok;
            Info -> beamtalk_method_table:update_info(place(Info), Info#{doc := Doc})
        end
    end).

%% @doc Whether a single change would be refused. It reads the tables in the caller.
-spec check(
    {patch | remove_method, atom(), beamtalk_class:side(), atom()}
    | {remove_class, atom()}
    | {define, Classes :: [map()], Aliases :: [map()]}
) -> result(ok).
check(Change) -> attempt(fun() -> allow(Change), ok end).

change(Fun) -> beamtalk_service:call(?MODULE, {change, Fun}).

-spec init([]) -> {ok, nil, {continue, unlink}}.
init([]) -> {ok, nil, {continue, unlink}}.

%% The process before this one may have changed the tables and not told the linker, or not that it is done.
-spec handle_continue(unlink, nil) -> {noreply, nil}.
handle_continue(unlink, nil) ->
    beamtalk_linker:changing(everything, fun() -> ok end),
    {noreply, nil}.

-spec handle_call({change, fun(() -> Value)} | await_change, gen_server:from(), nil) ->
    {reply, result(Value) | ok, nil}.
handle_call(await_change, _From, nil) -> {reply, ok, nil};
handle_call({change, Fun}, _From, nil) -> {reply, attempt(Fun), nil}.

attempt(Fun) ->
    try
        {ok, Fun()}
    catch
        throw:#beamtalk_error{} = Error -> {error, Error}
    end.

-spec handle_cast(term(), nil) -> {noreply, nil}.
handle_cast(_Message, nil) -> {noreply, nil}.

%%% Definitions

define(Manifests) ->
    Definitions = [beamtalk_definition:from_manifest(Manifest) || Manifest <- Manifests],
    Classes = last_of_each_name([Class || #{classes := Classes} <- Definitions, Class <- Classes]),
    Aliases = [Alias || #{aliases := Aliases} <- Definitions, Alias <- Aliases],
    Infos = [Info || #{info := Info} <- Classes],
    Names = [Name || #{name := Name} <- Infos],
    allow({define, Infos, Aliases}),

    Reshaped = beamtalk_class:with_descendants([Name || #{name := Name} = Info <- Infos, changes_shape(Info)]),
    beamtalk_value_shape:changed(beamtalk_value_shape:of_classes(Reshaped)),
    {Entries, Displaced} = method_changes(Definitions, Classes),
    lists:foreach(fun name_functions/1, Manifests),
    IsDefined = maps:from_keys(Names, true),
    Touched = Displaced ++ [Info || {_, _, Info} <- maps:values(Entries)],
    OnOthers = [Info || #{class := Class} = Info <- Touched, not is_map_key(Class, IsDefined)],
    beamtalk_linker:changing([{class, Name} || Name <- Names] ++ lists:flatmap(fun affected/1, OnOthers), fun() ->
        beamtalk_method_table:insert(maps:values(Entries)),
        beamtalk_class_table:insert([{I, F, V} || #{info := I, fields := F, class_vars := V} <- Classes]),
        beamtalk_method_table:delete([place(Info) || Info <- Displaced, not is_map_key(place(Info), Entries)]),
        beamtalk_later_methods:settle([S || #{class := C, selector := S} <- OnOthers, beamtalk_class:is_library(C)]),
        beamtalk_class_table:insert_aliases(Aliases),
        lists:foreach(fun beamtalk_class_table:delete_alias/1, Names ++ lost_aliases(Definitions))
    end),
    beamtalk_actor_shape:changed(beamtalk_class:with_descendants(Reshaped)),
    Names.

last_of_each_name(Classes) ->
    Last = maps:from_list([{Name, Class} || #{info := #{name := Name}} = Class <- Classes]),
    [Class || #{info := #{name := Name}} = Class <- Classes, Class =:= map_get(Name, Last)].

check_not_library(#{package := ?LIBRARY}) ->
    ok;
check_not_library(#{name := Name}) ->
    beamtalk_class:is_library(Name) andalso throw(beamtalk_error:new(stdlib_shadowing, Name)).

%% The methods of another kind of class could not reach the fields of a process.
check_actors_stay_actors(#{name := Name} = Info) ->
    IsLeaving = maps:get(kind, Info, object) =/= actor andalso beamtalk_class:is_kind_of(Name, 'Actor'),
    IsLeaving andalso beamtalk_actors:of_class(Name) =/= [] andalso
        refuse(runtime_error, Name, "Class '~ts' must stay an Actor until its actors have stopped", [Name]).

check_no_cycle(Infos) ->
    Planned = maps:from_list([{Name, Superclass} || #{name := Name, superclass := Superclass} <- Infos]),
    lists:foreach(fun(#{name := Name}) -> climb(Name, Planned, []) end, Infos).

climb(nil, _Planned, _Below) ->
    ok;
climb(Name, Planned, Below) ->
    lists:member(Name, Below) andalso
        refuse(no_superclass, Name, "Class '~ts' cannot inherit from itself", [Name]),
    case Planned of
        #{Name := Superclass} -> climb(Superclass, Planned, [Name | Below]);
        #{} -> climb(beamtalk_class:superclass(Name), Planned, [Name | Below])
    end.

changes_shape(#{name := Name} = New) ->
    Shape = fun(#{superclass := Superclass, fields := Fields}) -> {Superclass, [F || #{name := F} <- Fields]} end,
    case beamtalk_class_table:info(Name) of
        %% Subclasses may have been waiting for it.
        none -> beamtalk_class_table:parent(Name) =/= none;
        Old -> Shape(Old) =/= Shape(New)
    end.

name_functions(#{module := Module, classes := Classes, extensions := Extensions}) ->
    Methods = [Method || #{methods := Methods} <- Classes, Method <- Methods],
    beamtalk_method_table:name_functions(Module, Methods ++ Extensions).

%% The entries to store, by place, and the present methods that they replace or that must go.
method_changes(Definitions, Classes) ->
    Defined = maps:from_keys([Name || #{info := #{name := Name}} <- Classes], true),
    {Kept, Lost, Added} = update_extensions(Definitions),
    Own = [Entry || #{entries := Entries} <- Classes, Entry <- Entries],
    OnDefined = [Entry || {_, _, #{class := Class}} = Entry <- Kept ++ Added, is_map_key(Class, Defined)],
    OnOthers = [
        Entry
     || {Place, _, #{class := Class}} = Entry <- Added,
        not is_map_key(Class, Defined),
        beamtalk_class:exists(Class),
        is_open_to_extension(method_at(Place)) orelse beamtalk_method_table:can_hide(Place)
    ],
    Displaced =
        [Info || Name <- maps:keys(Defined), Info <- methods_of(Name)] ++
            [Info || {Place, _, _} <- OnOthers, #{} = Info <- [method_at(Place)]] ++
            [Info || {Place, _, _} <- Lost, #{origin := extension} = Info <- [method_at(Place)]],
    {maps:from_list([{Place, Entry} || {Place, _, _} = Entry <- OnDefined ++ OnOthers ++ Own]), Displaced}.

%% A file's extensions replace all that it had before.
update_extensions(Definitions) ->
    Owners = maps:from_keys([Owner || #{owner := Owner} <- Definitions], true),
    IsLost = fun({_, _, #{owner := Owner}}) -> is_map_key(Owner, Owners) end,
    {Lost, Kept} = lists:partition(IsLost, beamtalk_method_table:extensions()),
    Added = [Entry || #{extensions := Entries} <- Definitions, Entry <- Entries],
    beamtalk_method_table:delete_extensions([Place || {Place, _, _} <- Lost]),
    beamtalk_method_table:insert_extensions(Added),
    {Kept, Lost, Added}.

%% So do its aliases.
lost_aliases(Definitions) ->
    Owners = [Owner || #{owner := Owner} <- Definitions],
    Kept = [Name || #{aliases := Aliases} <- Definitions, #{name := Name} <- Aliases],
    IsLost = fun(Name) -> lists:member(map_get(owner, beamtalk_class:alias(Name)), Owners) end,
    lists:filter(IsLost, beamtalk_class:aliases() -- Kept).

is_open_to_extension(none) -> true;
is_open_to_extension(#{origin := patch, replaces_definition := Replaces}) -> not Replaces;
is_open_to_extension(#{origin := Origin}) -> Origin =:= extension.

%%% Single changes

allow({define, Infos, Aliases}) ->
    lists:foreach(fun check_not_library/1, Infos ++ Aliases),
    check_no_cycle(Infos),
    lists:foreach(fun check_actors_stay_actors/1, Infos);
allow({patch, Name, Side, Selector}) ->
    _ = existing(Name),
    check_not_inlined("patch", Name, Side, Selector);
allow({remove_method, Name, Side, Selector}) ->
    _ = existing(Name),
    Place = {beamtalk_class:key(Name, Side), Selector},
    method_at(Place) =:= none andalso throw(selector_not_found(Name, Place)),
    check_not_inlined("remove", Name, Side, Selector);
allow({remove_class, Name}) ->
    _ = existing(Name),
    beamtalk_class:is_library(Name) andalso
        refuse(runtime_error, Name, "Cannot remove stdlib class '~ts'", [Name]),
    beamtalk_class:subclasses(Name) =/= [] andalso
        refuse(runtime_error, Name, "Cannot remove class '~ts'; it has subclasses", [Name]).

put_method(Module, #{class := Name, side := Side, selector := Selector} = Method) ->
    allow({patch, Name, Side, Selector}),
    ReplacesDefinition = not is_open_to_extension(method_at(place(Method))),
    Home = {Module, beamtalk_code:hold(Module)},
    beamtalk_method_table:name_functions(Module, [Method]),
    beamtalk_method_table:insert([
        beamtalk_definition:entry(Method#{replaces_definition => ReplacesDefinition}, patch, Home)
    ]),
    method_changed(Method).

move(#{module := Old, impl := Impl, origin := Origin, selector := Selector} = Info, #{impl := Impl}, Old, New) ->
    beamtalk_method_table:name_functions(New, [Info]),
    beamtalk_method_table:insert([beamtalk_definition:entry(Info, Origin, {New, beamtalk_code:hold(New)})]),
    [{selector, Selector}];
move(_Replaced, _Method, _Old, _New) ->
    [].

replace_code(Module, Compiled) ->
    #{origin := Origin} = Old = method_at(place(Compiled)),
    Method = maps:merge(Old, maps:with([impl, code, params, return_type, references, conduct, assumes], Compiled)),
    Entry = beamtalk_definition:entry(Method, Origin, {Module, beamtalk_code:hold(Module)}),
    beamtalk_method_table:name_functions(Module, [Method]),
    beamtalk_method_table:insert([Entry]),
    beamtalk_method_table:insert_extensions([Entry || Origin =:= extension]),
    method_changed(Method).

redeclare(Manifest) ->
    #{classes := [#{info := #{name := Name} = New} = Class]} = beamtalk_definition:from_manifest(Manifest),
    Old = existing(Name),
    Info = maps:merge(Old, maps:with([superclass, kind, constructor], New)),
    check_no_cycle([Info]),
    check_actors_stay_actors(Info),
    Keep = fun(Variable, #{doc := Doc}) -> Variable#{doc := Doc} end,
    Variables = fun(Sort) -> lists:zipwith(Keep, map_get(Sort, Class), map_get(Sort, Old)) end,
    IsReshaped = changes_shape(Info),
    beamtalk_class_table:insert([{Info, Variables(fields), Variables(class_vars)}]),
    regenerate(Name, map_get(entries, Class)),
    beamtalk_linker:changed([{class, Name}]),
    case IsReshaped of
        true -> beamtalk_actor_shape:changed(beamtalk_class:with_descendants([Name]));
        false -> ok
    end.

%% A class's kind decides which methods it gets for its fields.
regenerate(Name, Generated) ->
    Former = [place(Info) || #{origin := generated} = Info <- methods_of(Name)],
    IsFree = fun(Place) -> method_at(Place) =:= none orelse lists:member(Place, Former) end,
    beamtalk_method_table:insert([Entry || {Place, _, _} = Entry <- Generated, IsFree(Place)]),
    beamtalk_method_table:delete(Former -- [Place || {Place, _, _} <- Generated]).

drop_method(Name, Side, Selector) ->
    Place = {beamtalk_class:key(Name, Side), Selector},
    WasExtended = beamtalk_method_table:has_extension(Place),
    beamtalk_method_table:delete([Place]),
    beamtalk_method_table:delete_extensions([Place]),
    beamtalk_later_methods:settle([Selector || WasExtended]),
    method_changed(#{class => Name, side => Side, selector => Selector}).

drop_class(Name) ->
    Places = [place(Info) || Info <- methods_of(Name)],
    [Heir | _] = [Ancestor || Ancestor <- beamtalk_class:ancestry(Name), beamtalk_class:is_library(Ancestor)] ++ [nil],
    beamtalk_class_table:delete(Name, Heir),
    beamtalk_method_table:delete(Places),
    beamtalk_method_table:delete_extensions(Places),
    beamtalk_linker:changed([{class, Name}]).

method_changed(Method) -> beamtalk_linker:changed(affected(Method)).

%% A class's layout depends on which classes define `new', `heapLimit' and `initialize'.
affected(#{class := Name, side := class, selector := new}) -> [{class, Name}];
affected(#{class := Name, side := class, selector := heapLimit}) -> [{class, Name}];
affected(#{class := Name, side := instance, selector := initialize}) -> [{class, Name}];
affected(#{selector := Selector}) -> [{selector, Selector}].

%% Compiled code does not look these up, so a change would reach some sends and not others.
check_not_inlined(Verb, Name, Side, Selector) ->
    case beamtalk_method:find(Name, Side, Selector) of
        #{inlined := true} ->
            beamtalk_class:is_library(Name) andalso
                refuse(
                    runtime_error,
                    Name,
                    "Cannot ~s ~ts>>~ts: arithmetic and the inlined selectors of built-in classes cannot be patched",
                    [Verb, beamtalk_class:key(Name, Side), Selector]
                );
        _ ->
            false
    end.

selector_not_found(Name, {Key, Selector}) ->
    Hint = <<
        "Use includesSelector: or whichClassIncludesSelector: to check first, "
        "or removeSelector:ifAbsent: to supply a fallback."
    >>,
    Message = io_lib:format("~ts does not define #~ts locally", [beamtalk_class_name:text(Key), Selector]),
    beamtalk_error:with_message(beamtalk_error:new(selector_not_found, Name, Selector, Hint), Message).

existing(Name) ->
    case beamtalk_class_table:info(Name) of
        none -> throw(beamtalk_error:new(class_not_found, Name));
        Info -> Info
    end.

-spec refuse(atom(), atom(), io:format(), [term()]) -> no_return().
refuse(Kind, Name, Format, Arguments) ->
    throw(beamtalk_error:with_message(beamtalk_error:new(Kind, Name), io_lib:format(Format, Arguments))).

methods_of(Name) ->
    beamtalk_method_table:infos(Name) ++ beamtalk_method_table:infos(beamtalk_class:key(Name, class)).

method_at({Key, Selector}) -> beamtalk_method_table:info(Key, Selector).
