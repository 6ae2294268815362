%% @doc Which methods assign which fields once `initialize' is over. `beamtalk_method_table' keeps it up to date.
-module(beamtalk_field_writers).

-export([create_table/0, add/1, remove/1, is_assigned/2]).

%% A method that runs `initialize' again may assign any field.
-define(ANY, []).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set]),
    ok.

-spec add(beamtalk_method_table:info()) -> true.
add(Method) -> ets:insert(?MODULE, [{Key} || Key <- keys(Method)]).

-spec remove(beamtalk_method_table:info()) -> ok.
remove(Method) -> lists:foreach(fun(Key) -> ets:delete(?MODULE, Key) end, keys(Method)).

keys(#{side := instance, class := Class, selector := Selector, conduct := Conduct}) when Selector =/= initialize ->
    #{writes := Fields, self_sends := Sends} = Conduct,
    [{Class, Field, Selector} || Field <- [?ANY || lists:member(initialize, Sends)] ++ Fields];
keys(_Method) ->
    [].

%% @doc Whether a method that this class itself defines assigns the field.
-spec is_assigned(Class :: atom(), Field :: atom()) -> boolean().
is_assigned(Class, Field) -> has_writer(Class, Field) orelse has_writer(Class, ?ANY).

has_writer(Class, Field) ->
    case ets:next(?MODULE, {Class, Field, 0}) of
        {Class, Field, _Selector} -> true;
        _ -> false
    end.
