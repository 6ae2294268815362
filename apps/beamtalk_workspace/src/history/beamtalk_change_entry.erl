%% @doc Log entries as a program sees them: ChangeEntry values that say how memory and disk compare right now.
-module(beamtalk_change_entry).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([snapshot/0, compare/1]).

%% @doc A ChangeLog.
-spec snapshot() -> map().
snapshot() ->
    beamtalk_change_queue:run(fun() ->
        All = beamtalk_change_log:entries(),
        Entries = [Entry || #{kind := Kind} = Entry <- All, not beamtalk_change_log:is_definition(Kind)],
        {Values, _} = lists:mapfoldr(fun value/2, {#{}, #{}}, Entries),
        #{?TAG => 'ChangeLog', entries => Values}
    end).

%% Entries are visited newest first, with the keys of the active ones seen and the comparisons already made.
value(#{status := Status, earlier_run := IsEarlier, file := File, kind := Kind} = Entry, {Later, Compared}) ->
    Key = beamtalk_change_log:subject(Entry),
    IsActive = not IsEarlier andalso Status =/= flushed,
    Comparison =
        case Compared of
            #{{Key, File} := Known} when Kind =/= 'new-class', Kind =/= 'remove-class' -> Known;
            #{} -> compare(Entry)
        end,
    Value = (maps:with([seq, selector, kind, side, intent, flushable], Entry))#{
        ?TAG => 'ChangeEntry',
        className => beamtalk_namespace:spelling(map_get(class, Entry)),
        authorKind => map_get(author, Entry),
        sourceFile => File,
        active => IsActive,
        shadowed => is_map_key(Key, Later),
        priorEpoch => IsEarlier,
        orphan => IsEarlier andalso not beamtalk_method_text:is_same(map_get(base, Entry), map_get(disk, Comparison)),
        clean => Status =:= replaced orelse map_get(clean, Comparison),
        diff => diff(Status, Comparison)
    },
    {Value, {maps:merge(Later, maps:from_keys([Key || IsActive], true)), Compared#{{Key, File} => Comparison}}}.

diff(replaced, _Comparison) -> nil;
diff(_Status, #{diff := Diff}) -> Diff.

%% @doc Memory against disk for what an entry is about. `disk' is what the entry's `base' would be if it were made now.
-spec compare(beamtalk_change_log:entry()) -> #{clean := boolean(), diff := binary() | nil, disk := binary() | nil}.
compare(#{side := nil, kind := Kind, class := Class, file := Path, source := Source}) ->
    Text =
        case Path =/= nil andalso file:read_file(Path) of
            {ok, Read} -> Read;
            _ -> nil
        end,
    Comparison =
        case {Kind, beamtalk_class:exists(Class) andalso beamtalk_saved:path(Class) =:= Path} of
            {'new-class', true} -> comparison(Text =:= Source, Text, Source);
            {'remove-class', true} -> comparison(true, nil, nil);
            {_, false} -> comparison(Path =/= nil andalso Text =:= nil, Text, nil)
        end,
    case Text of
        nil -> Comparison#{disk => nil};
        _ -> Comparison#{disk => beamtalk_saved:digest(Text)}
    end;
compare(#{file := Path} = Entry) ->
    Key = beamtalk_method_id:from(Entry),
    File = beamtalk_saved:file(Path),
    {Saved, Live} = {beamtalk_saved:baseline(File, Key), beamtalk_held_method:current_source(Key)},
    Comparison = comparison(beamtalk_method_text:is_same(Saved, Live), Saved, Live),
    case File of
        none -> Comparison#{diff := nil, disk => nil};
        _ -> Comparison#{disk => element(1, beamtalk_saved:method(File, Key))}
    end.

comparison(IsClean, Saved, Live) when IsClean; Saved =:= Live -> #{clean => IsClean, diff => nil};
comparison(false, Saved, Live) -> #{clean => false, diff => beamtalk_method_text:diff(Saved, Live)}.
