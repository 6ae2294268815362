%% @doc The change log in memory: this run's entries and those read back from the journal. Used by the change queue.
-module(beamtalk_change_log).

-export([create_tables/0, follow_root/0]).
-export([is_definition/1, definition/1, forget_definition/2]).
-export([draft/1, append/1, settle/2, mark_undone/1, clear/0]).
-export([entries/0, pending/0, pending/1, find_last/1, unwritten/1, subject/1, describe/1]).
-export([setting/2, set/2, unset/1]).
-export_type([entry/0, status/0]).

%% Why an entry is no longer waiting to be flushed, if it is not.
-type status() :: pending | flushed | replaced | replayed | discarded | cleared.

%% `source' is the text of the method or the new class, `before' that of the method it took the place of in memory.
%% `base' is what this run knew to be on disk: the method's text, which ended at byte `base_end', or the digest of a
%% removed class's file. Each is nil where there is none.
%% A `clean' change took memory back to what is saved.
-type entry() :: #{
    seq := non_neg_integer(),
    kind := instance | class | 'remove-method' | 'new-class' | 'remove-class' | definition | 'built-class',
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
%% So many of the latest entries are all kept.
-define(RECENT, 10000).

%% @doc The calling process owns the tables.
-spec create_tables() -> ok.
create_tables() ->
    ?ENTRIES = ets:new(?ENTRIES, [named_table, public, ordered_set, compressed]),
    ?INDEX = ets:new(?INDEX, [named_table, public, ordered_set]),
    beamtalk_journal:create_table().

%% @doc When the workspace has a new package folder, reads that package's journal and goes on in it.
-spec follow_root() -> ok.
follow_root() ->
    Root = beamtalk_workspace:root(),
    case setting(root, unknown) of
        Root ->
            ok;
        _ ->
            set(root, Root),
            ets:match_delete(?ENTRIES, {'_', #{earlier_run => true}}),
            open_journal(beamtalk_workspace:log_root())
    end.

open_journal(none) ->
    set(journal, none);
open_journal(Root) ->
    Unknown = #{before => nil, base_end => 0, undoable => false, earlier_run => true},
    Entries = beamtalk_journal:read(Root),
    lists:foreach(fun(Entry) -> store(maps:merge(Unknown, Entry#{seq => next_seq()})) end, Entries),
    set(journal, beamtalk_journal:new(Root)).

%% @doc The entry for a change that is about to be made.
-spec draft(#{kind := atom(), class := atom(), author := human | agent, _ => _}) -> entry().
draft(#{kind := Kind} = Change) ->
    Defaults = #{
        side => nil, selector => nil, intent => durable, source => nil, before => nil, file => nil, base => nil,
        base_end => 0, flushable => false, clean => false, undoable => true, status => pending, earlier_run => false
    },
    Seq = case is_definition(Kind) of true -> 0; false -> next_seq() end,
    Place = beamtalk_journal:place(setting(journal, none)),
    maps:merge(Defaults, Change#{seq => Seq, time => os:system_time(second), written_to => Place}).

%% @doc Adds a change that has just been made. It is in the journal when this returns. Adding it again does no harm.
%% A class that was typed in or built is no entry of this run's log. It goes to the journal alone, for recovery.
-spec append(entry()) -> ok.
append(#{kind := Kind, class := Class} = Draft) when Kind =:= definition; Kind =:= 'built-class' ->
    true = ets:insert(?INDEX, {{definition, Class}, write(Draft), Draft}),
    ok;
append(#{undoes := Undone} = Draft) ->
    append(maps:remove(undoes, Draft)),
    mark_undone(Undone);
append(#{seq := Seq} = Draft) ->
    store(Draft#{written_to := write(Draft)}),
    true = ets:insert(?INDEX, [{Key, Seq} || Key <- index_keys(Draft)]),
    lists:foreach(fun retire/1, lookup(Seq - ?RECENT)).

lookup(Seq) -> [Entry || {_, Entry} <- ets:lookup(?ENTRIES, Seq)].

%% Of the older entries, only those stay that a flush may need: for each method, the last that is waiting.
retire(#{earlier_run := true}) ->
    ok;
retire(#{status := pending, side := nil}) ->
    ok;
retire(#{status := pending, seq := Seq, intent := Intent} = Entry) ->
    Key = {retired, subject(Entry), Intent},
    _ = [
        drop(Older)
     || #{seq := Other} = Older <- lookup(setting(Key, none)), Other =/= Seq, is_redundant(Older, Entry)
    ],
    set(Key, Seq);
retire(Settled) ->
    drop(Settled).

is_redundant(#{status := Status} = Older, Newer) ->
    Destination = [file, base, flushable, clean],
    Status =/= pending orelse maps:with(Destination, Older) =:= maps:with(Destination, Newer).

drop(#{seq := Seq} = Entry) ->
    settle([Entry || map_get(status, Entry) =:= pending], replaced),
    true = ets:delete(?ENTRIES, Seq),
    ok.

%% A disk that refuses the entry costs a warning, and not the change.
write(#{written_to := none}) ->
    none;
write(#{written_to := {File, _} = Place} = Entry) ->
    case beamtalk_journal:write(setting(journal, none), Entry) of
        ok ->
            Place;
        {error, Reason} ->
            Why = file:format_error(Reason),
            beamtalk_warnings:warn([describe(Entry), " is in memory only: cannot write ", File, ": ", Why]),
            none
    end.

%% @doc Whether entries of this kind define a class that has no file.
-spec is_definition(atom()) -> boolean().
is_definition(Kind) -> Kind =:= definition orelse Kind =:= 'built-class'.

%% @doc The entry that defines such a class in this run.
-spec definition(atom()) -> entry() | nil.
definition(Class) ->
    case ets:lookup(?INDEX, {definition, Class}) of
        [{_, _Place, Entry}] -> Entry;
        [] -> nil
    end.

-spec forget_definition(atom(), status()) -> ok.
forget_definition(Class, Status) ->
    beamtalk_journal:settle([Place || {_, {_, _} = Place, _} <- ets:lookup(?INDEX, {definition, Class})], Status),
    unset({definition, Class}).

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
    Settle = fun(#{seq := Seq} = Entry) ->
        store(Entry#{status := Status}),
        [ets:delete_object(?INDEX, {Key, Seq}) || Key <- index_keys(Entry)]
    end,
    lists:foreach(Settle, Entries).

%% @doc An undone patch is not flushed, even if the version that took its place is not one to flush either.
-spec mark_undone(entry()) -> ok.
mark_undone(#{seq := Seq}) ->
    Undone = [Entry#{undoable := false} || Entry <- lookup(Seq)],
    lists:foreach(fun store/1, Undone),
    settle([Entry || #{status := pending, side := Side} = Entry <- Undone, Side =/= nil], discarded).

-spec clear() -> ok.
clear() ->
    settle(entries(), cleared),
    beamtalk_journal:settle([Place || [{_, _} = Place] <- ets:match(?INDEX, {{definition, '_'}, '$1', '_'})], cleared),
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
-spec unwritten(binary() | nil) -> {ok, binary()} | none.
unwritten(File) ->
    case ets:lookup(?INDEX, {unwritten, File}) of
        [{_, Seq}] -> {ok, map_get(source, ets:lookup_element(?ENTRIES, Seq, 2))};
        [] -> none
    end.

%% @doc What an entry is about: a method, or a class in one file. A later entry with the same subject shadows it.
-spec subject(entry()) -> beamtalk_method_id:id() | {Class :: atom(), File :: binary() | nil}.
subject(#{side := nil, class := Class, file := File}) -> {Class, File};
subject(Entry) -> beamtalk_method_id:from(Entry).

-spec describe(entry()) -> binary().
describe(#{kind := Kind, class := Class, side := nil}) ->
    <<(beamtalk_class_name:text(Class))/binary, " (", (atom_to_binary(Kind))/binary, ")">>;
describe(#{kind := Kind} = Entry) ->
    Method = beamtalk_method_id:describe(beamtalk_method_id:from(Entry)),
    iolist_to_binary([Method | [" (remove-method)" || Kind =:= 'remove-method']]).

-spec setting(term(), term()) -> term().
setting(Name, Default) ->
    case ets:lookup(?INDEX, Name) of
        [{_, Value}] -> Value;
        [] -> Default
    end.

-spec set(term(), term()) -> ok.
set(Name, Value) ->
    true = ets:insert(?INDEX, {Name, Value}),
    ok.

-spec unset(term()) -> ok.
unset(Name) ->
    true = ets:delete(?INDEX, Name),
    ok.
