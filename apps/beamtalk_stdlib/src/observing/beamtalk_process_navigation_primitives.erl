%% @doc The primitives of ProcessNavigation.
-module(beamtalk_process_navigation_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class default'/1, 'class system'/1, 'class from:'/2]).

-spec 'class default'(beamtalk_class:object()) -> map().
'class default'(_Class) -> navigation(beamtalk_process_navigation:default()).

-spec 'class system'(beamtalk_class:object()) -> map().
'class system'(_Class) -> navigation(beamtalk_process_navigation:system()).

-spec 'class from:'(beamtalk_class:object(), term()) -> beamtalk_result:result().
'class from:'(_Class, Root) ->
    case beamtalk_process_navigation:from(Root) of
        {ok, Nodes} -> beamtalk_result:ok(navigation(Nodes));
        {error, Error} -> beamtalk_result:failure(Error)
    end.

navigation(Nodes) -> #{?TAG => 'stdlib@ProcessNavigation', nodes => Nodes}.
