%% @doc The class AnnouncementNavigation, which holds an announcer and nothing else.
-module(beamtalk_announcement_navigation).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([viewOf/1, announcer/1]).

-type view() :: #{?TAG := 'AnnouncementNavigation', announcer := map()}.

-spec viewOf(term()) -> view().
viewOf(Announcer) ->
    beamtalk_argument:check({instance, 'Announcer'}, Announcer, {'AnnouncementNavigation', 'of:'}),
    #{?TAG => 'AnnouncementNavigation', announcer => Announcer}.

-spec announcer(view()) -> map().
announcer(#{announcer := Announcer}) -> Announcer.
