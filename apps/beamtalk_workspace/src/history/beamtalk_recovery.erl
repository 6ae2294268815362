%% @doc Offers the changes that an earlier run logged and did not flush, and applies them again in one transaction.
-module(beamtalk_recovery).

-export([pending/0, replay/0, replay/1, discard/0]).

-type entry() :: beamtalk_change_log:entry().
-type report() :: #{applied := [binary()], failed := [{binary(), beamtalk_exception:exception()}]}.

-spec pending() -> [binary()].
pending() -> beamtalk_change_queue:run(fun() -> describe(unflushed()) end).

%% @doc Answers what it has discarded.
-spec discard() -> [binary()].
discard() ->
    beamtalk_change_queue:run(fun() ->
        Entries = unflushed(),
        beamtalk_change_log:settle(Entries, discarded),
        describe(Entries)
    end).

describe(Entries) -> lists:map(fun beamtalk_change_log:describe/1, Entries).

%% @doc A change that cannot be applied stays on offer.
-spec replay() -> report().
replay() -> replay(fun(_Entry) -> ok end).

%% @doc So does one for which `Check' raises, when its turn has come.
-spec replay(Check :: fun((entry()) -> term())) -> report().
replay(Check) ->
    Removals = [Entry || #{kind := 'remove-class'} = Entry <- beamtalk_change_queue:run(fun unflushed/0)],
    beamtalk_replay:stop_actors([
        Class
     || #{class := Class, file := File} <- Removals, beamtalk_replay:removes(Class, File)
    ]),
    beamtalk_change_queue:run(fun() ->
        {Applied, Failed} = apply_all(in_order(unflushed()), Check, []),
        #{
            applied => describe(Applied),
            failed => [{beamtalk_change_log:describe(Entry), Exception} || {Entry, Exception} <- Failed]
        }
    end).

%% One change may have to wait for a later one, as a removal does for a subclass to be given another superclass.
apply_all(Entries, Check, Earlier) ->
    {Outcomes, _} = lists:mapfoldl(fun(Entry, Blocked) -> attempt(Entry, Check, Blocked) end, #{}, Entries),
    Failed = [{Entry, Exception} || {Entry, {error, Exception}} <- Outcomes],
    case [Entry || {Entry, ok} <- Outcomes] of
        [] -> {Earlier, Failed};
        Applied -> apply_all([Entry || {Entry, _} <- Failed], Check, Earlier ++ Applied)
    end.

%% A change that came after one that fails stays on offer with it, since that one would later take its place.
attempt(#{class := Class} = Entry, Check, Blocked) ->
    Subject = beamtalk_change_log:subject(Entry),
    case Blocked of
        #{Class := Error} -> {{Entry, Error}, Blocked};
        #{Subject := Error} -> {{Entry, Error}, Blocked};
        #{} ->
            try
                _ = Check(Entry),
                beamtalk_replay:again(Entry, #{})
            of
                ok -> {{Entry, beamtalk_change_log:settle([Entry], replayed)}, Blocked}
            catch
                error:#{error := _} = Exception ->
                    Error = {error, Exception},
                    {{Entry, Error}, Blocked#{case defines(Entry) of true -> Class; false -> Subject end => Error}}
            end
    end.

%% A class is removed before it is made elsewhere, and may have been typed again after its subclass was.
in_order(Entries) ->
    {Removals, Rest} = lists:partition(fun(#{kind := Kind}) -> Kind =:= 'remove-class' end, Entries),
    {Classes, Methods} = lists:partition(fun defines/1, Rest),
    Outlines = [Outline#{entry => Entry} || Entry <- Classes, {ok, Outline} <- [outline(Entry)]],
    Sorted = [Entry || #{entry := Entry} <- beamtalk_driver:superclasses_first(Outlines)],
    Removals ++ Sorted ++ (Classes -- Sorted) ++ Methods.

outline(#{kind := 'built-class', source := Description}) ->
    try
        {ok, #{classes => [beamtalk_built_description:read(Description)]}}
    catch
        error:#{error := Damaged} -> {error, Damaged}
    end;
outline(#{source := Source}) ->
    beamtalk_compiler:outline(Source, #{}).

defines(#{kind := Kind}) -> beamtalk_change_log:is_definition(Kind) orelse Kind =:= 'new-class'.

%%% What there is to recover

%% Entries with nothing left to recover are settled here, so that their run's file can go in the end.
-spec unflushed() -> [entry()].
unflushed() ->
    Entries = beamtalk_change_log:entries(),
    {Standing, _} = lists:foldr(fun keep_if_last/2, {[], #{}}, Entries),
    {Wanted, _} = lists:foldl(fun keep_if_missing/2, {#{}, #{}}, lists:filter(fun is_left_over/1, Standing)),
    IsWanted = fun(#{seq := Seq}) -> is_map_key(Seq, Wanted) end,
    {Kept, Spent} = lists:partition(IsWanted, lists:filter(fun is_left_over/1, Entries)),
    beamtalk_change_log:settle(Spent, replaced),
    Kept.

%% A release lacks what was flushed to a checkout, until it is built again.
is_left_over(#{earlier_run := IsEarlier, status := Status}) ->
    IsEarlier andalso (Status =:= pending orelse Status =:= flushed andalso beamtalk_workspace:is_release()).

%% Newest first. A durable change supersedes every earlier one to its subject, and an ephemeral one only its like. A
%% removal that stands supersedes all that was done to its class.
keep_if_last(#{intent := Intent, class := Class, kind := Kind, status := Status} = Entry, {Kept, Later}) ->
    Subject = beamtalk_change_log:subject(Entry),
    Rivals = [{Subject, durable}, {Subject, Intent} | [{removed, Class} || Kind =/= 'remove-class']],
    IsLast = not lists:any(fun(Rival) -> is_map_key(Rival, Later) end, Rivals),
    Marks =
        [{Subject, Intent} || Status =/= discarded] ++
            [{removed, Class} || Kind =:= 'remove-class', Status =/= replaced],
    {[Entry || IsLast] ++ Kept, maps:merge(Later, maps:from_keys(Marks, true))}.

%% Oldest first. What memory and disk hold now says nothing of a class or a method that an earlier entry will change.
keep_if_missing(#{class := Class, seq := Seq} = Entry, {Wanted, Changing}) ->
    Subject = beamtalk_change_log:subject(Entry),
    IsAffected =
        map_get(side, Entry) =/= nil andalso (is_map_key(Class, Changing) orelse is_map_key(Subject, Changing)),
    case {IsAffected orelse is_missing(Entry), defines(Entry)} of
        {false, _} -> {Wanted, Changing};
        {true, true} -> {Wanted#{Seq => true}, Changing#{Class => true}};
        {true, false} -> {Wanted#{Seq => true}, Changing#{Subject => true}}
    end.

%% A crash can come between writing a file and recording that it was written.
is_missing(#{clean := true}) ->
    false;
is_missing(#{flushable := true, side := Side, source := Same, base := Same}) when Side =/= nil ->
    false;
is_missing(#{kind := definition, class := Class}) ->
    beamtalk_change_log:definition(Class) =:= nil;
is_missing(#{kind := 'built-class', class := Class}) ->
    %% The program may have built it again.
    not beamtalk_class:exists(Class) orelse beamtalk_saved:path(Class) =/= nil;
is_missing(#{kind := 'new-class', class := Class, file := File}) ->
    case beamtalk_saved:file(File) of
        #{outline := #{classes := [#{name := Class}]}} -> false;
        _ -> not (beamtalk_workspace:is_release() andalso beamtalk_saved:path(Class) =/= nil)
    end;
is_missing(#{kind := 'remove-class', class := Class, file := File, flushable := IsFlushable}) ->
    beamtalk_replay:removes(Class, File) orelse IsFlushable andalso filelib:is_file(File);
is_missing(#{class := Class, file := Path, source := Source} = Entry) ->
    Id = beamtalk_method_id:from(Entry),
    case {beamtalk_saved:file(Path), beamtalk_class:exists(Class)} of
        {#{outline := #{}} = File, _} when Source =/= nil; map_get(flushable, Entry) ->
            not beamtalk_method_text:is_same(element(1, beamtalk_saved:method(File, Id)), Source);
        {_, true} ->
            not beamtalk_method_text:is_same(beamtalk_held_method:current_source(Id), Source);
        {_, false} ->
            true
    end.
