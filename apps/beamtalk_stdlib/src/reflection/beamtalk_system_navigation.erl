%% @doc The native methods of SystemNavigation. They search what the compiler recorded, and parse nothing.
-module(beamtalk_system_navigation).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([default/0, allClasses/1, implementorsOf/2, sendersOf/2, referencesTo/2, messagesSentBy/2]).
-export([fieldReadersOf/3, fieldWritersOf/3, methodsMatching/2, selectorsMatching/2, selectorsForClass/2]).
-export([actorClasses/1, dnuHandlers/1, classesInPackage/2, subclassesOf/3]).
-export([extendersOf/2, extensionsBy/2, ffiSitesFor/2]).
-export([announcementSitesSentBy/2, announcementsSentBy/2, unimplementedSelectors/1, unusedSelectors/1]).
-export([runtimeCalledSelectors/1, isAnnouncementClass/2, isTestRunnerSelector/2, isPrimitiveMethod/3]).

-define(HOOK, 'doesNotUnderstand:args:').
-define(ANNOUNCING, ['announce:', 'announceAndWait:', 'announceAndWait:timeout:']).

-type navigation() :: #{?TAG := 'SystemNavigation'}.
-type site() :: #{class := beamtalk_class:object(), selector := atom(), line := pos_integer()}.

-spec default() -> navigation().
default() -> #{?TAG => 'SystemNavigation'}.

-spec allClasses(navigation()) -> [beamtalk_class:object()].
allClasses(_) -> lists:map(fun beamtalk_class:object/1, beamtalk_class:all()).

-spec implementorsOf(navigation(), term()) -> [beamtalk_class:object()].
implementorsOf(_, Selector) ->
    check(symbol, Selector, 'implementorsOf:'),
    [
        beamtalk_class:object(Name, Side)
     || Name <- beamtalk_class:all(), Side <- [instance, class], beamtalk_method:info(Name, Side, Selector) =/= none
    ].

-spec sendersOf(navigation(), term()) -> [site()].
sendersOf(_, Selector) ->
    check(symbol, Selector, 'sendersOf:'),
    sites(sends, Selector, beamtalk_method:all()).

-spec referencesTo(navigation(), term()) -> [site()].
referencesTo(_, Class) ->
    check(class, Class, 'referencesTo:'),
    sites(references, beamtalk_class:key(Class), beamtalk_method:all()).

