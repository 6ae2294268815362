%% @doc Stores classes, the order of lookup and type aliases. Anyone reads; only `beamtalk_class_registry' writes.
-module(beamtalk_class_table).

-export([create/0]).
-export([exists/1, class_key/1, info/1, variables/2, superclasses/0, parent/1, alias/1, aliases/0]).
-export([insert/1, update_info/2, delete/2, insert_aliases/1, delete_alias/1]).
-export_type([key/0, info/0, variable/0]).

%% One side of a class: `Till' or `Till class'.
-type key() :: atom().
%% A manifest's class without its methods, with the facts of where it came from.
-type info() :: #{name := atom(), superclass := atom(), atom() => term()}.
%% A manifest's field or class variable, with the `class' that declares it and, for a computed default, its `code'.
-type variable() :: #{name := atom(), class := atom(), atom() => term()}.

-define(CLASSES, beamtalk_classes).
-define(PARENTS, beamtalk_parents).
-define(ALIASES, beamtalk_aliases).

-record(row, {name, superclass, class_key, fields, class_vars, info}).

-spec create() -> ok.
create() ->
    Options = [named_table, public, {read_concurrency, true}],
    ?CLASSES = ets:new(?CLASSES, [{keypos, #row.name} | Options]),
    ?PARENTS = ets:new(?PARENTS, Options),
    ?ALIASES = ets:new(?ALIASES, Options),
    beamtalk_table_history:create().

-spec exists(term()) -> boolean().
exists(Name) -> ets:member(?CLASSES, Name).

%% @doc The key of a class's class side. The class need not exist.
-spec class_key(atom()) -> key().
class_key(Name) ->
    case column(Name, #row.class_key, none) of
        none -> new_class_key(Name);
        Key -> Key
    end.

-spec info(atom()) -> info() | none.
info(Name) -> column(Name, #row.info, none).

%% @doc The fields or the class variables that this class itself declares.
-spec variables(atom(), beamtalk_class:side()) -> [variable()].
variables(Name, instance) -> column(Name, #row.fields, []);
variables(Name, class) -> column(Name, #row.class_vars, []).

%% @doc Every class, with its superclass.
-spec superclasses() -> [{atom(), atom()}].
superclasses() ->
    Pattern = erlang:make_tuple(record_info(size, row), '_', [{#row.name, '$1'}, {#row.superclass, '$2'}]),
    ets:select(?CLASSES, [{Pattern, [], [{{'$1', '$2'}}]}]).

%% @doc Where a lookup goes next: `nil' after the root, and `none' for a key that no class has ever had.
-spec parent(key()) -> key() | nil | none.
parent(Key) ->
    case ets:lookup(?PARENTS, Key) of
        [{_, Parent}] -> Parent;
        [] -> none
    end.

-spec alias(atom()) -> beamtalk_manifest:alias() | none.
alias(Name) ->
    case ets:lookup(?ALIASES, Name) of
        [{_, Alias}] -> Alias;
        [] -> none
    end.

-spec aliases() -> [atom()].
aliases() -> ets:select(?ALIASES, [{{'$1', '_'}, [], ['$1']}]).

%% @doc Adds or replaces classes. Until its superclass is defined, a class inherits from Object.
-spec insert([{info(), Fields :: [variable()], ClassVars :: [variable()]}]) -> ok.
insert(Classes) ->
    Rows = [row(Info, Fields, ClassVars) || {Info, Fields, ClassVars} <- Classes],
    Known = maps:from_keys([nil, 'Object', 'ProtoObject' | [Name || #row{name = Name} <- Rows]], true),
    Missing = [Super || #row{superclass = Super} <- Rows, not is_map_key(Super, Known), not exists(Super)],
    Links = [{Name, 'Object'} || Name <- Missing] ++ [{Name, Super} || #row{name = Name, superclass = Super} <- Rows],
    true = ets:insert(?PARENTS, lists:flatmap(fun parents/1, Links)),
    true = ets:insert(?CLASSES, Rows),
    beamtalk_table_history:note([{class, Name} || #row{name = Name} <- Rows]).

-spec update_info(atom(), info()) -> ok.
update_info(Name, Info) ->
    true = ets:update_element(?CLASSES, Name, {#row.info, Info}),
    beamtalk_table_history:note([{class, Name}]).

%% @doc Removes a class. The instances that remain get their methods from `Heir'.
-spec delete(atom(), atom()) -> ok.
delete(Name, Heir) ->
    %% A class exists only while its lookups work.
    true = ets:delete(?CLASSES, Name),
    true = ets:delete(?PARENTS, class_key(Name)),
    true = ets:insert(?PARENTS, {Name, Heir}),
    beamtalk_table_history:note([{class, Name}]).

-spec insert_aliases([#{name := atom(), atom() => term()}]) -> ok.
insert_aliases(Aliases) ->
    true = ets:insert(?ALIASES, [{Name, Alias} || #{name := Name} = Alias <- Aliases]),
    beamtalk_table_history:note([{alias, Name} || #{name := Name} <- Aliases]).

-spec delete_alias(atom()) -> ok.
delete_alias(Name) ->
    beamtalk_table_history:note([{alias, Name} || _Taken <- ets:take(?ALIASES, Name)]).

row(#{name := Name, superclass := Superclass} = Info, Fields, ClassVars) ->
    Key = new_class_key(Name),
    #row{name = Name, superclass = Superclass, class_key = Key, fields = Fields, class_vars = ClassVars, info = Info}.

parents({Name, nil}) -> [{Name, nil}, {new_class_key(Name), 'Class'}];
parents({Name, Superclass}) -> [{Name, Superclass}, {new_class_key(Name), new_class_key(Superclass)}].

new_class_key(Name) -> binary_to_atom(<<(atom_to_binary(Name))/binary, " class">>).

column(Name, Position, Default) ->
    try
        ets:lookup_element(?CLASSES, Name, Position)
    catch
        error:badarg -> Default
    end.
