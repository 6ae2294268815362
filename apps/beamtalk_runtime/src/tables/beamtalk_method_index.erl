%% @doc Finds methods by what they assign and what they assume. `beamtalk_method_table' keeps it up to date.
-module(beamtalk_method_index).

-export([create_table/0, add/1, remove/1, is_assigned/2, assuming/2]).

%% A method that runs `initialize' again may assign any field.
-define(ANY, []).
%% Sorts before every method.
-define(FIRST, 0).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set]),
    ok.

-spec add(beamtalk_method_table:info()) -> true.
add(Method) -> ets:insert(?MODULE, [{Key} || Key <- keys(Method)]).

-spec remove(beamtalk_method_table:info()) -> ok.
remove(Method) -> lists:foreach(fun(Key) -> ets:delete(?MODULE, Key) end, keys(Method)).

keys(#{class := Class, side := Side, selector := Selector} = Method) ->
    Assumed = [{assumes, Side, Each} || #{assumes := #{selectors := Selectors}} <- [Method], Each <- Selectors],
    [{Topic, {Class, Side, Selector}} || Topic <- [{assigns, Class, Field} || Field <- assigned(Method)] ++ Assumed].

assigned(#{side := instance, selector := Selector, conduct := Conduct}) when Selector =/= initialize ->
    #{writes := Fields, self_sends := Sends} = Conduct,
    [?ANY || lists:member(initialize, Sends)] ++ Fields;
assigned(_Method) ->
    [].

%% @doc Whether a method that this class itself defines assigns the field once `initialize' is over.
-spec is_assigned(Class :: atom(), Field :: atom()) -> boolean().
is_assigned(Class, Field) -> lists:any(fun(Each) -> next({assigns, Class, Each}, ?FIRST) =/= none end, [Field, ?ANY]).

%% @doc The methods whose code rests on where a self-send of this selector leads.
-spec assuming(beamtalk_class:side(), Selector :: atom()) -> [{Class :: atom(), beamtalk_class:side(), atom()}].
assuming(Side, Selector) -> all_after({assumes, Side, Selector}, ?FIRST).

all_after(Topic, Method) ->
    case next(Topic, Method) of
        none -> [];
        Next -> [Next | all_after(Topic, Next)]
    end.

next(Topic, Method) ->
    case ets:next(?MODULE, {Topic, Method}) of
        {Topic, Next} -> Next;
        _ -> none
    end.
