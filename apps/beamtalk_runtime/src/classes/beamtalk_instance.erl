%% @doc Makes instances of Value and Object classes.
-module(beamtalk_instance).

-include("beamtalk_terms.hrl").

-export([new/3]).
-export_type([tagged/0]).

-type tagged() :: #{?TAG := atom(), term() => term()}.

%% @doc An instance with `Given' in place of the defaults. `Selector' is the one that an error names.
-spec new(atom(), atom(), map()) -> tagged().
new(Class, Selector, Given) ->
    case beamtalk_layout:of_class(Class) of
        #{obstacle := none, blank := Blank, computed := []} when map_size(Given) =:= 0 -> Blank;
        #{obstacle := none, blank := Blank, computed := Computed} = Layout ->
            Instance = fill(maps:to_list(Given), compute(Computed, Given, Blank)),
            map_size(Instance) =:= map_size(Blank) orelse beamtalk_layout:check_keys(Layout, Selector, Given),
            Instance;
        #{obstacle := Hint} -> beamtalk_error:raise(instantiation_error, Class, Selector, Hint);
        none -> beamtalk_class:not_found(Class)
    end.

%% Not a merge, which would give each instance a copy of the keys.
fill([], Instance) -> Instance;
fill([{Name, Value} | Given], Instance) when is_map_key(Name, Instance) -> fill(Given, Instance#{Name := Value});
fill([{Name, Value} | Given], Instance) -> fill(Given, Instance#{Name => Value}).

compute([], _Given, Instance) -> Instance;
compute([#{name := Name} | Fields], Given, Instance) when is_map_key(Name, Given) -> compute(Fields, Given, Instance);
compute([#{name := Name} = Field | Fields], Given, Instance) ->
    compute(Fields, Given, Instance#{Name := beamtalk_object:default(Field)}).
