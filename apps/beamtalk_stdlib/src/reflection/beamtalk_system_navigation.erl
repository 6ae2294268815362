%% @doc The native methods of SystemNavigation. They search what the compiler recorded, and parse nothing.
-module(beamtalk_system_navigation).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([default/0, allClasses/1, implementorsOf/2, sendersOf/2, referencesTo/2, messagesSentBy/2]).
-export([fieldReadersOf/3, fieldWritersOf/3, methodsMatching/2, selectorsMatching/2, selectorsForClass/2]).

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