-spec messagesSentBy(navigation(), term()) -> [#{selector := atom(), line := pos_integer()}].
messagesSentBy(_, Method) ->
    check({instance, 'CompiledMethod'}, Method, 'messagesSentBy:'),
    [#{selector => Selector, line => Line} || {Selector, Line} <- map_get(sends, Method)].

-spec fieldReadersOf(navigation(), term(), term()) -> [site()].
fieldReadersOf(_, Name, Class) -> sites(reads, Name, methods_that_see(Name, Class, 'fieldReadersOf:in:')).

-spec fieldWritersOf(navigation(), term(), term()) -> [site()].
fieldWritersOf(_, Name, Class) -> sites(writes, Name, methods_that_see(Name, Class, 'fieldWritersOf:in:')).

%% Instance methods see a field, and class methods a class variable.
methods_that_see(Variable, Class, Query) ->
    check(symbol, Variable, Query),
    check(class, Class, Query),
    Name = beamtalk_behaviour:class_name(Class),
    Sides = [Side || Side <- [instance, class], #{name := V} <- beamtalk_class:variables(Name, Side), V =:= Variable],
    Sides =:= [] andalso refuse(Query, io_lib:format("~ts has no field or class variable '~ts'", [Name, Variable])),
    [
        Method
     || Each <- beamtalk_class:with_descendants([Name]),
        Side <- Sides,
        Method <- beamtalk_method_table:infos(beamtalk_class:key(Each, Side))
    ].

-spec methodsMatching(navigation(), term()) -> [#{class := beamtalk_class:object(), selector := atom()}].
methodsMatching(_, Regex) ->
    check({instance, 'Regex'}, Regex, 'methodsMatching:'),
    [place(Method) || #{source := Source} = Method <- beamtalk_method:all(), beamtalk_regex:matches(Source, Regex)].

-spec selectorsMatching(navigation(), term()) -> [atom()].
selectorsMatching(_, Text) ->
    check(string, Text, 'selectorsMatching:'),
    Text =:= <<>> andalso refuse('selectorsMatching:', "Expected a String that is not empty"),
    Wanted = string:casefold(Text),
    [
        Selector
     || Selector <- lists:usort([Each || #{selector := Each} <- beamtalk_method:all()]),
        string:find(string:casefold(atom_to_binary(Selector)), Wanted) =/= nomatch
    ].

-spec selectorsForClass(navigation(), term()) -> [atom()].
selectorsForClass(_, Class) ->
    check(class, Class, 'selectorsForClass:'),
    Name = beamtalk_behaviour:class_name(Class),
    beamtalk_behaviour:selectors([beamtalk_class:key(Name, Side) || Side <- [instance, class]]).

%%% Classes and packages

-spec actorClasses(navigation()) -> [beamtalk_class:object()].
actorClasses(_) -> classes(fun(Name) -> beamtalk_class:is_kind_of(Name, 'Actor') end).

-spec dnuHandlers(navigation()) -> [beamtalk_class:object()].
dnuHandlers(_) -> classes(fun(Name) -> beamtalk_method:info(Name, instance, ?HOOK) =/= none end).

-spec classesInPackage(navigation(), term()) -> [beamtalk_class:object()].
classesInPackage(_, Package) -> classes(in_package(Package, 'classesInPackage:')).

-spec subclassesOf(navigation(), term(), term()) -> [beamtalk_class:object()].
subclassesOf(_, Class, Package) ->
    check(class, Class, 'subclassesOf:in:'),
    IsIn = in_package(Package, 'subclassesOf:in:'),
    [Each || Each <- beamtalk_dispatch:send(Class, allSubclasses, []), IsIn(beamtalk_class:name(Each))].

classes(IsWanted) ->
    Named = [{beamtalk_class_name:text(Name), Name} || Name <- beamtalk_class:all(), IsWanted(Name)],
    [beamtalk_class:object(Name) || {_, Name} <- lists:sort(Named)].

in_package(Symbol, Query) when is_atom(Symbol), Symbol =/= nil ->
    in_package(atom_to_binary(Symbol), Query);
in_package(Package, Query) ->
    check(string, Package, Query),
    _ = beamtalk_package:named(Package),
    fun(Name) -> package_of(Name) =:= Package end.

package_of(Class) -> hd([Package || #{package := Package} <- [beamtalk_class:info(Class)]] ++ [nil]).

-spec extendersOf(navigation(), term()) -> [map()].
extendersOf(_, Class) ->
    check(class, Class, 'extendersOf:'),
    Name = beamtalk_behaviour:class_name(Class),
    Packages = lists:usort([Package || #{class := Each, added_by := Package} <- extensions(), Each =:= Name]),
    [beamtalk_package:named(Package) || Package <- Packages, beamtalk_packages:find(Package) =/= none].

-spec extensionsBy(navigation(), term()) -> [#{class := beamtalk_class:object(), selector := atom()}].
extensionsBy(_, Package) ->
    check({instance, 'Package'}, Package, 'extensionsBy:'),
    [place(Method) || #{added_by := Name} = Method <- extensions(), Name =:= map_get(name, Package)].

extensions() ->
    [Method || #{added_by := Package, class := Class} = Method <- beamtalk_method:all(), Package =/= package_of(Class)].

%%% Calls to Erlang, and announcements

-spec ffiSitesFor(navigation(), term()) -> [site()].
ffiSitesFor(_, Text) ->
    check(string, Text, 'ffiSitesFor:'),
    case re:run(Text, "^([^:/]+):([^:/]+)(?:/([0-9]+))?\\z", [{capture, [1, 2, 3], binary}]) of
        {match, [Module, Function, Arity]} ->
            [
                (place(Method))#{line => Line}
             || #{erlang_calls := Calls} = Method <- beamtalk_method:all(),
                {{M, F, A}, Line} <- Calls,
                {atom_to_binary(M), atom_to_binary(F)} =:= {Module, Function},
                Arity =:= <<>> orelse binary_to_integer(Arity) =:= A
            ];
        nomatch ->
            refuse('ffiSitesFor:', "Expected a String such as \"lists:seq\" or \"lists:seq/2\"")
    end.

-spec announcementSitesSentBy(navigation(), term()) -> [map()].
announcementSitesSentBy(_, Class) -> announcements(Class, 'announcementSitesSentBy:').

-spec announcementsSentBy(navigation(), term()) -> [beamtalk_class:object()].
announcementsSentBy(_, Class) ->
    Sent =
        [beamtalk_class:name(Event) || #{announcementClass := Event} <- announcements(Class, 'announcementsSentBy:')],
    classes(fun(Name) -> lists:member(Name, Sent) end).

announcements(Class, Query) ->
    check(class, Class, Query),
    [
        (place(Method))#{line => Line, announcementClass => beamtalk_class:object(Event)}
     || Side <- [instance, class],
        Method <- beamtalk_method_table:infos(beamtalk_class:key(beamtalk_behaviour:class_name(Class), Side)),
        {{Selector, Event}, Line} <- map_get(given_instances, Method),
        lists:member(Selector, ?ANNOUNCING),
        beamtalk_class:is_kind_of(Event, 'Announcement')
    ].

-spec isAnnouncementClass(navigation(), term()) -> boolean().
isAnnouncementClass(_, ?CLASS_OBJECT(Name)) -> beamtalk_class:is_kind_of(Name, 'Announcement');
isAnnouncementClass(_, _Other) -> false.

%%% What is missing, and what is left over

-spec unimplementedSelectors(navigation()) -> [#{selector := atom(), sites := [site()]}].
unimplementedSelectors(_) ->
    Methods = beamtalk_method:all(),
    Defined = maps:from_keys([Selector || #{selector := Selector} <- Methods], true),
    Sites = [
        {Selector, (place(Method))#{line => Line}}
     || #{sends := Sends} = Method <- Methods,
        {Selector, Line} <- Sends,
        not is_map_key(Selector, Defined),
        not goes_to_own_hook(Selector, Method)
    ],
    Grouped = maps:groups_from_list(fun({Selector, _}) -> Selector end, fun({_, Site}) -> Site end, Sites),
    [#{selector => Selector, sites => Own} || {Selector, Own} <- lists:sort(maps:to_list(Grouped))].

goes_to_own_hook(Selector, #{class := Class, side := Side, conduct := #{self_sends := Sends}}) ->
    case lists:member(Selector, Sends) andalso beamtalk_method:find(Class, Side, ?HOOK) of
        #{class := Owner} -> not beamtalk_class:is_library(Owner) orelse Owner =:= Class;
        _ -> false
    end.

-spec unusedSelectors(navigation()) -> [#{class := beamtalk_class:object(), selector := atom()}].
unusedSelectors(Navigation) ->
    Methods = beamtalk_method:all(),
    Sent = [Selector || #{sends := Sends} <- Methods, {Selector, _Line} <- Sends],
    Used = maps:from_keys(runtimeCalledSelectors(Navigation) ++ Sent, true),
    [
        place(Method)
     || #{selector := Selector, class := Class, origin := Origin} = Method <- Methods,
        not is_map_key(Selector, Used),
        Origin =:= defined orelse Origin =:= patch,
        not is_primitive(Method),
        not (beamtalk_class:is_kind_of(Class, 'TestCase') andalso isTestRunnerSelector(Navigation, Selector))
    ].

-spec runtimeCalledSelectors(navigation()) -> [atom()].
runtimeCalledSelectors(_) ->
    [
        initialize, 'initialize:', 'terminate:', 'handleInfo:', ?HOOK, printString, displayString, inspect, hash,
        asJson, children, childClass, strategy, maxRestarts, restartWindow, supervisionSpec, setUpOnce, tearDownOnce
    ].

-spec isTestRunnerSelector(navigation(), term()) -> boolean().
isTestRunnerSelector(_, Selector) ->
    check(symbol, Selector, 'isTestRunnerSelector:'),
    lists:member(Selector, [setUp, tearDown]) orelse lists:prefix("test", atom_to_list(Selector)).

-spec isPrimitiveMethod(navigation(), term(), term()) -> boolean().
isPrimitiveMethod(_, Selector, Class) ->
    check(symbol, Selector, 'isPrimitiveMethod:in:'),
    check(class, Class, 'isPrimitiveMethod:in:'),
    is_primitive(beamtalk_method_table:info(beamtalk_class:key(Class), Selector)).

is_primitive(#{impl := {Sort, _}}) -> Sort =:= primitive orelse Sort =:= intrinsic;
is_primitive(_Method) -> false.

sites(Fact, Name, Methods) ->
    [(place(Method))#{line => Line} || Method <- Methods, {Each, Line} <- map_get(Fact, Method), Each =:= Name].

place(#{class := Name, side := Side, selector := Selector}) ->
    #{class => beamtalk_class:object(Name, Side), selector => Selector}.

check(Type, Value, Query) ->
    beamtalk_argument:is(Type, Value) orelse
        refuse(Query, beamtalk_error:hint(beamtalk_argument:mismatch(Type, Value, {'SystemNavigation', Query}))).

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Query, Problem) ->
    Message = unicode:characters_to_binary([atom_to_binary(Query), " ", Problem]),
    beamtalk_error:raise_user_error('SystemNavigation', Message).
