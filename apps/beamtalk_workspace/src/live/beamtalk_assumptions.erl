%% @doc Compiles a method again when a change has upset what its code assumed: the sort of class that it is in, or that
%% the self-send with which it ends does not lead back to it.
-module(beamtalk_assumptions).
-behaviour(beamtalk_commit).

-export([committed/1]).

%% The methods of the commit itself may have been compiled before another one took effect.
-spec committed(beamtalk_commit:event()) -> ok.
committed(#{defined := Defined, removed := Removed, methods := Put}) ->
    Classes = beamtalk_class:with_descendants(Defined ++ Removed),
    Declared = lists:map(fun beamtalk_class:info/1, Classes),
    lists:foreach(fun beamtalk_recompile:declaration/1, lists:filter(fun has_other_kind/1, Declared)),
    Affected = lists:usort(Put ++ lists:flatmap(fun dependants/1, Put) ++ lists:flatmap(fun methods/1, Classes)),
    lists:foreach(fun({Class, Side, Selector}) -> review(beamtalk_method:info(Class, Side, Selector)) end, Affected).

dependants({Class, Side, Selector}) ->
    [Id || {Heir, _, _} = Id <- beamtalk_method_index:assuming(Side, Selector), beamtalk_class:is_kind_of(Heir, Class)].

methods(Class) -> [{Class, Side, Each} || Side <- [instance, class], Each <- beamtalk_method:selectors(Class, Side)].

has_other_kind(#{declaration := _, name := Name, kind := Kind}) -> Kind =/= kind(Name);
has_other_kind(_WithoutSource) -> false.

kind(Class) ->
    case {beamtalk_class:is_kind_of(Class, 'Actor'), beamtalk_class:is_kind_of(Class, 'Value')} of
        {true, _} -> actor;
        {_, true} -> value;
        _ -> object
    end.

%% Code for another sort of class would lose its assignments, so it cannot stay.
review(#{assumes := #{owner := Assumed}, class := Class, side := Side} = Method) when Assumed =/= any ->
    case owner(Class, Side) of
        Assumed -> review_sends(Method);
        _ -> beamtalk_recompile:method_or_disable(Method)
    end;
review(_GoneOrNotCompiled) ->
    ok.

owner(Class, class) ->
    case beamtalk_class:class_vars(Class) of
        [] -> class;
        _ -> class_with_variables
    end;
owner(Class, instance) ->
    case Class =/= 'TestCase' andalso beamtalk_class:is_kind_of(Class, 'TestCase') of
        true -> test;
        false -> kind(Class)
    end.

review_sends(#{assumes := #{selectors := Assumed} = Assumes, selector := Selector} = Method) ->
    Reached = reach(Assumed, Method, #{}),
    case {is_map_key(Selector, Reached), map_size(Reached) =:= length(Assumed)} of
        {true, _} -> beamtalk_recompile:method(Method);
        {false, true} -> ok;
        {false, false} -> beamtalk_class_registry:set_assumptions(Method, Assumes#{selectors := maps:keys(Reached)})
    end.

reach([], _Method, Reached) ->
    Reached;
reach([Selector | Pending], Method, Reached) when is_map_key(Selector, Reached) ->
    reach(Pending, Method, Reached);
reach([Selector | Pending], #{class := Class, side := Side} = Method, Reached) ->
    Sends = [Sent || #{conduct := #{self_sends := Own}} <- [beamtalk_method:find(Class, Side, Selector)], Sent <- Own],
    reach(Sends ++ Pending, Method, Reached#{Selector => true}).
