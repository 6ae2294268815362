%% @doc The name of a method: its class, side and selector. With `nil' for the last two it stands for a whole class.
-module(beamtalk_method_id).

-export([from/1, describe/1]).
-export_type([id/0]).

-type id() :: {Class :: atom(), Side :: beamtalk_class:side() | nil, Selector :: atom()}.

%% @doc Of a manifest's method, or of what a log entry is about.
-spec from(#{class := atom(), side := atom(), selector := atom(), _ => _}) -> id().
from(#{class := Class, side := Side, selector := Selector}) -> {Class, Side, Selector}.

-spec describe(id()) -> binary().
describe({Class, Side, Selector}) -> beamtalk_class_name:method_title(beamtalk_class:key(Class, Side), Selector).
