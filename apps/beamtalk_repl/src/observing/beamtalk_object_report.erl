%% @doc What `:inspect' prints: an object's Inspector, opened as deep as fits.
-module(beamtalk_object_report).

-export([tree/1]).

-define(DEEPEST, 4).
-define(MOST_LINES, 100).

%% @doc A class may have an `inspect' of its own. An actor is not asked, since it may be busy or dead.
-spec tree(term()) -> binary().
tree(Object) ->
    Seen =
        case beamtalk_actor:is_actor(Object) orelse not beamtalk_dispatch:responds_to(Object, inspect) of
            true -> beamtalk_inspector:on(Object);
            false -> beamtalk_dispatch:send(Object, inspect, [])
        end,
    case beamtalk_object:is_instance(Seen, 'stdlib@Inspector') of
        true -> deepest(Seen, 2, beamtalk_inspector:printStringExpanded(Seen, 1));
        false -> beamtalk_display:value(Seen)
    end.

deepest(Inspector, Depth, Shallower) ->
    Text = beamtalk_inspector:printStringExpanded(Inspector, Depth),
    case length(binary:matches(Text, <<"\n">>)) < ?MOST_LINES of
        false -> Shallower;
        true when Depth =:= ?DEEPEST -> Text;
        true -> deepest(Inspector, Depth + 1, Text)
    end.
