%% @doc The primitive of ClassBuilder: makes a class from its settings, by writing the manifest that the compiler would
%% have.
-module(beamtalk_class_builder_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([define/1]).

-define(PLACE, {'ClassBuilder', register}).
-define(MODIFIERS, [abstract, sealed, typed, internal]).

%% @doc Runs in the builder's process, whose fields are the settings. A class of that name is redefined.
-spec define(beamtalk_actor:actor()) -> beamtalk_class:object().
define(_Builder) ->
    Settings = beamtalk_state:published(),
    Name = name(map_get(name, Settings)),
    Superclass = superclass(map_get(superclass, Settings), Name),
    Class = (beamtalk_definition:blank_class(Name, Superclass))#{
        built => true,
        kind := kind(Superclass),
        modifiers := lists:map(fun modifier/1, map_get(modifiers, Settings)),
        native := optional(symbol, native, Settings),
        doc := optional(string, doc, Settings),
        fields := variables(table(fields, any, Settings)),
        class_vars := variables(table(classVars, any, Settings)),
        methods := methods(Name, instance, Settings) ++ methods(Name, class, Settings)
    },
    Manifest = #{module => nil, classes => [Class], protocols => [], aliases => [], extensions => []},
    case beamtalk_workspace_api:define([Manifest]) of
        ok -> beamtalk_class:object(Name);
        {error, Error} -> beamtalk_error:raise(Error)
    end.

%%% The header

name(nil) ->
    refuse(missing_parameter, "The class has no name. Send name: before register.");
