%% @doc What it takes to make an instance of a class, gathered from its ancestry. A busy class's is kept in linked code.
-module(beamtalk_layout).

-include("beamtalk_terms.hrl").

-export([of_class/1, fields/1, work_out/1, check_keys/3]).
-export_type([layout/0]).

-type layout() :: #{
    modifiers := [atom()],
    native := module() | nil,
    fields := [beamtalk_class_table:variable()],
    %% Has the constant defaults, and `nil' in the place of the computed ones.
    blank := beamtalk_instance:tagged(),
    computed := [beamtalk_class_table:variable()],
    names := [atom()],
    %% An open class takes keys that name no field: Erlang code reads them, or the class has no way to declare any.
    is_open := boolean(),
    %% Whether an instance is its declared fields and nothing else.
    is_record := boolean(),
    %% For an actor: the fields that must be set once it has started, and the classes whose `initialize' runs, in order.
    required := [beamtalk_class_table:variable()],
    initializers := [atom()],
    has_heap_limit := boolean(),
    %% Why `new' cannot make an instance.
    obstacle := binary() | none
}.

%% Their instances are terms of Erlang's own, or are made by the runtime.
-define(NOT_TAGGED, [
    'UndefinedObject', 'True', 'False', 'Integer', 'Float', 'Character', 'Symbol', 'Block', 'Binary', 'String', 'List',
    'Dictionary', 'Tuple', 'Pid', 'Port', 'Reference', 'Class', 'Metaclass'
]).

-spec of_class(atom()) -> layout() | none.
of_class(Class) -> beamtalk_fact_cache:find(layout, Class, fun ?MODULE:work_out/1).

%% @doc As `beamtalk_class:fields/1', but without their docs and code.
-spec fields(atom()) -> [beamtalk_class_table:variable()].
fields(Class) ->
    case of_class(Class) of
        #{fields := Fields} -> Fields;
        none -> []
    end.

%% @doc Raises unless the class can take each of the keys. `Selector' is the one that the error names.
-spec check_keys(layout(), atom(), map()) -> ok.
check_keys(#{is_open := true}, _Selector, _Given) ->
    ok;
check_keys(#{blank := #{?TAG := Class} = Blank, names := Names}, Selector, Given) ->
    case [Key || Key <- maps:keys(Given), not is_map_key(Key, Blank)] of
        [] ->
            ok;
        [Key | _] ->
            Hint = [no_field(Key), its_fields([[$#, atom_to_binary(Name)] || Name <- Names])],
            beamtalk_error:raise(instantiation_error, Class, Selector, Hint)
    end.

no_field(Key) when is_atom(Key) -> ["It has no field #", atom_to_binary(Key), ". "];
no_field(Key) when is_binary(Key) -> io_lib:format("The key ~0tp is no Symbol. ", [unicode:characters_to_list(Key)]);
no_field(Key) -> ["The key ", beamtalk_term_text:excerpt(Key), " is no Symbol. "].

its_fields([]) -> "It declares none.";
its_fields(Names) -> ["Its fields are ", lists:join(", ", Names), "."].

-spec work_out(atom()) -> layout() | none.
work_out(Class) ->
    case beamtalk_class:info(Class) of
        #{modifiers := Modifiers, native := Native, kind := Kind, package := Package} ->
            Fields = [maps:without([doc, code], Field) || Field <- beamtalk_class:fields(Class)],
            Ancestry = beamtalk_class:ancestry(Class),
            IsOpen = (Kind =:= object andalso Fields =:= []) orelse lists:any(fun is_native/1, Ancestry),
            #{
                modifiers => Modifiers,
                native => Native,
                fields => Fields,
                blank => maps:from_list([{?TAG, Class} | lists:map(fun constant/1, Fields)]),
                computed => [Field || #{default := {function, _}} = Field <- Fields],
                names => [Name || #{name := Name} <- Fields],
                is_open => IsOpen,
                is_record => Kind =:= value andalso not IsOpen andalso Package =/= ?LIBRARY,
                required => [Field || #{required := true} = Field <- Fields],
                initializers => initializers(lists:reverse(Ancestry)),
                has_heap_limit => lists:any(fun sets_heap_limit/1, Ancestry),
                obstacle => obstacle(Class, Modifiers, Native =/= nil andalso Fields =:= [])
            };
        none ->
            none
    end.

sets_heap_limit(Class) -> beamtalk_method:info(Class, class, heapLimit) =/= none.

is_native(Class) ->
    case beamtalk_class:info(Class) of
        #{native := Native} -> Native =/= nil;
        none -> false
    end.

constant(#{name := Name, default := {value, Value}}) -> {Name, Value};
constant(#{name := Name}) -> {Name, nil}.

%% Actor's own `initialize' is a method like any other, but until it is patched there is no need to run it.
initializers(RootFirst) ->
    [
        Definer
     || Definer <- lists:dropwhile(fun(Ancestor) -> Ancestor =/= 'Actor' end, RootFirst),
        #{origin := Origin} <- [beamtalk_method:info(Definer, instance, initialize)],
        Definer =/= 'Actor' orelse Origin =/= defined
    ].

obstacle(Class, Modifiers, IsNativeHandle) ->
    %% A blank instance would lack whatever the Erlang module keeps in one.
    IsOpaque = IsNativeHandle andalso beamtalk_method:info(Class, class, new) =:= none,
    case {lists:member(abstract, Modifiers), lists:member(Class, ?NOT_TAGGED), IsOpaque} of
        {true, _, _} -> <<"The class is abstract. Make an instance of a subclass.">>;
        {_, true, _} -> <<"Instances of this class come from literals and from other messages.">>;
        {_, _, true} -> <<"Its Erlang module makes its instances. Use one of its own class methods.">>;
        _ -> none
    end.
