%% @doc Stores methods, one row to each, so that a change costs the same in a class of any size.
%%
%% What a send needs is kept apart from what reflection needs, because a read copies the whole row. Anyone reads; only
%% `beamtalk_class_registry' writes.
-module(beamtalk_method_table).

-include("beamtalk_terms.hrl").

-export([create/0]).
-export([lookup/2, info/2, selectors/1, infos/1, all/0, extensions/0, function_owner/2]).
-export([can_hide/1, hidden/2, hiding/0, withdraw/1, has_extension/1]).
-export([insert/1, update_info/2, delete/1, insert_extensions/1, delete_extensions/1]).
-export([wrap/2, wrappers/0, own_impl/1]).
-export([name_functions/2, forget_functions/1]).
-export_type([start/0, place/0, entry/0, impl/0, code/0, info/0, wrapper/0]).

-type start() :: beamtalk_class_table:key() | {hidden, beamtalk_class_table:key()}.
-type place() :: {beamtalk_class_table:key(), Selector :: atom()}.
-type entry() :: {place(), impl(), info()}.
%% A method that is `in_sender' is plain, and runs without a message even when its receiver is an actor.
-type impl() ::
    {plain | in_sender | stateful, code()}
    | {getter | wither, Field :: atom()}
    | {constructor, Class :: atom(), Fields :: [atom()]}
    | delegate.
%% A function, with what keeps its module loaded; or a fun that takes all the arguments as one list.
-type code() :: {module(), atom(), beamtalk_code:hold()} | fun(([term()]) -> term()).
%% A manifest's method, with its `module' and `origin'.
-type info() :: #{class := atom(), side := beamtalk_class:side(), selector := atom(), atom() => term()}.
%% Changes what a send runs, whatever code the method has now or gets later.
-type wrapper() :: {Label :: term(), fun((impl()) -> impl())}.
-type owner() :: {Class :: atom(), beamtalk_class:side(), Selector :: atom()}.

-define(IMPLS, beamtalk_method_impls).
-define(INFOS, beamtalk_method_infos).
%% Extensions are also kept here, to show again when a definition that hid them goes.
-define(EXTENSIONS, beamtalk_extensions).
%% The library's methods that have given way to an extension, by selector. The library goes on using them.
-define(HIDDEN, beamtalk_hidden_methods).
%% By place, a wrapper and the method's own code.
-define(WRAPPED, beamtalk_wrapped_methods).
-define(FUNCTIONS, beamtalk_method_functions).

-spec create() -> ok.
create() ->
    ?IMPLS = ets:new(?IMPLS, [named_table, public, {read_concurrency, true}]),
    ?INFOS = ets:new(?INFOS, [named_table, public, ordered_set]),
    ?EXTENSIONS = ets:new(?EXTENSIONS, [named_table, public]),
    ?HIDDEN = ets:new(?HIDDEN, [named_table, public, {read_concurrency, true}]),
    ?WRAPPED = ets:new(?WRAPPED, [named_table, public]),
    ?FUNCTIONS = ets:new(?FUNCTIONS, [named_table, public]),
    beamtalk_method_index:create_table().

%% @doc The method that a lookup finds when it starts at `Key'.
-spec lookup(start() | nil | none, atom()) -> impl() | none.
lookup(End, _Selector) when End =:= nil; End =:= none ->
    none;
lookup({hidden, Key}, Selector) ->
    case hidden_entries(Selector) of
        #{Key := {_Place, Impl, _Info}} -> Impl;
        #{} -> lookup(Key, Selector)
    end;
lookup(Key, Selector) ->
    case ets:lookup(?IMPLS, {Key, Selector}) of
        [{_, Impl}] -> Impl;
        [] -> lookup(beamtalk_class_table:parent(Key), Selector)
    end.

