%% @doc The running system's declarations, as the compiler's world. It is made on first use, and from then on takes in
%% only the rows that have changed.
-module(beamtalk_live_world).

-export([create_table/0, current/0]).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

%% @doc Callers may race. Whichever world is stored last has every change up to the mark beside it.
-spec current() -> beamtalk_world:t().
current() ->
    Stored = [Row || {_, _, World} = Row <- ets:lookup(?MODULE, world), beamtalk_world:is_usable(World)],
    Now = beamtalk_table_history:mark(),
    case [{World, beamtalk_table_history:between(Then, Now)} || {_, Then, World} <- Stored] of
        [{World, {ok, []}}] -> World;
        [{World, {ok, Rows}}] -> store(Now, beamtalk_world:update(World, lists:flatmap(fun facts/1, Rows)));
        _ -> store(Now, beamtalk_world:new(all_facts()))
    end.

store(Mark, World) ->
    true = ets:insert(?MODULE, {world, Mark, World}),
    World.

all_facts() ->
    Named = [{class, Name} || Name <- beamtalk_class:all()] ++ [{alias, Name} || Name <- beamtalk_class:aliases()],
    Methods = [
        method_facts(Class, Side, Selector, Info)
     || #{class := Class, side := Side, selector := Selector} = Info <- beamtalk_method_table:all()
    ],
    lists:append(lists:map(fun facts/1, Named) ++ Methods).

facts({class, Name}) ->
    Makers = facts({method, Name, class, new}) ++ facts({method, Name, class, 'new:'}),
    case beamtalk_class:info(Name) of
        #{protocol := Protocol} -> [{{class, Name}, none}, {{protocol, Name}, Protocol} | Makers];
        Info -> [{{class, Name}, Info}, {{protocol, Name}, none} | Makers]
    end;
facts({alias, Name}) ->
    [{{alias, Name}, beamtalk_class:alias(Name)}];
facts({method, Class, Side, Selector}) ->
    method_facts(Class, Side, Selector, method(Class, Side, Selector)).

%% A class from a ClassBuilder may be sent these whatever its kind, as if it defined them.
method(Class, class, New) when New =:= new; New =:= 'new:' ->
    case {beamtalk_method:info(Class, class, New), beamtalk_class:info(Class)} of
        {none, #{built := true}} -> beamtalk_definition:blank_method(Class, class, New);
        {Own, _} -> Own
    end;
method(Class, Side, Selector) ->
    beamtalk_method:info(Class, Side, Selector).

%% The methods that a Value gets for its fields follow from its class, as they do in a build.
method_facts(Class, Side, Selector, #{origin := generated}) ->
    method_facts(Class, Side, Selector, none);
method_facts(Class, Side, Selector, none) ->
    [{{method, Class, Side, Selector}, none}, {{conduct, Class, Side, Selector}, none}];
method_facts(Class, Side, Selector, #{conduct := Conduct} = Info) ->
    [{{method, Class, Side, Selector}, Info}, {{conduct, Class, Side, Selector}, Conduct}].
