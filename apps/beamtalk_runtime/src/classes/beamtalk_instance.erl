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
            case maps:merge(compute(Computed, Given, Blank), Given) of
                Instance when map_size(Instance) =:= map_size(Blank) ->
                    Instance;
                Larger ->
                    beamtalk_layout:check_keys(Layout, Selector, Given),
                    Larger
            end;
        #{obstacle := Hint} -> beamtalk_error:raise(instantiation_error, Class, Selector, Hint);
        none -> beamtalk_class:not_found(Class)
    end.

compute([], _Given, Instance) -> Instance;
compute([#{name := Name} | Fields], Given, Instance) when is_map_key(Name, Given) -> compute(Fields, Given, Instance);
compute([#{name := Name} = Field | Fields], Given, Instance) ->
    compute(Fields, Given, Instance#{Name := beamtalk_object:default(Field)}).
