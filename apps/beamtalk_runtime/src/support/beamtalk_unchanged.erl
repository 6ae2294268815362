%% @doc Whether a send to a built-in class finds the library's own method, with nothing wrapped around it. Only then may
%% compiled code do the method's job itself.
-module(beamtalk_unchanged).

-export([is_unchanged/1, work_out/1]).

-spec is_unchanged(beamtalk_method_table:place()) -> boolean().
is_unchanged(Place) -> beamtalk_fact_cache:find(unchanged, Place, fun ?MODULE:work_out/1).

-spec work_out(beamtalk_method_table:place()) -> boolean().
work_out({Key, Selector} = Place) ->
    case beamtalk_method_table:lookup(Key, Selector) of
        {plain, {_Module, _Function, _Hold}} -> beamtalk_method_table:can_hide(Place);
        _ -> false
    end.
