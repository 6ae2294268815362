%% @doc The names that the running system knows, for completion, suggestions and commands.
-module(beamtalk_vocabulary).

-export([selectors/2, class_names/0, capitalised_names/0, type_names/0, variables/1, globals/0]).
-export([scope/0, existing/1, class/1, fetch_class/1]).

%% @doc Everything that an instance of the class, or the class itself, understands.
-spec selectors(atom(), instance | class) -> [atom()].
selectors(Class, Side) ->
    case beamtalk_class:exists(Class) of
        true -> lists:usort(inherited(Class, Side) ++ [S || Side =:= class, S <- inherited('Class', instance)]);
        false -> []
    end.

inherited(Class, Side) ->
    [Selector || Each <- beamtalk_class:ancestry(Class), Selector <- beamtalk_method:selectors(Each, Side)].

%% @doc As they have to be typed.
-spec class_names() -> [atom()].
class_names() -> lists:usort(lists:map(fun beamtalk_namespace:spelling/1, beamtalk_class:all())).

%% @doc Classes, and the globals that are written as classes are.
-spec capitalised_names() -> [atom()].
capitalised_names() ->
    Globals = [Name || Name <- maps:keys(globals()), <<First, _/binary>> <- [atom_to_binary(Name)], First =< $Z],
    lists:usort(class_names() ++ Globals).

-spec type_names() -> [atom()].
type_names() -> lists:usort(class_names() ++ lists:map(fun beamtalk_namespace:spelling/1, beamtalk_class:aliases())).

%% @doc A class's fields and class variables, inherited ones included.
-spec variables(atom()) -> [atom()].
variables(Class) ->
    case beamtalk_class:exists(Class) of
        true -> [Name || #{name := Name} <- beamtalk_class:fields(Class) ++ beamtalk_class:class_vars(Class)];
        false -> []
    end.

-spec globals() -> #{atom() => term()}.
globals() -> beamtalk_globals:all().

%% @doc Where the names that are typed at the prompt are looked for.
-spec scope() -> beamtalk_namespace:scope().
scope() ->
    case beamtalk_workspace:package() of
        #{name := Name} -> {prompt, Name};
        #{} -> nil
    end.

%% @doc The atom for a typed name. A name that is not an atom yet names nothing, so none is made.
-spec existing(binary()) -> {ok, atom()} | error.
existing(Text) ->
    try
        {ok, binary_to_existing_atom(Text)}
    catch
        error:_ -> error
    end.

%% @doc The class that `Name' or `package@Name' stands for.
-spec class(binary()) -> {ok, atom()} | error.
class(Text) ->
    case beamtalk_namespace:find_text(Text, scope()) of
        {ok, Name} -> only_if(beamtalk_class:exists(Name), Name);
        error -> error
    end.

only_if(true, Name) -> {ok, Name};
only_if(false, _Name) -> error.

%% @doc The same, raising `class_not_found'.
-spec fetch_class(binary()) -> atom().
fetch_class(Text) ->
    case class(Text) of
        {ok, Name} ->
            Name;
        error ->
            Error = beamtalk_error:with_details(beamtalk_error:new(class_not_found, undefined), #{name => Text}),
            beamtalk_error:raise(beamtalk_error:with_message(Error, ["Class '", Text, "' not found."]))
    end.
