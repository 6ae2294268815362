%% @doc Makes instances of Value and Object classes.
-module(beamtalk_instance).

-export([new/3, constant_blank/1, constant_blank/2]).
-export_type([tagged/0]).

-type tagged() :: #{'$beamtalk_class' := atom(), term() => term()}.

%% Their instances are terms of Erlang's own, or are made by the runtime.
-define(NOT_TAGGED, [
    'UndefinedObject', 'True', 'False', 'Integer', 'Float', 'Character', 'Symbol', 'Block', 'Binary', 'String', 'List',
    'Dictionary', 'Tuple', 'Pid', 'Port', 'Reference', 'Class', 'Metaclass'
]).

%% @doc An instance with `Given' in place of the defaults. `Selector' is the one that an error names.
-spec new(atom(), atom(), map()) -> tagged().
new(Class, Selector, Given) ->
    case beamtalk_link_00:'$blank'(Class) of
        false -> evaluated(Class, Selector, Given);
        Blank when map_size(Given) =:= 0 -> Blank;
        Blank -> maps:merge(Blank, Given)
    end.

evaluated(Class, Selector, Given) ->
    case obstacle(Class) of
        none ->
            Defaults = [
                {Name, beamtalk_object:default(Field)}
             || #{name := Name} = Field <- beamtalk_class:fields(Class), not is_map_key(Name, Given)
            ],
            maps:merge(maps:from_list([{'$beamtalk_class', Class} | Defaults]), Given);
        removed ->
            beamtalk_class:not_found(Class);
        Hint ->
            beamtalk_error:raise(instantiation_error, Class, Selector, Hint)
    end.

%% @doc The instance with every default, if the class can have instances and no code must run to make one.
-spec constant_blank(atom()) -> tagged() | false.
constant_blank(Class) -> constant_blank(Class, []).

%% @doc The same without the fields that the caller will supply.
-spec constant_blank(atom(), [atom()]) -> tagged() | false.
constant_blank(Class, Supplied) ->
    Fields = [Field || #{name := Name} = Field <- beamtalk_class:fields(Class), not lists:member(Name, Supplied)],
    Constants = [{Name, Value} || #{name := Name, default := {value, Value}} <- Fields],
    obstacle(Class) =:= none andalso length(Constants) =:= length(Fields) andalso
        maps:from_list([{'$beamtalk_class', Class} | Constants]).

obstacle(Class) ->
    case beamtalk_class:info(Class) of
        none ->
            removed;
        #{modifiers := Modifiers} = Info ->
            case {lists:member(abstract, Modifiers), lists:member(Class, ?NOT_TAGGED), is_opaque(Class, Info)} of
                {true, _, _} -> <<"The class is abstract. Make an instance of a subclass.">>;
                {_, true, _} -> <<"Instances of this class come from literals and from other messages.">>;
                {_, _, true} -> <<"Its Erlang module makes its instances. Use one of its own class methods.">>;
                _ -> none
            end
    end.

%% A blank instance would lack whatever the module keeps in one.
is_opaque(Class, Info) ->
    maps:get(native, Info, nil) =/= nil andalso beamtalk_class:fields(Class) =:= [] andalso
        beamtalk_method:info(Class, class, new) =:= none.