name(Name) ->
    check(symbol, Name, "name"),
    %% `Till class' is the name of a metaclass.
    re:run(atom_to_binary(Name), "^\\S+$", [{capture, none}, dollar_endonly]) =:= match orelse
        refuse(type_error, "The name of a class is one word."),
    %% A Symbol stands in no package, so only a class that the program has already can hide one of the library's own.
    Meant = beamtalk_namespace:find(Name),
    case beamtalk_class:is_library(Meant) of
        true -> Name;
        false -> Meant
    end.

superclass(nil, _Name) ->
    refuse(no_superclass, "The superclass is nil. Send superclass: before register.");
superclass(Given, Name) ->
    Class =
        case beamtalk_argument:is(symbol, Given) of
            true -> beamtalk_class:fetch(beamtalk_namespace:find(Given));
            false -> Given
        end,
    beamtalk_class:is_class(Class) andalso beamtalk_class:side(Class) =:= instance orelse
        refuse(type_error, "The superclass must be a class, or its name as a Symbol."),
    #{name := Superclass, modifiers := Modifiers} = beamtalk_behaviour:info(Class),
    lists:member(sealed, Modifiers) andalso sealed(Superclass, Name),
    Superclass.

-spec sealed(atom(), atom()) -> no_return().
sealed(Superclass, Name) ->
    Message = io_lib:format("Cannot subclass sealed class '~ts'", [Superclass]),
    beamtalk_error:raise(beamtalk_error:with_message(beamtalk_error:new(instantiation_error, Name, register), Message)).

kind(Superclass) -> map_get(kind, beamtalk_class:info(Superclass)).

modifier(Modifier) ->
    lists:member(Modifier, ?MODIFIERS) orelse
        refuse(type_error, ["A modifier is one of ", beamtalk_print:elements("", ?MODIFIERS, ".")]),
    Modifier.

variables(Defaults) ->
    [
        #{name => Name, type => nil, doc => nil, required => false, default => {value, Default}}
     || {Name, Default} <- lists:keysort(1, maps:to_list(Defaults))
    ].

%%% Methods

methods(Class, Side, Settings) ->
    {Blocks, Annotations} = settings(Side),
    Tables = [{Key, table(Setting, Type, Settings)} || {Key, Setting, Type} <- Annotations],
    [
        maps:merge(method(Class, Side, Selector, Block), annotations(Selector, Tables))
     || {Selector, Block} <- maps:to_list(table(Blocks, any, Settings))
    ].

settings(instance) ->
    {methods, [
        {doc, methodDocs, string},
        {signature, methodSignatures, string},
        {return_type, methodReturnTypes, symbol},
        {source, methodSource, string}
    ]};
settings(class) ->
    {classMethods, [
        {doc, classMethodDocs, string},
        {signature, classMethodSignatures, string},
        {return_type, classMethodReturnTypes, symbol},
        {source, classMethodSource, string}
    ]}.

annotations(Selector, Tables) -> maps:from_list([{Key, note(Value)} || {Key, #{Selector := Value}} <- Tables]).

note(Class) when is_atom(Class) -> beamtalk_type:named(Class);
note(String) -> String.

method(Class, Side, Selector, #{?TAG := 'CompiledMethod', side := Side, make := Make} = Literal) ->
    Described = maps:without([?TAG, make, class, selector], Literal),
    Method = maps:merge(beamtalk_definition:blank_method(Class, Side, Selector), Described),
    case Side of
        instance -> Method#{impl := {plain, nil}, code => instance_code(Class, Selector, Make)};
        class -> Method#{code => spreading(Make(beamtalk_class:key(Class, class)))}
    end;
method(Class, instance, Selector, Block) when is_function(Block) ->
    (beamtalk_definition:blank_method(Class, instance, Selector))#{code => instance_code(Class, Selector, Block)};
method(Class, class, Selector, Block) when is_function(Block) ->
    Arity = beamtalk_compiled_method:arity(Selector) + 2,
    is_function(Block, Arity) orelse wrong_arity(Class, Selector, Arity, "the class, its variables and the arguments"),
    Code = beamtalk_object_class:class_method_code(Block),
    (beamtalk_definition:blank_method(Class, class, Selector))#{impl := {stateful, nil}, code => Code};
method(_Class, _Side, Selector, _Other) ->
    refuse(type_error, io_lib:format("The body of '~ts' must be a block.", [Selector])).

%% A class may be registered with an instance method that cannot be called.
-dialyzer({no_return, instance_code/3}).
instance_code(Class, Selector, Block) ->
    Arity = beamtalk_compiled_method:arity(Selector) + 1,
    case is_function(Block, Arity) of
        true -> spreading(Block);
        false -> fun(_) -> wrong_arity(Class, Selector, Arity, "the receiver and the arguments") end
    end.

spreading(Fun) -> fun(Arguments) -> apply(Fun, Arguments) end.

-spec wrong_arity(atom(), atom(), arity(), string()) -> no_return().
wrong_arity(Class, Selector, Arity, Parameters) ->
    Hint = io_lib:format("The method's block must take ~s: ~b in all.", [Parameters, Arity]),
    beamtalk_error:raise(arity_mismatch, Class, Selector, Hint).

%%% Settings

optional(Type, Setting, Settings) ->
    case map_get(Setting, Settings) of
        nil -> nil;
        Value -> check(Type, Value, atom_to_list(Setting))
    end.

%% A Dictionary from Symbols to values of that type.
table(Setting, Type, Settings) ->
    Label = atom_to_list(Setting),
    Table = check(dictionary, map_get(Setting, Settings), Label),
    _ = [check(symbol, Key, ["a key of ", Label]) || Key <- maps:keys(Table)],
    _ = [check(Type, Value, ["a value of ", Label]) || Type =/= any, Value <- maps:values(Table)],
    Table.

check(Type, Value, Label) ->
    beamtalk_argument:is(Type, Value) orelse
        refuse(type_error, [beamtalk_error:hint(beamtalk_argument:mismatch(Type, Value, ?PLACE)), ", as ", Label, "."]),
    Value.

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Kind, Hint) -> beamtalk_error:raise(beamtalk_argument:error(Kind, ?PLACE, Hint)).
