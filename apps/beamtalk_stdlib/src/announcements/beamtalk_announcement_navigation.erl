%% @doc The class AnnouncementNavigation, which holds an announcer and nothing else.
-module(beamtalk_announcement_navigation).

-export([viewOf/1, announcer/1]).

-type view() :: #{'$beamtalk_class' := 'AnnouncementNavigation', announcer := map()}.

-spec viewOf(term()) -> view().
viewOf(Announcer) ->
    beamtalk_argument:check({instance, 'Announcer'}, Announcer, {'AnnouncementNavigation', 'of:'}),
    #{'$beamtalk_class' => 'AnnouncementNavigation', announcer => Announcer}.

-spec announcer(view()) -> map().
announcer(#{announcer := Announcer}) -> Announcer.
