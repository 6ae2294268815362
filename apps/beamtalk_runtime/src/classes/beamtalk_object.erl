%% @doc The class of any term, and the fields of an instance.
-module(beamtalk_object).

-include("beamtalk_terms.hrl").

-export([shape/1, class_name/1, class_of/1, name_in_errors/1, is_instance/2]).
-export([field/2, field/3, missing_field/2, defaults/1, default/1, work_out_default/1]).
-export_type([shape/0]).

%% How a term is made, and the key at which a lookup for it starts.
-type shape() :: {builtin | tagged | actor | class | supervisor, beamtalk_class_table:key()}.

-spec shape(term()) -> shape().
shape(#{?TAG := Class}) when is_atom(Class) -> {tagged, Class};
shape(#beamtalk_object{class = Key} = Class) when is_atom(Key), ?IS_CLASS_OR_METACLASS(Class) -> {class, Key};
shape(#beamtalk_object{class = Class} = Actor) when is_atom(Class), ?IS_ACTOR(Actor) -> {actor, Class};
shape(#beamtalk_supervisor{class = Class}) when is_atom(Class) -> {supervisor, Class};
shape(Term) -> {builtin, builtin(Term)}.

builtin(Term) when is_integer(Term) -> 'Integer';
builtin(Term) when is_float(Term) -> 'Float';
builtin(Term) when is_list(Term) -> 'List';
builtin(nil) -> 'UndefinedObject';
builtin(true) -> 'True';
builtin(false) -> 'False';
builtin(Term) when is_atom(Term) -> 'Symbol';
builtin(Term) when is_map(Term) -> 'Dictionary';
builtin(Term) when is_function(Term) -> 'Block';
builtin(Term) when is_tuple(Term) -> 'Tuple';
builtin(Term) when is_pid(Term) -> 'Pid';
builtin(Term) when is_port(Term) -> 'Port';
builtin(Term) when is_reference(Term) -> 'Reference';
builtin(Bits) ->
    case is_binary(Bits) andalso beamtalk_text:is_text(Bits) of
        true -> 'String';
        false -> 'Binary'
    end.

%% @doc For a class this is `Till class', and for a metaclass `Metaclass'.
-spec class_name(term()) -> atom().
class_name(Term) -> element(2, shape(Term)).

%% @doc Every metaclass is its own class.
-spec class_of(term()) -> beamtalk_class:object().
class_of(#{?TAG := Class}) when is_atom(Class) ->
    beamtalk_class:object(Class);
class_of(Term) ->
    case shape(Term) of
        {class, _} -> beamtalk_class:object(beamtalk_class:name(Term), class);
        {_, Name} -> beamtalk_class:object(Name)
    end.

%% @doc What an error calls the receiver: a class by its own name, and anything else by that of its class.
-spec name_in_errors(term()) -> atom().
name_in_errors(Term) ->
    case shape(Term) of
        {class, _} -> beamtalk_class:key(Term);
        {_, Name} -> Name
    end.

%% @doc Whether the term's class is that one or below it.
-spec is_instance(term(), beamtalk_class_table:key()) -> boolean().
is_instance(#{?TAG := Own}, Class) when is_atom(Own) -> beamtalk_hierarchy:is_kind_of(Own, Class);
is_instance(Term, Class) -> beamtalk_hierarchy:is_kind_of(class_name(Term), Class).

%%% Fields

-spec field(map(), atom()) -> term().
field(Object, Name) -> field(Object, Object, Name).

%% @doc From the map that has the object's fields, which for an actor or a class is its state.
-spec field(map(), term(), atom()) -> term().
field(Fields, Object, Name) ->
    case Fields of
        #{Name := Value} -> Value;
        _ -> missing_field(Object, Name)
    end.

%% @doc The default of a field or class variable that was declared after the object was made.
-spec missing_field(term(), atom()) -> term().
missing_field(Object, Name) ->
    case declarations(Object, Name) of
        [Variable] ->
            default(Variable);
        [] ->
            %% A new method can run before the rest of its class's definition is in.
            beamtalk_hierarchy:await_change(),
            case declarations(Object, Name) of
                [Variable] -> default(Variable);
                [] -> no_such_field(name_in_errors(Object), Name)
            end
    end.

declarations(Object, Name) ->
    Declared =
        case shape(Object) of
            {class, _} -> beamtalk_class:class_vars(beamtalk_class:name(Object));
            {_, Class} -> beamtalk_layout:fields(Class)
        end,
    [Variable || #{name := Own} = Variable <- Declared, Own =:= Name].

-spec no_such_field(atom(), atom()) -> no_return().
no_such_field(Class, Name) ->
    Error = beamtalk_error:new(key_error, Class, undefined, io_lib:format("~ts declares no '~ts'.", [Class, Name])),
    Described = beamtalk_error:with_message(Error, ["key not found: ", beamtalk_term_text:whole(Name)]),
    beamtalk_error:raise(beamtalk_error:with_details(Described, #{key => Name})).

%% @doc The fields of a new instance, evaluated in the order of their declaration.
-spec defaults(atom()) -> #{atom() => term()}.
defaults(Class) -> maps:from_list([{Name, default(Field)} || #{name := Name} = Field <- beamtalk_layout:fields(Class)]).

%% @doc A field of a layout has no code, which may be replaced at any time, so that is fetched now.
-spec default(beamtalk_class_table:variable()) -> term().
default(#{default := {value, Value}}) ->
    Value;
default(#{code := {Module, Function, _Hold}}) ->
    Module:Function();
default(#{class := Class, name := Name}) ->
    beamtalk_fact_cache:run(default, {Class, Name}, fun ?MODULE:work_out_default/1).

-spec work_out_default({Class :: atom(), Field :: atom()}) -> beamtalk_fact_cache:action().
work_out_default({Class, Name}) ->
    case [Field || #{name := Own} = Field <- beamtalk_class_table:variables(Class, instance), Own =:= Name] of
        [#{code := Code}] -> Code;
        [#{default := {value, _} = Constant}] -> Constant;
        [] -> {value, nil}
    end.
