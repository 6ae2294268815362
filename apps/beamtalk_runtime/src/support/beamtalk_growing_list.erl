%% @doc A List while a loop appends to it: what it was, and the new elements in reverse. No program sees this term.
-module(beamtalk_growing_list).

-export([grow/3, settle/1, work_out/1]).

-define(GROWING(Start, Added), {'$beamtalk_growing', Start, Added}).

-type growing() :: ?GROWING(list(), list()).

%% @doc `false' if the message has to be sent: to something else than a List, or to a method that has been patched.
-spec grow(growing() | term(), 'add:' | '++', term()) -> growing() | false.
grow(?GROWING(Start, Added), 'add:', Element) ->
    is_unchanged({'List', 'add:'}) andalso is_unchanged({'List', '++'}) andalso ?GROWING(Start, [Element | Added]);
grow(?GROWING(Start, Added), '++', Elements) when length(Elements) >= 0 ->
    is_unchanged({'List', '++'}) andalso ?GROWING(Start, lists:reverse(Elements, Added));
grow(List, Selector, More) when length(List) >= 0 ->
    grow(?GROWING(List, []), Selector, More);
grow(_Other, _Selector, _More) ->
    false.

-spec settle(growing() | term()) -> term().
settle(?GROWING(Start, Added)) -> Start ++ lists:reverse(Added);
settle(Other) -> Other.

is_unchanged(Place) -> beamtalk_fact_cache:find(unchanged, Place, fun ?MODULE:work_out/1).

%% @doc Whether a send finds the library's own method, with nothing wrapped around it.
-spec work_out(beamtalk_method_table:place()) -> boolean().
work_out({Key, Selector} = Place) ->
    case beamtalk_method_table:lookup(Key, Selector) of
        {plain, {_Module, _Function, _Hold}} -> beamtalk_method_table:can_hide(Place);
        _ -> false
    end.
