%% @doc A List while a loop appends to it: what it was, and the new elements in reverse. No program sees this term.
-module(beamtalk_growing_list).

-export([grow/3, settle/1]).

-define(GROWING(Start, Added), {'$beamtalk_growing', Start, Added}).

-type growing() :: ?GROWING(list(), list()).

%% @doc `false' if the message has to be sent: to something else than a List, or to a method that has been patched.
-spec grow(growing() | term(), 'add:' | '++', term()) -> growing() | false.
grow(?GROWING(Start, Added), 'add:', Element) ->
    is_unchanged('add:') andalso is_unchanged('++') andalso ?GROWING(Start, [Element | Added]);
grow(?GROWING(Start, Added), '++', Elements) when length(Elements) >= 0 ->
    is_unchanged('++') andalso ?GROWING(Start, lists:reverse(Elements, Added));
grow(List, Selector, More) when length(List) >= 0 ->
    grow(?GROWING(List, []), Selector, More);
grow(_Other, _Selector, _More) ->
    false.

-spec settle(growing() | term()) -> term().
settle(?GROWING(Start, Added)) -> Start ++ lists:reverse(Added);
settle(Other) -> Other.

is_unchanged(Selector) -> beamtalk_unchanged:is_unchanged({'List', Selector}).
