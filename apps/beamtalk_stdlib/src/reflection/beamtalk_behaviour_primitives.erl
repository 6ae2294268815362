%% @doc The primitives of Behaviour. They read the class and method tables in the caller's process.
-module(beamtalk_behaviour_primitives).

-export([name/1, superclass/1, allSuperclasses/1, superclassChain/1, subclasses/1, allSubclasses/1]).
-export(['inheritsFrom:'/2, 'includesBehaviour:'/2]).
-export([methods/1, allMethods/1, 'includesSelector:'/2, 'canUnderstand:'/2, 'whichClassIncludesSelector:'/2, '>>'/2]).
-export([fieldNames/1, allFieldNames/1, classVarNames/1, allClassVarNames/1]).
-export([doc/1, 'doc:'/2, 'docForMethod:'/2, 'setDocForMethod:to:'/3, 'conformsTo:'/2, protocols/1, sourceFile/1]).
-export(['precheckCompile:source:'/3]).
-export(['compile:source:'/3, 'tryCompile:source:'/3, 'removeSelector:'/2, 'removeSelector:ifAbsent:'/3]).
-export([reload/1, removeFromSystem/1]).

-import(beamtalk_behaviour, [ancestry/1, class_name/1, info/1, key/1]).

-type class() :: beamtalk_class:object().

%%% The hierarchy

-spec name(class()) -> atom().
name(Class) -> beamtalk_class_name:shown(key(Class)).

-spec superclass(class()) -> class() | nil.
superclass(Class) ->
    case beamtalk_class:superclass(key(Class)) of
        nil -> nil;
        Key -> beamtalk_behaviour:object(Key)
    end.

-spec allSuperclasses(class()) -> [class()].
allSuperclasses(Class) -> lists:map(fun beamtalk_behaviour:object/1, tl(ancestry(Class))).

-spec superclassChain(class()) -> [class()].
superclassChain(Class) ->
    Last = beamtalk_class:key('Object', beamtalk_class:side(Class)),
    {Below, Rest} = lists:splitwith(fun(Key) -> Key =/= Last end, ancestry(Class)),
    lists:map(fun beamtalk_behaviour:object/1, Below ++ lists:sublist(Rest, 1)).

-spec subclasses(class()) -> [class()].
subclasses(Class) -> on_side_of(Class, beamtalk_class:subclasses(class_name(Class))).

-spec allSubclasses(class()) -> [class()].
allSubclasses(Class) -> on_side_of(Class, beamtalk_class:all_subclasses(class_name(Class))).

on_side_of(Class, Names) -> [beamtalk_class:object(Name, beamtalk_class:side(Class)) || Name <- Names].

-spec 'inheritsFrom:'(class(), term()) -> boolean().
'inheritsFrom:'(Class, Other) -> 'includesBehaviour:'(Class, Other) andalso Class =/= Other.

-spec 'includesBehaviour:'(class(), term()) -> boolean().
'includesBehaviour:'(Class, Other) ->
    beamtalk_class:is_class(Other) andalso lists:member(beamtalk_class:key(Other), ancestry(Class)).

%%% Methods

-spec methods(class()) -> [atom()].
methods(Class) -> beamtalk_method_table:selectors(key(Class)).

-spec allMethods(class()) -> [atom()].
allMethods(Class) -> beamtalk_behaviour:selectors(ancestry(Class)).

-spec 'includesSelector:'(class(), term()) -> boolean().
'includesSelector:'(Class, Selector) -> beamtalk_method_table:info(key(Class), Selector) =/= none.

-spec 'canUnderstand:'(class(), term()) -> boolean().
'canUnderstand:'(Class, Selector) -> reached(Class, Selector) =/= none.

-spec 'whichClassIncludesSelector:'(class(), term()) -> class() | nil.
'whichClassIncludesSelector:'(Class, Selector) ->
    case reached(Class, Selector) of
        #{class := Owner, side := Side} -> beamtalk_class:object(Owner, Side);
        none -> nil
    end.

-spec '>>'(class(), term()) -> map() | nil.
'>>'(Class, Selector) ->
    case method(Class, symbol(Selector, Class, '>>')) of
        none -> nil;
        Method -> beamtalk_method:object(Method)
    end.

reached(Class, Selector) -> beamtalk_method:find(class_name(Class), beamtalk_class:side(Class), Selector).

