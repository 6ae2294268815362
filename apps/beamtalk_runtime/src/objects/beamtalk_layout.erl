%% @doc What it takes to make an instance of a class, gathered from its ancestry. A busy class's is kept in linked code.
-module(beamtalk_layout).

-export([of_class/1, fields/1, work_out/1]).
-export_type([layout/0]).

-type layout() :: #{
    modifiers := [atom()],
    native := module() | nil,
    fields := [beamtalk_class_table:variable()],
    %% Has the constant defaults, and `nil' in the place of the computed ones.
    blank := beamtalk_instance:tagged(),
    computed := [beamtalk_class_table:variable()],
    names := [atom()],
    %% For an actor: the fields that must be set once it has started, and the classes whose `initialize' runs, in order.
    required := [beamtalk_class_table:variable()],
    initializers := [atom()],
    %% Why `new' cannot make an instance.
    obstacle := binary() | none
}.

%% Their instances are terms of Erlang's own, or are made by the runtime.
-define(NOT_TAGGED, [
    'UndefinedObject', 'True', 'False', 'Integer', 'Float', 'Character', 'Symbol', 'Block', 'Binary', 'String', 'List',
    'Dictionary', 'Tuple', 'Pid', 'Port', 'Reference', 'Class', 'Metaclass'
]).

-spec of_class(atom()) -> layout() | none.
of_class(Class) -> beamtalk_link_00:'$layout'(Class).

%% @doc As `beamtalk_class:fields/1', but without their docs and code.
-spec fields(atom()) -> [beamtalk_class_table:variable()].
fields(Class) ->
    case of_class(Class) of
        #{fields := Fields} -> Fields;
        none -> []
    end.

-spec work_out(atom()) -> layout() | none.
work_out(Class) ->
    case beamtalk_class:info(Class) of
        #{modifiers := Modifiers, native := Native} ->
            Fields = [maps:without([doc, code], Field) || Field <- beamtalk_class:fields(Class)],
            #{
                modifiers => Modifiers,
                native => Native,
                fields => Fields,
                blank => maps:from_list([{'$beamtalk_class', Class} | lists:map(fun constant/1, Fields)]),
                computed => [Field || #{default := {function, _}} = Field <- Fields],
                names => [Name || #{name := Name} <- Fields],
                required => [Field || #{required := true} = Field <- Fields],
                initializers => initializers(lists:reverse(beamtalk_class:ancestry(Class))),
                obstacle => obstacle(Class, Modifiers, Native =/= nil andalso Fields =:= [])
            };
        none ->
            none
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
