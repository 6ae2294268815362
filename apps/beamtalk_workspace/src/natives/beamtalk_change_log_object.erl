%% @doc The native methods of ChangeLog. They act on the workspace's log, whatever snapshot they are sent to.
-module(beamtalk_change_log_object).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([revert/2, clear/1, flushKinds/2, flushKinds/3]).

-type log() :: #{?TAG := 'ChangeLog', _ => _}.

-define(KINDS, [instance, class, 'remove-method', 'new-class', 'remove-class']).
-define(AUTHORS, [human, agent]).

-spec revert(log(), term()) -> beamtalk_class:object() | nil.
revert(_, Entry) ->
    beamtalk_argument:check({instance, 'ChangeEntry'}, Entry, {'ChangeLog', 'revert:'}),
    #{className := Written, side := Side, selector := Selector, kind := Kind} = Entry,
    Class = beamtalk_namespace:find(Written),
    %% An entry that a program has made may tell its side by its kind alone.
    case {Side, Selector, Kind} of
        {_, nil, _} -> beamtalk_history:revert({Class, nil, nil});
        {nil, _, class} -> beamtalk_history:revert({Class, class, Selector});
        {nil, _, _} -> beamtalk_history:revert({Class, instance, Selector});
        _ -> beamtalk_history:revert({Class, Side, Selector})
    end.

-spec clear(log()) -> log().
clear(Self) ->
    beamtalk_change_queue:run(fun beamtalk_change_log:clear/0),
    Self.

-spec flushKinds(log(), term()) -> map().
flushKinds(Self, Kinds) -> flushKinds(Self, Kinds, false).

-spec flushKinds(log(), term(), term()) -> map().
flushKinds(_, Collection, Confirmed) ->
    beamtalk_argument:check(boolean, Confirmed, {'ChangeLog', 'flushKinds:confirmDestructive:'}),
    Words = elements(Collection),
    {Authors, Kinds} = lists:partition(fun(Word) -> lists:member(Word, ?AUTHORS) end, Words),
    Words =/= [] andalso lists:usort(Kinds) -- ?KINDS =:= [] orelse
        reject(beamtalk_print:elements("Expected one or more of ", ?KINDS ++ ?AUTHORS, "")),
    Filter = maps:filter(fun(_, Values) -> Values =/= [] end, #{kind => Kinds, author => Authors}),
    beamtalk_flush:flush(Filter, Confirmed).

elements(Collection) ->
    is_list(Collection) orelse beamtalk_argument:is({instance, 'Set'}, Collection) orelse
        beamtalk_argument:refuse("a List or a Set of Symbols", Collection, {'ChangeLog', 'flushKinds:'}),
    beamtalk_dispatch:send(Collection, asList, []).

-spec reject(unicode:chardata()) -> no_return().
reject(Hint) -> beamtalk_argument:reject({'ChangeLog', 'flushKinds:'}, Hint).
