%% @doc The change log in memory: this run's entries and those read back from the journal. Used by the change queue.
-module(beamtalk_change_log).

-export([create_tables/0, follow_root/0]).
-export([note_definition/2, forget_definition/2, has_definition/1]).
-export([append/1, settle/2, mark_undone/1, clear/0]).
-export([entries/0, pending/0, pending/1, find_last/1, unwritten/1, describe/1]).
-export([setting/2, set/2]).
-export_type([entry/0, status/0]).

%% Why an entry is no longer waiting to be flushed, if it is not.
-type status() :: pending | flushed | replaced | replayed | discarded | cleared.

%% `source' is the text of the method or the new class, `before' that of the method it took the place of in memory.
%% `base' is what was on disk: the method's text, which ended at byte `base_end', or the digest of a removed class's
%% file. Each is nil where there is none. A `clean' change took memory back to what is saved.
-type entry() :: #{
    seq := non_neg_integer(),
    kind := instance | class | 'remove-method' | 'new-class' | 'remove-class' | definition,
    class := atom(),
    side := instance | class | nil,
    selector := atom(),
    intent := durable | ephemeral,
    author := human | agent,
    time := integer(),
    source := binary() | nil,
    before := binary() | nil,
    file := binary() | nil,
    base := binary() | nil,
    base_end := non_neg_integer(),
    flushable := boolean(),
    clean := boolean(),
    undoable := boolean(),
    status := status(),
    earlier_run := boolean(),
    written_to := {Journal :: binary(), Id :: non_neg_integer()} | none,
    _ => _
}.

-define(ENTRIES, beamtalk_change_entries).
-define(INDEX, beamtalk_change_index).

%% @doc The calling process owns the tables.
-spec create_tables() -> ok.
create_tables() ->
    ?ENTRIES = ets:new(?ENTRIES, [named_table, public, ordered_set]),
    ?INDEX = ets:new(?INDEX, [named_table, public, ordered_set]),
    beamtalk_originals:create_table().

%% @doc When the workspace has a new package folder, reads that package's journal and goes on in it.
-spec follow_root() -> ok.
follow_root() ->
    Root = beamtalk_workspace:root(),
    case setting(root, none) of
        Root ->
            ok;
        _ ->
            set(root, Root),
            ets:match_delete(?ENTRIES, {'_', #{earlier_run => true}}),
            open_journal(beamtalk_workspace:package_root())
    end.

open_journal(none) ->
    set(journal, none);
open_journal(Root) ->
    Unknown = #{before => nil, base_end => 0, undoable => false, earlier_run => true},
    lists:foreach(fun(Entry) -> store(maps:merge(Unknown, Entry#{seq => next_seq()})) end, beamtalk_journal:read(Root)),
    set(journal, beamtalk_journal:new(Root)).

%% @doc Adds a change that has just been made. It is in the journal when this returns.
-spec append(#{kind := atom(), class := atom(), author := human | agent, _ => _}) -> entry().
append(Change) ->
    Entry = written(Change#{seq => next_seq()}),
    store(Entry),
    ets:insert(?INDEX, [{Key, map_get(seq, Entry)} || Key <- index_keys(Entry)]),
    Entry.

written(Change) ->
    Defaults = #{
        side => nil, selector => nil, intent => durable, source => nil, before => nil, file => nil, base => nil,
        base_end => 0, flushable => false, clean => false, undoable => true, status => pending, earlier_run => false
    },
    Made = maps:merge(Defaults, Change#{time => os:system_time(second)}),
    Made#{written_to => beamtalk_journal:write(setting(journal, none), Made)}.

%% @doc A class that was typed in is no entry of this run's log. It goes to the journal alone, for recovery.
-spec note_definition(atom(), Source :: binary()) -> ok.
note_definition(Class, Source) ->
    #{written_to := Place} = written(#{kind => definition, class => Class, source => Source, author => human}),
    true = ets:insert(?INDEX, {{definition, Class}, Place}),
    ok.

-spec forget_definition(atom(), status()) -> ok.
forget_definition(Class, Status) ->
    beamtalk_journal:settle([Place || {_, {_, _} = Place} <- ets:take(?INDEX, {definition, Class})], Status).

-spec has_definition(atom()) -> boolean().
has_definition(Class) -> ets:member(?INDEX, {definition, Class}).

index_keys(#{earlier_run := true}) ->
    [];
index_keys(#{kind := 'new-class', class := Class, seq := Seq, file := File}) ->
    [{pending, Class, Seq}, {unwritten, File}];
index_keys(#{class := Class, seq := Seq}) ->
    [{pending, Class, Seq}].

next_seq() -> ets:update_counter(?INDEX, next_seq, 1, {next_seq, 0}) - 1.

store(#{seq := Seq} = Entry) -> ets:insert(?ENTRIES, {Seq, Entry}).

%% @doc Ends the wait of pending entries.
-spec settle([entry()], status()) -> ok.
settle(Entries, Status) ->
    beamtalk_journal:settle([Place || #{written_to := {_, _} = Place} <- Entries], Status),
    Settle = fun(Entry) ->
        store(Entry#{status := Status}),
        [ets:delete(?INDEX, Key) || Key <- index_keys(Entry)]
    end,
    lists:foreach(Settle, Entries).

%% @doc An undone patch is not flushed, even if the version that took its place is not one to flush either.
-spec mark_undone(entry()) -> ok.
mark_undone(#{seq := Seq}) ->
    Undone = [Entry#{undoable := false} || {_, Entry} <- ets:lookup(?ENTRIES, Seq)],
    lists:foreach(fun store/1, Undone),
    settle([Entry || #{status := pending, side := Side} = Entry <- Undone, Side =/= nil], discarded).

-spec clear() -> ok.
clear() ->
    settle(entries(), cleared),
    _ = [forget_definition(Class, cleared) || [Class] <- ets:match(?INDEX, {{definition, '$1'}, '_'})],
    true = ets:delete_all_objects(?ENTRIES),
    ok.

%% @doc Every entry, oldest first.
-spec entries() -> [entry()].
entries() -> ets:select(?ENTRIES, [{{'_', '$1'}, [], ['$1']}]).

%% @doc This run's entries that are neither flushed nor replaced, oldest first.
-spec pending() -> [entry()].
pending() -> pending('_').

%% @doc The same for one class.
-spec pending(atom()) -> [entry()].
pending(Class) ->
    Seqs = ets:select(?INDEX, [{{{pending, Class, '_'}, '$1'}, [], ['$1']}]),
    [ets:lookup_element(?ENTRIES, Seq, 2) || Seq <- lists:sort(Seqs)].

-spec find_last(fun((entry()) -> boolean())) -> entry() | none.
find_last(Test) -> find_back(Test, ets:last(?ENTRIES)).

find_back(_Test, '$end_of_table') ->
    none;
find_back(Test, Seq) ->
    Entry = ets:lookup_element(?ENTRIES, Seq, 2),
    case Test(Entry) of
        true -> Entry;
        false -> find_back(Test, ets:prev(?ENTRIES, Seq))
    end.

%% @doc The source of the new class that a flush will write to this file.
-spec unwritten(binary()) -> {ok, binary()} | none.
unwritten(File) ->
    case ets:lookup(?INDEX, {unwritten, File}) of
        [{_, Seq}] -> {ok, map_get(source, ets:lookup_element(?ENTRIES, Seq, 2))};
        [] -> none
    end.

-spec describe(entry() | beamtalk_method_id:id()) -> binary().
describe(#{kind := Kind, class := Class, side := nil}) ->
    <<(atom_to_binary(Class))/binary, " (", (atom_to_binary(Kind))/binary, ")">>;
describe(#{kind := 'remove-method'} = Entry) ->
    <<(describe(beamtalk_method_id:from(Entry)))/binary, " (remove-method)">>;
describe(#{} = Entry) ->
    describe(beamtalk_method_id:from(Entry));
describe({Class, Side, Selector}) ->
    <<(atom_to_binary(beamtalk_class:key(Class, Side)))/binary, ">>", (atom_to_binary(Selector))/binary>>.

-spec setting(atom(), term()) -> term().
setting(Name, Default) ->
    case ets:lookup(?INDEX, Name) of
        [{_, Value}] -> Value;
        [] -> Default
    end.

-spec set(atom(), term()) -> ok.
set(Name, Value) ->
    true = ets:insert(?INDEX, {Name, Value}),
    ok.
