%% @doc A copy of each class's variables, from which a new process goes on when the class's own has been killed.
%%
%% Copying takes time in proportion to size. So small variables are copied before their message is answered, and large
%% ones after a delay that keeps copying to a small share of the process's time.
-module(beamtalk_class_backup).

-export([create_table/0, exists/1, restore/1, update/3, flush/2, delete/1]).
-export_type([backup/0]).

-record(backup, {
    class :: atom(),
    saved :: beamtalk_state:state(),
    %% Of each variable when it was last copied, in bytes.
    sizes = #{} :: #{term() => non_neg_integer()},
    is_due = false :: boolean()
}).

-opaque backup() :: #backup{}.

-define(SMALL, 32768).
-define(BYTES_PER_MS_OF_DELAY, 8192).

%% A row is `{{Class, {variable, Name}}, Value}', or `{{Class, due}, Names}' while a copy is put off.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set]),
    ok.

-spec exists(Class :: atom()) -> boolean().
exists(Class) -> ets:match(?MODULE, {{Class, '_'}, '_'}, 1) =/= '$end_of_table'.

-spec restore(Class :: atom()) -> {beamtalk_state:state(), backup()}.
restore(Class) ->
    lists:foreach(fun report_loss/1, ets:take(?MODULE, {Class, due})),
    Saved = maps:from_list([{Name, Value} || [Name, Value] <- ets:match(?MODULE, {{Class, {variable, '$1'}}, '$2'})]),
    {Saved, #backup{class = Class, saved = Saved}}.

report_loss({{Class, due}, Names}) ->
    Metadata = #{domain => [beamtalk, runtime], beamtalk_class => Class},
    logger:error("The process of ~ts was killed before its last writes to ~0tp were copied", [Class, Names], Metadata).

%% @doc Notes the variables after a message. If the copy is put off, this process gets `Reminder' when it is due.
-spec update(beamtalk_state:state(), Reminder :: term(), backup()) -> backup().
update(Variables, _Reminder, #backup{saved = Saved, is_due = IsDue} = Backup) when IsDue; Variables =:= Saved ->
    Backup;
update(Variables, Reminder, #backup{class = Class, saved = Saved, sizes = Sizes} = Backup) ->
    Names = changed(Variables, Saved),
    case lists:sum([maps:get(Name, Sizes, 0) || Name <- Names]) of
        Size when Size =< ?SMALL ->
            copy(Names, Variables, Backup);
        Size ->
            true = ets:insert(?MODULE, {{Class, due}, Names}),
            _ = erlang:send_after(Size div ?BYTES_PER_MS_OF_DELAY, self(), Reminder),
            Backup#backup{is_due = true}
    end.

%% @doc Makes the copy that was put off.
-spec flush(beamtalk_state:state(), backup()) -> backup().
flush(Variables, #backup{class = Class, saved = Saved} = Backup) ->
    Copied = copy(changed(Variables, Saved), Variables, Backup),
    true = ets:delete(?MODULE, {Class, due}),
    Copied#backup{is_due = false}.

-spec delete(Class :: atom()) -> ok.
delete(Class) ->
    true = ets:match_delete(?MODULE, {{Class, '_'}, '_'}),
    ok.

%% A variable that was not assigned is the very same term, which compares at once whatever its size.
changed(Variables, Saved) ->
    [Name || Name <- maps:keys(maps:merge(Saved, Variables)), maps:find(Name, Variables) =/= maps:find(Name, Saved)].

copy([], _Variables, Backup) ->
    Backup;
copy(Names, Variables, #backup{class = Class, sizes = Sizes} = Backup) ->
    Written = [{Name, Value} || Name <- Names, #{Name := Value} <- [Variables]],
    true = ets:insert(?MODULE, [{{Class, {variable, Name}}, Value} || {Name, Value} <- Written]),
    _ = [ets:delete(?MODULE, {Class, {variable, Name}}) || Name <- Names, not is_map_key(Name, Variables)],
    Measured = maps:from_list([{Name, erlang:external_size(Value)} || {Name, Value} <- Written]),
    Backup#backup{saved = Variables, sizes = maps:merge(Sizes, Measured)}.
