%% @doc Turns what the compiler reports of a module into what the class and method tables store.
-module(beamtalk_definition).

-export([from_manifest/1, entry/3, place/1, blank_class/2, blank_method/3]).
-export_type([definition/0, class/0]).

%% `owner' stays the same when a file is loaded again, so that the extensions which it has lost can be found.
-type definition() :: #{
    owner := term(),
    classes := [class()],
    aliases := [beamtalk_manifest:alias()],
    extensions := [beamtalk_method_table:entry()]
}.
-type class() :: #{
    info := beamtalk_class_table:info(),
    fields := [beamtalk_class_table:variable()],
    class_vars := [beamtalk_class_table:variable()],
    entries := [beamtalk_method_table:entry()]
}.
-type home() :: {module(), beamtalk_code:hold()}.

-spec from_manifest(beamtalk_manifest:t()) -> definition().
from_manifest(#{module := Module, classes := Classes, protocols := Protocols} = Manifest) ->
    Home = {Module, beamtalk_code:hold(Module)},
    Source = maps:merge(
        #{file => nil, source_file => nil, path => nil, source_hash => nil, package => nil},
        maps:with([module, file, source_file, path, source_hash, package], Manifest)
    ),
    #{package := Package} = Source,
    Owner = owner(Source),
    AllClasses = Classes ++ [protocol_class(Protocol#{package => Package}) || Protocol <- Protocols],
    #{
        owner => Owner,
        classes => [class(maps:merge(Class, Source), Home) || Class <- AllClasses],
        aliases => [Alias#{package => Package, owner => Owner} || Alias <- maps:get(aliases, Manifest)],
        extensions => [
            entry(Method#{owner => Owner, added_by => Package}, extension, Home)
         || Method <- maps:get(extensions, Manifest)
        ]
    }.

%% @doc A method made at run time brings its own fun, under `code'.
-spec entry(map(), defined | extension | patch, home()) -> beamtalk_method_table:entry().
entry(#{code := Fun, impl := {Convention, _}} = Method, Origin, _Home) ->
    {place(Method), {Convention, Fun}, (maps:remove(code, Method))#{module => nil, origin => Origin}};
entry(Method, Origin, {Module, _} = Home) ->
    {place(Method), impl(Method, Home), Method#{module => Module, origin => Origin}}.

%% @doc A manifest's class with nothing in it, for one that has no source.
-spec blank_class(atom(), atom()) -> beamtalk_manifest:class().
blank_class(Name, Superclass) ->
    #{
        name => Name,
        superclass => Superclass,
        kind => object,
        modifiers => [],
        package => nil,
        native => nil,
        doc => nil,
        line => 1,
        span => {0, 0},
        fields => [],
        class_vars => [],
        methods => []
    }.

%% @doc A manifest's method with nothing in it, for one that has no source.
-spec blank_method(atom(), beamtalk_class:side(), atom()) -> beamtalk_manifest:method().
blank_method(Class, Side, Selector) ->
    #{
        class => Class,
        side => Side,
        selector => Selector,
        modifiers => [],
        doc => nil,
        source => <<>>,
        signature => atom_to_binary(Selector),
        params => [],
        return_type => nil,
        line => 1,
        span => {0, 0},
        inlined => false,
        sends => [],
        references => [],
        erlang_calls => [],
        given_instances => [],
        reads => [],
        writes => [],
        conduct => #{writes => [], self_sends => []},
        assumes => #{owner => any, selectors => []},
        impl => {plain, nil}
    }.

owner(#{path := nil, package := nil, module := Module, source_file := nil}) -> {anonymous, Module, make_ref()};
owner(#{path := nil, package := Package, file := File}) -> {Package, File};
owner(#{path := Path}) -> Path.

protocol_class(#{name := Name, doc := Doc} = Protocol) ->
    (blank_class(Name, 'Protocol'))#{modifiers := [abstract], doc := Doc, protocol => Protocol}.

class(#{name := Name, methods := Methods, fields := Fields, class_vars := ClassVars} = Class, Home) ->
    Written = [entry(Method, defined, Home) || Method <- Methods],
    Generated = [Entry || {Place, _, _} = Entry <- generated(Class), not lists:keymember(Place, 1, Written)],
    #{
        info => maps:remove(methods, Class),
        fields => [variable(Field, Name, Home) || Field <- Fields],
        class_vars => [variable(Variable, Name, Home) || Variable <- ClassVars],
        entries => Written ++ Generated
    }.

variable(#{default := {function, Function}} = Variable, Class, {Module, Hold}) ->
    Variable#{class => Class, code => {Module, Function, Hold}};
variable(Variable, Class, _Home) ->
    Variable#{class => Class}.

%% @doc Where a method's row is.
-spec place(#{class := atom(), side := atom(), selector := atom(), _ => _}) -> beamtalk_method_table:place().
place(#{class := Class, side := Side, selector := Selector}) -> {beamtalk_class:key(Class, Side), Selector}.

%% What compiled code would do in place runs in the sender also when it is looked up.
impl(#{impl := delegate}, _Home) -> delegate;
impl(#{impl := {intrinsic, Name}}, _Home) -> {in_sender, {beamtalk_intrinsics, Name, none}};
impl(#{impl := {primitive, Name}, class := Class}, _Home) ->
    case atom_to_binary(Name) of
        <<"sender ", _/binary>> -> {in_sender, {primitives_module(Class), Name, none}};
        _ -> {plain, {primitives_module(Class), Name, none}}
    end;
impl(#{impl := {plain, Function}, inlined := true}, {Module, Hold}) -> {in_sender, {Module, Function, Hold}};
impl(#{impl := {Convention, Function}}, {Module, Hold}) -> {Convention, {Module, Function, Hold}}.

primitives_module(Class) ->
    Name = beamtalk_class_name:snake_case(beamtalk_class_name:text(Class)),
    binary_to_atom(<<"beamtalk_", Name/binary, "_primitives">>).

%%% What a Value class gets for its fields

generated(#{built := true}) ->
    [];
generated(#{constructor := Selector, name := Class, fields := Fields}) when Selector =/= nil ->
    [constructor(Class, Selector, Fields) | [getter(Class, F) || F <- Fields]] ++ [wither(Class, F) || F <- Fields];
generated(_Class) ->
    [].

getter(Class, #{name := Name, type := Type, doc := Doc}) ->
    generated(Class, instance, Name, {getter, Name}, [], Type, Doc).

wither(Class, #{name := Name} = Field) ->
    <<First, Rest/binary>> = atom_to_binary(Name),
    Selector = <<"with", (capital(First)), Rest/binary, ":">>,
    Doc = <<"A copy with another `", First, Rest/binary, "`.">>,
    generated(Class, instance, binary_to_atom(Selector), {wither, Name}, [Field], beamtalk_type:named('Self'), Doc).

constructor(Class, Selector, Fields) ->
    Names = [Name || #{name := Name} <- Fields],
    Doc = <<"An instance with these fields.">>,
    generated(Class, class, Selector, {constructor, Class, Names}, Fields, beamtalk_type:named(Class), Doc).

generated(Class, Side, Selector, Impl, Fields, ReturnType, Doc) ->
    Params = [{Name, Type} || #{name := Name, type := Type} <- Fields],
    Method = (blank_method(Class, Side, Selector))#{
        signature := iolist_to_binary([header(Impl, Selector, Params) | annotation(" -> ", ReturnType)]),
        params := Params,
        return_type := ReturnType,
        doc := Doc,
        module => nil,
        origin => generated
    },
    {place(Method), Impl, Method}.

%% A constructor's selector may have been shortened, so its keywords come from the fields.
header({constructor, _, _}, _Selector, Params) ->
    lists:join(" ", [[atom_to_binary(Name), ": ", parameter(Param)] || {Name, _} = Param <- Params]);
header(_Impl, Selector, Params) ->
    [atom_to_binary(Selector) | [[" ", parameter(Param)] || Param <- Params]].

parameter({Name, Type}) -> [atom_to_binary(Name) | annotation(" :: ", Type)].

annotation(_Mark, nil) -> [];
annotation(Mark, Type) -> [Mark, beamtalk_type:text(Type)].

capital(Letter) when Letter >= $a, Letter =< $z -> Letter - $a + $A;
capital(Other) -> Other.