%% A lookup on the class side goes on into Class, whose methods are not class methods.
method(Class, Selector) ->
    Side = beamtalk_class:side(Class),
    case reached(Class, Selector) of
        #{side := Side} = Method -> Method;
        _ -> none
    end.

%%% Variables

-spec fieldNames(class()) -> [atom()].
fieldNames(Class) -> names(map_get(fields, info(Class))).

-spec allFieldNames(class()) -> [atom()].
allFieldNames(Class) -> names(beamtalk_class:fields(class_name(Class))).

-spec classVarNames(class()) -> [atom()].
classVarNames(Class) -> names(map_get(class_vars, info(Class))).

-spec allClassVarNames(class()) -> [atom()].
allClassVarNames(Class) -> names(beamtalk_class:class_vars(class_name(Class))).

names(Variables) -> [Name || #{name := Name} <- Variables].

%%% Documentation, protocols and origin

-spec doc(class()) -> binary() | nil.
doc(Class) -> map_get(doc, info(Class)).

-spec 'doc:'(class(), term()) -> class().
'doc:'(Class, Text) -> changed(Class, beamtalk_class_registry:set_doc(class_name(Class), text(Text, Class, 'doc:'))).

-spec 'docForMethod:'(class(), term()) -> binary() | nil.
'docForMethod:'(Class, Selector) ->
    case method(Class, Selector) of
        #{doc := Doc} -> Doc;
        none -> nil
    end.

-spec 'setDocForMethod:to:'(class(), term(), term()) -> class().
'setDocForMethod:to:'(Class, Selector, Text) ->
    Doc = text(Text, Class, 'setDocForMethod:to:'),
    case method(Class, symbol(Selector, Class, 'setDocForMethod:to:')) of
        #{class := Owner, side := Side} -> changed(Class, beamtalk_class_registry:set_doc(Owner, Side, Selector, Doc));
        none -> Class
    end.

changed(Class, {ok, ok}) -> Class;
changed(_Class, {error, Error}) -> beamtalk_error:raise(Error).

-spec 'conformsTo:'(class(), term()) -> boolean().
'conformsTo:'(Class, Protocol) -> beamtalk_protocol:conforms(class_name(Class), Protocol).

-spec protocols(class()) -> [atom()].
protocols(Class) -> beamtalk_protocol:of_class(class_name(Class)).

-spec sourceFile(class()) -> binary() | nil.
sourceFile(Class) -> map_get(source_file, info(Class)).

%%% Changes, which need the workspace

-spec 'compile:source:'(class(), term(), term()) -> class().
'compile:source:'(Class, Selector, Source) -> compile(Class, Selector, Source, durable).

-spec 'tryCompile:source:'(class(), term(), term()) -> class().
'tryCompile:source:'(Class, Selector, Source) -> compile(Class, Selector, Source, ephemeral).

compile(Class, Selector, Source, Intent) ->
    ok = beamtalk_workspace_api:compile(class_name(Class), beamtalk_class:side(Class), Selector, Source, Intent),
    Class.

-spec 'precheckCompile:source:'(class(), term(), term()) -> map().
'precheckCompile:source:'(Class, Selector, Source) ->
    beamtalk_workspace_api:precheck(class_name(Class), beamtalk_class:side(Class), Selector, Source).

-spec 'removeSelector:'(class(), term()) -> class().
'removeSelector:'(Class, Selector) ->
    Symbol = symbol(Selector, Class, 'removeSelector:'),
    ok = beamtalk_workspace_api:remove_method(class_name(Class), beamtalk_class:side(Class), Symbol),
    Class.

-spec 'removeSelector:ifAbsent:'(class(), term(), term()) -> term().
'removeSelector:ifAbsent:'(Class, Selector, Block) ->
    case 'includesSelector:'(Class, symbol(Selector, Class, 'removeSelector:ifAbsent:')) of
        true -> 'removeSelector:'(Class, Selector);
        false -> beamtalk_dispatch:send(Block, value, [])
    end.

-spec reload(class()) -> class().
reload(Class) ->
    ok = beamtalk_workspace_api:reload(class_name(Class)),
    Class.

-spec removeFromSystem(class()) -> nil.
removeFromSystem(Class) ->
    ok = beamtalk_workspace_api:remove_class(class_name(Class)),
    nil.

%%% Arguments

symbol(Value, Class, Selector) -> beamtalk_argument:check(symbol, Value, {key(Class), Selector}).

text(nil, _Class, _Selector) -> nil;
text(Value, Class, Selector) -> beamtalk_argument:check(string, Value, {key(Class), Selector}).