%% @doc Where to start instead of at `Key', if a lookup would end at an extension that hides a method of the library.
-spec hidden(beamtalk_class_table:key() | nil | none, atom()) -> {ok, start()} | none.
hidden(Key, Selector) -> hidden(Key, Selector, hidden_entries(Selector)).

hidden(Key, _Selector, Entries) when is_map_key(Key, Entries) ->
    {ok, {hidden, Key}};
hidden(Key, _Selector, Entries) when Key =:= nil; Key =:= none; map_size(Entries) =:= 0 ->
    none;
hidden(Key, Selector, Entries) ->
    case ets:member(?IMPLS, {Key, Selector}) of
        true -> none;
        false -> hidden(beamtalk_class_table:parent(Key), Selector, Entries)
    end.

%% @doc The places at which a method of the library is hidden.
-spec hiding() -> [place()].
hiding() -> [{Key, Selector} || {Selector, Entries} <- ets:tab2list(?HIDDEN), Key <- maps:keys(Entries)].

hidden_entries(Selector) ->
    case ets:lookup(?HIDDEN, Selector) of
        [{_, Entries}] -> Entries;
        [] -> #{}
    end.

%% @doc Whether the library's own method is here, and every send looks it up.
-spec can_hide(place()) -> boolean().
can_hide({Key, Selector}) ->
    case info(Key, Selector) of
        #{origin := Origin, inlined := false, class := Class} when Origin =:= defined; Origin =:= generated ->
            map_get(package, beamtalk_class_table:info(Class)) =:= ?LIBRARY;
        _ ->
            false
    end.

-spec info(beamtalk_class_table:key(), term()) -> info() | none.
info(Key, Selector) ->
    case ets:lookup(?INFOS, {Key, Selector}) of
        [{_, Info}] -> Info;
        [] -> none
    end.

%% @doc Sorted.
-spec selectors(beamtalk_class_table:key()) -> [atom()].
selectors(Key) -> selectors_after({Key, 0}).

-spec infos(beamtalk_class_table:key()) -> [info()].
infos(Key) -> [Info || Selector <- selectors(Key), #{} = Info <- [info(Key, Selector)]].

-spec all() -> [info()].
all() -> ets:select(?INFOS, [{{'_', '$1'}, [], ['$1']}]).

-spec extensions() -> [entry()].
extensions() -> ets:tab2list(?EXTENSIONS).

-spec has_extension(place()) -> boolean().
has_extension(Place) -> ets:member(?EXTENSIONS, Place).

%% @doc The method that was compiled to this function, even if it has since been replaced.
-spec function_owner(module(), atom()) -> {ok, owner()} | error.
function_owner(Module, Function) ->
    case ets:lookup(?FUNCTIONS, Module) of
        [{_, Owners}] -> maps:find(Function, Owners);
        [] -> error
    end.

%% @doc Sends see all of the entries or none.
-spec insert([entry()]) -> ok.
insert(Entries) ->
    lists:foreach(fun hide/1, [Place || {Place, _, #{origin := extension}} <- Entries, can_hide(Place)]),
    lists:foreach(fun({Place, _, Info}) -> reindex(Place, Info) end, Entries),
    true = ets:insert(?IMPLS, [{Place, wrapped(Place, Impl)} || {Place, Impl, _} <- Entries]),
    true = ets:insert(?INFOS, [{Place, Info} || {Place, _, Info} <- Entries]),
    changed([Info || {_, _, Info} <- Entries]).

wrapped(Place, Impl) ->
    case ets:lookup(?WRAPPED, Place) of
        [{_, {_, Wrap} = Wrapper, _Former}] ->
            true = ets:insert(?WRAPPED, {Place, Wrapper, Impl}),
            Wrap(Impl);
        [] ->
            Impl
    end.

-spec wrap(place(), wrapper() | none) -> ok.
wrap(Place, Wrapper) ->
    Own = own_impl(Place),
    true =
        case Wrapper of
            none -> ets:delete(?WRAPPED, Place);
            _ -> ets:insert(?WRAPPED, {Place, Wrapper, Own})
        end,
    true = ets:insert(?IMPLS, [{Place, wrapped(Place, Own)} || Own =/= none]),
    ok.

-spec wrappers() -> [Label :: term()].
wrappers() -> [Label || {_, {Label, _}, _} <- ets:tab2list(?WRAPPED)].

%% @doc The method in this very place, without a wrapper.
-spec own_impl(place()) -> impl() | none.
own_impl(Place) ->
    case {ets:lookup(?IMPLS, Place), ets:lookup(?WRAPPED, Place)} of
        {[], _} -> none;
        {_, [{_, _, Own}]} -> Own;
        {[{_, Impl}], []} -> Impl
    end.

-spec update_info(place(), info()) -> ok.
update_info(Place, Info) ->
    reindex(Place, Info),
    true = ets:insert(?INFOS, {Place, Info}),
    ok.

%% @doc A method that was hidden shows again.
-spec delete([place()]) -> ok.
delete(Places) -> lists:foreach(fun delete_one/1, Places).

delete_one({Key, Selector} = Place) ->
    case maps:take(Key, hidden_entries(Selector)) of
        {Entry, Others} ->
            insert([Entry]),
            ets:insert(?HIDDEN, {Selector, Others});
        error ->
            empty(Place)
    end.

%% @doc Hides the library's method and leaves its place empty, so that an inherited one shows.
-spec withdraw(place()) -> ok.
withdraw(Place) ->
    true = hide(Place),
    empty(Place).

empty(Place) ->
    ets:delete(?IMPLS, Place),
    Removed = [Info || {_, Info} <- ets:take(?INFOS, Place)],
    lists:foreach(fun beamtalk_method_index:remove/1, Removed),
    changed(Removed).

reindex(Place, Info) ->
    lists:foreach(fun({_, Old}) -> beamtalk_method_index:remove(Old) end, ets:lookup(?INFOS, Place)),
    true = beamtalk_method_index:add(Info).

changed(Infos) ->
    beamtalk_table_history:note([{method, C, Side, S} || #{class := C, side := Side, selector := S} <- Infos]).

hide({Key, Selector} = Place) ->
    Entry = {Place, own_impl(Place), info(Key, Selector)},
    ets:insert(?HIDDEN, {Selector, (hidden_entries(Selector))#{Key => Entry}}).

-spec insert_extensions([entry()]) -> ok.
insert_extensions(Entries) ->
    true = ets:insert(?EXTENSIONS, Entries),
    ok.

-spec delete_extensions([place()]) -> ok.
delete_extensions(Places) ->
    lists:foreach(fun(Place) -> ets:delete(?EXTENSIONS, Place) end, Places).

%% @doc Records which of a module's functions these methods of its manifest are.
-spec name_functions(module(), [beamtalk_manifest:method() | info()]) -> ok.
name_functions(Module, Methods) ->
    Owners = maps:from_list([
        {Function, {Class, Side, Selector}}
     || #{class := Class, side := Side, selector := Selector, impl := {Convention, Function}} <- Methods,
        Convention =:= plain orelse Convention =:= stateful
    ]),
    Earlier = maps:from_list([Pair || {_, Known} <- ets:lookup(?FUNCTIONS, Module), Pair <- maps:to_list(Known)]),
    true = ets:insert(?FUNCTIONS, {Module, maps:merge(Earlier, Owners)}),
    ok.

-spec forget_functions(module()) -> ok.
forget_functions(Module) ->
    true = ets:delete(?FUNCTIONS, Module),
    ok.

selectors_after({Key, _} = Place) ->
    case ets:next(?INFOS, Place) of
        {Key, Selector} = Next -> [Selector | selectors_after(Next)];
        _ -> []
    end.
