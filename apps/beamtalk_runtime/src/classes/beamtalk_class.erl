%% @doc Class objects, and questions about classes by name. None of them asks a process.
%%
%% A class object is made of its name alone, so it is equal to itself across patches, reloads and restarts.
-module(beamtalk_class).

-include("beamtalk_terms.hrl").

-export([object/1, object/2, fetch/1, not_found/1, is_class/1, name/1, side/1, key/1, key/2, from_key/1]).
-export([exists/1, all/0, info/1, is_library/1, superclass/1, ancestry/1, is_kind_of/2]).
-export([subclasses/1, all_subclasses/1, with_descendants/1, subclasses_first/1, fields/1, class_vars/1, variables/2]).
-export([protocol/1, protocols/0, alias/1, aliases/0]).
-export([work_out_object/1]).
-export_type([object/0, side/0]).

-type object() :: #beamtalk_object{address :: class | metaclass}.
-type side() :: beamtalk_manifest:side().

%%% Class objects

%% @doc The class of that name, whether or not it exists.
-spec object(atom()) -> object().
object(Name) -> beamtalk_fact_cache:find(object, Name, fun ?MODULE:work_out_object/1).

-spec work_out_object(atom()) -> object().
work_out_object(Name) -> #beamtalk_object{class = beamtalk_class_table:class_key(Name), detail = Name, address = class}.

%% @doc The class for the instance side, and the metaclass for the class side.
-spec object(atom(), side()) -> object().
object(Name, instance) -> object(Name);
object(Name, class) -> ?METACLASS(Name).

%% @doc The class for `Till', and the metaclass for `Till class'.
-spec find(atom()) -> {ok, object()} | error.
find(Key) ->
    {Name, Side} = from_key(Key),
    case exists(Name) of
        true -> {ok, object(Name, Side)};
        false -> error
    end.

-spec fetch(atom()) -> object().
fetch(Key) ->
    case find(Key) of
        {ok, Class} -> Class;
        error -> not_found(Key)
    end.

-spec not_found(atom()) -> no_return().
not_found(Name) -> beamtalk_error:raise(beamtalk_error:new(class_not_found, Name)).

%% @doc True for metaclasses too.
-spec is_class(term()) -> boolean().
is_class(Term) -> ?IS_CLASS_OR_METACLASS(Term).

%% @doc For a metaclass, the name of the class that it describes.
-spec name(object()) -> atom().
name(#beamtalk_object{detail = Name}) -> Name.

%% @doc The side whose methods the object holds.
-spec side(object()) -> side().
side(?CLASS_OBJECT(_)) -> instance;
side(?METACLASS(_)) -> class.

%% @doc The key of the methods that the object holds, which is also how it prints.
-spec key(object()) -> beamtalk_class_table:key().
key(Class) -> key(name(Class), side(Class)).

-spec key(atom(), side()) -> beamtalk_class_table:key().
key(Name, instance) -> Name;
key(Name, class) -> beamtalk_class_table:class_key(Name).

-spec from_key(beamtalk_class_table:key()) -> {atom(), side()}.
from_key(Key) ->
    Text = atom_to_binary(Key),
    Size = byte_size(Text) - byte_size(<<" class">>),
    case Text of
        <<Name:Size/binary, " class">> -> {binary_to_atom(Name), class};
        _ -> {Key, instance}
    end.

%%% The hierarchy

-spec exists(atom()) -> boolean().
exists(Name) -> beamtalk_class_table:exists(Name).

%% @doc Sorted, as are the lists of subclasses, protocols and aliases.
-spec all() -> [atom()].
all() -> lists:sort([Name || {Name, _} <- beamtalk_class_table:superclasses()]).

-spec info(atom()) -> beamtalk_class_table:info() | none.
info(Name) -> beamtalk_class_table:info(Name).

-spec is_library(atom()) -> boolean().
is_library(Name) ->
    case info(Name) of
        #{package := ?LIBRARY} -> true;
        _ -> false
    end.

-spec superclass(beamtalk_class_table:key()) -> beamtalk_class_table:key() | nil.
superclass(Key) ->
    case beamtalk_class_table:parent(Key) of
        none -> nil;
        Parent -> Parent
    end.

%% @doc The order of lookup, from `Key' itself to the root. A class side goes on into `Class'.
-spec ancestry(beamtalk_class_table:key()) -> [beamtalk_class_table:key(), ...].
ancestry(Key) -> beamtalk_hierarchy:ancestry(Key).

-spec is_kind_of(beamtalk_class_table:key(), beamtalk_class_table:key()) -> boolean().
is_kind_of(Key, Ancestor) -> beamtalk_hierarchy:is_kind_of(Key, Ancestor).

-spec subclasses(atom()) -> [atom()].
subclasses(Name) -> lists:sort([Child || {Child, Parent} <- beamtalk_class_table:superclasses(), Parent =:= Name]).

-spec all_subclasses(atom()) -> [atom()].
all_subclasses(Name) -> with_descendants([Name]) -- [Name].

%% @doc These classes and everything below them.
-spec with_descendants([atom()]) -> [atom()].
with_descendants([]) ->
    [];
with_descendants(Names) ->
    AddChild = fun({Child, Parent}, Children) -> Children#{Parent => [Child | maps:get(Parent, Children, [])]} end,
    Children = lists:foldl(AddChild, #{}, beamtalk_class_table:superclasses()),
    lists:sort(maps:keys(descend(Names, Children, #{}))).

%% @doc The order in which classes can be removed.
-spec subclasses_first([atom()]) -> [atom()].
subclasses_first(Names) -> [Name || {_Depth, Name} <- lists:sort([{-length(ancestry(Name)), Name} || Name <- Names])].

descend([], _Children, Seen) -> Seen;
descend([Name | Rest], Children, Seen) when is_map_key(Name, Seen) -> descend(Rest, Children, Seen);
descend([Name | Rest], Children, Seen) -> descend(maps:get(Name, Children, []) ++ Rest, Children, Seen#{Name => true}).

%%% Variables

-spec fields(atom()) -> [beamtalk_class_table:variable()].
fields(Name) -> variables(Name, instance).

-spec class_vars(atom()) -> [beamtalk_class_table:variable()].
class_vars(Name) -> variables(Name, class).

%% @doc Inherited ones first. One that is declared again keeps its place and takes the nearer declaration.
-spec variables(atom(), side()) -> [beamtalk_class_table:variable()].
variables(nil, _Side) ->
    [];
variables(Name, Side) ->
    case {variables(superclass(Name), Side), beamtalk_class_table:variables(Name, Side)} of
        {[], Own} -> Own;
        {Inherited, Own} -> lists:foldl(fun redeclare/2, Inherited, Own)
    end.

redeclare(#{name := Name} = Variable, [#{name := Name} | Rest]) -> [Variable | Rest];
redeclare(Variable, [Other | Rest]) -> [Other | redeclare(Variable, Rest)];
redeclare(Variable, []) -> [Variable].

%%% Protocols and aliases

-spec protocol(atom()) -> beamtalk_manifest:protocol() | none.
protocol(Name) ->
    case info(Name) of
        #{protocol := Protocol} -> Protocol;
        _ -> none
    end.

-spec protocols() -> [atom()].
protocols() -> [Name || Name <- subclasses('Protocol'), protocol(Name) =/= none].

-spec alias(atom()) -> beamtalk_manifest:alias() | none.
alias(Name) -> beamtalk_class_table:alias(Name).

-spec aliases() -> [atom()].
aliases() -> lists:sort(beamtalk_class_table:aliases()).
