%% @doc Offers the changes that an earlier run logged and did not flush, and applies them again.
-module(beamtalk_recovery).

-export([pending/0, replay/0, discard/0]).

-spec pending() -> [binary()].
pending() -> lists:map(fun beamtalk_change_log:describe/1, unflushed()).

%% @doc A change that cannot be applied stays on offer.
-spec replay() -> #{applied := [binary()], failed := [{binary(), beamtalk_exception:exception()}]}.
replay() ->
    Outcomes = [{beamtalk_change_log:describe(Entry), attempt(Entry)} || Entry <- classes_first(unflushed())],
    #{
        applied => [Change || {Change, ok} <- Outcomes],
        failed => [{Change, Exception} || {Change, {error, Exception}} <- Outcomes]
    }.

%% A class may have been typed again after its subclass was.
classes_first(Entries) ->
    Defines = fun(#{kind := Kind}) -> Kind =:= definition orelse Kind =:= 'new-class' end,
    {Classes, Others} = lists:partition(Defines, Entries),
    Outlines = [
        Outline#{entry => Entry}
     || #{source := Source} = Entry <- Classes, {ok, Outline} <- [beamtalk_compiler:outline(Source, #{})]
    ],
    Sorted = [Entry || #{entry := Entry} <- beamtalk_install:superclasses_first(Outlines)],
    Sorted ++ (Classes -- Sorted) ++ Others.

-spec discard() -> ok.
discard() -> settle(unflushed(), discarded).

%% Entries with nothing left to recover are settled here, so that their run's file can go in the end.
unflushed() ->
    beamtalk_change_queue:run(fun() ->
        {Wanted, Spent, _} = lists:foldr(fun sort/2, {[], [], #{}}, beamtalk_change_log:entries()),
        beamtalk_change_log:settle(Spent, replaced),
        Wanted
    end).

%% Newest first. A durable change supersedes every earlier one to its method, and an ephemeral one only its like.
sort(#{intent := Intent} = Entry, {Wanted, Spent, Later}) ->
    Key = beamtalk_method_id:from(Entry),
    Seen = Later#{{Key, Intent} => true},
    IsSuperseded = is_map_key({Key, durable}, Later) orelse is_map_key({Key, Intent}, Later),
    case Entry of
        #{earlier_run := true, status := pending} ->
            case not IsSuperseded andalso is_missing(Entry) of
                true -> {[Entry | Wanted], Spent, Seen};
                false -> {Wanted, [Entry | Spent], Seen}
            end;
        #{} ->
            {Wanted, Spent, Seen}
    end.

%% A crash can come between writing a file and recording that it was written.
is_missing(#{clean := true}) ->
    false;
is_missing(#{kind := definition, class := Class}) ->
    not beamtalk_change_log:has_definition(Class);
is_missing(#{kind := 'new-class', class := Class, file := File}) ->
    case beamtalk_saved:file(File) of
        #{outline := #{classes := [#{name := Class}]}} -> false;
        _ -> true
    end;
is_missing(#{kind := 'remove-class', class := Class, file := File, flushable := IsFlushable}) ->
    beamtalk_class:exists(Class) orelse IsFlushable andalso filelib:is_file(File);
is_missing(#{file := Path, source := Source} = Entry) ->
    Key = beamtalk_method_id:from(Entry),
    Saved =
        case beamtalk_saved:file(Path) of
            #{outline := #{}} = File -> element(1, beamtalk_saved:method(File, Key));
            _ -> beamtalk_held_method:current_source(Key)
        end,
    not beamtalk_method_text:is_same(Saved, Source).

attempt(Entry) ->
    try
        apply_again(Entry),
        settle([Entry], replayed)
    catch
        error:#{error := _} = Exception -> {error, Exception}
    end.

apply_again(#{kind := definition, source := Source}) ->
    beamtalk_input:define(Source);
apply_again(#{kind := 'new-class', source := Source, file := File}) ->
    _ = beamtalk_class_change:add(Source, File, #{}),
    ok;
apply_again(#{class := Class, file := File} = Entry) ->
    _ = File =/= nil andalso not beamtalk_class:exists(Class) andalso beamtalk_source_loader:load_file(File, File),
    change_again(Entry).

%% The change keeps its base, so a flush still finds an edit that was made to the file in between.
change_again(#{kind := 'remove-class', class := Class, base := Base}) ->
    beamtalk_class_change:remove(Class, #{base => Base});
change_again(#{source := Source} = Entry) ->
    beamtalk_patch:restore(beamtalk_method_id:from(Entry), Source, maps:with([intent, base], Entry)).

settle(Entries, Status) -> beamtalk_change_queue:run(fun() -> beamtalk_change_log:settle(Entries, Status) end).
