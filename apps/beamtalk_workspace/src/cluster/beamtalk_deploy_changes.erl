%% @doc Compiles what a deploy has brought into changes that this node is sure to accept. Used inside a transaction.
%%
%% A class whose declaration differs is defined again, from that and from its methods as they are to be. Everything
%% else is a patch.
-module(beamtalk_deploy_changes).

-export([with_prepared/2, removals/1]).

-type plan() :: beamtalk_deploy_plan:plan().

-define(FILE_NAME, <<"deploy">>).
%% That of the fields in a declaration.
-define(INDENT, <<" ">>).

%% @doc Raises if anything is refused. The code is on loan to `Use', and the changes leave out `removals/1'.
-spec with_prepared(plan(), Use :: fun(([beamtalk_commit:change()]) -> Result)) -> Result.
with_prepared(#{items := Items, declarations := ForGenerated} = Plan, Use) ->
    Methods = maps:from_list([Each || {{_, Side, _}, _} = Each <- Items, Side =/= nil]),
    Needed = [Class || {{Class, _, _} = Id, <<>>} <- Items, original(Id, <<>>) =:= none],
    Declared = maps:merge(
        maps:with(Needed, ForGenerated), maps:from_list([{Name, Own} || {{Name, nil, nil}, #{} = Own} <- Items])
    ),
    {Definitions, Holds, World} = define(Declared, Methods),
    Patches =
        [Each || {{Class, _, _}, _} = Each <- maps:to_list(Methods), not is_map_key(Class, Declared)] ++
            lists:flatmap(fun({Class, Own}) -> patches_after(Class, Own, Methods) end, maps:to_list(Declared)),
    check_classes(Definitions, removals(Plan)),
    patch(Patches, {World, Declared}, Definitions, fun(Changes) ->
        beamtalk_commit:check(Changes),
        Result = Use(Changes),
        lists:foreach(fun beamtalk_code:let_go/1, Holds),
        Result
    end).

%% @doc The classes and protocols that are to go, in an order in which they can.
-spec removals(plan()) -> [atom()].
removals(#{items := Items}) ->
    beamtalk_class:subclasses_first([Class || {{Class, nil, nil}, nil} <- Items, beamtalk_class:exists(Class)]).

%%% Definitions

define(Declared, _Methods) when map_size(Declared) =:= 0 ->
    {[], [], beamtalk_live_world:current()};
define(Declared, Methods) ->
    Built = [Description || #{built := Description} <- maps:values(Declared)],
    Facts = lists:flatmap(fun beamtalk_built_class:facts/1, Built),
    Before = beamtalk_world:update(beamtalk_live_world:current(), Facts),
    Sources = [source(Name, Declaration, Methods) || {Name, #{text := _} = Declaration} <- maps:to_list(Declared)],
    Naming = fun(#{outline := #{words := Words}, scope := Scope}) ->
        Beside = [Source || #{scope := Own} = Source <- Sources, Own =:= Scope],
        beamtalk_namespace:running_options(Words, Scope, [Name || {Name, _} <- beamtalk_driver:declared(Beside)])
    end,
    {Named, World} = beamtalk_driver:join(Sources, Naming, Before),
    Keep = fun(_Source, #{module := Module} = Manifest, _Warnings) -> {Manifest, beamtalk_code:hold(Module)} end,
    {Definitions, Holds} = lists:unzip(lists:map(fun definition/1, beamtalk_driver:run(Named, World, {pool, Keep}))),
    {Definitions ++ [{define, beamtalk_built_class:compile(Each, World), loaded} || Each <- Built], Holds, World}.

source(Name, #{scope := Scope} = Declaration, Methods) ->
    File = <<?FILE_NAME/binary, " of ", (beamtalk_class_name:text(Name))/binary>>,
    Options = #{file => File, package => beamtalk_namespace:package(Scope)},
    Source = #{name => Name, scope => Scope, text => text(Name, Declaration, Methods), options => Options},
    beamtalk_driver:scan(Source#{docs => maps:get(docs, Declaration, #{})}, none).

text(Name, #{text := Declaration, methods := Sent}, Changed) ->
    Present = [
        {beamtalk_method_id:from(Own), Text}
     || #{origin := defined, source := Text} = Own <- beamtalk_lineage:own_methods(Name)
    ],
    Before = case beamtalk_class:exists(Name) of true -> maps:from_list(Present); false -> Sent end,
    After = maps:merge(Before, maps:filter(fun({Class, _, _}, _) -> Class =:= Name end, Changed)),
    Members =
        [beamtalk_method_text:indent(Text, ?INDENT) || {_, <<_, _/binary>> = Text} <- lists:sort(maps:to_list(After))],
    iolist_to_binary([Declaration, [["\n\n", ?INDENT | lists:join($\n, Lines)] || Lines <- Members], $\n]);
text(_Name, #{text := ProtocolOrAlias}, _Changed) ->
    ProtocolOrAlias.

%% They are made again after the definition, which would take them away. A built class has no text to hold any.
patches_after(Class, #{built := _, patches := Sent}, Changed) ->
    Own = maps:without(maps:keys(Changed), maps:from_list(own_patches(Class))),
    maps:to_list(maps:merge(Sent, Own));
patches_after(Class, _Declaration, Changed) ->
    [Each || {Id, _} = Each <- own_patches(Class), not is_map_key(Id, Changed)].

own_patches(Class) ->
    [
        {beamtalk_method_id:from(Own), Text}
     || #{origin := patch, source := Text} = Own <- beamtalk_lineage:own_methods(Class)
    ].

definition({#{name := Name, text := Text, docs := Docs}, {ok, {#{classes := Classes} = Manifest, Hold}, _Warnings}}) ->
    lists:member(Name, [Own || #{name := Own} <- beamtalk_class_commit:declarations(Manifest)]) orelse
        refuse(["the name ", beamtalk_class_name:text(Name), " means another class there"]),
    Documented = Manifest#{classes := [documented(Class, Docs) || Class <- Classes]},
    {{define, maps:merge(Documented, place(Name)), {typed, Text}}, Hold};
definition({_Source, {error, Diagnostics}}) ->
    beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics).

documented(#{fields := Fields, class_vars := Variables} = Class, Docs) ->
    With = fun(#{name := Name} = Each) -> Each#{doc := maps:get(Name, Docs, nil)} end,
    With(Class#{fields := lists:map(With, Fields), class_vars := lists:map(With, Variables)}).

%% A class keeps its file here, unless defining it as that file would take away the file's extensions or aliases.
place(Name) ->
    Path = beamtalk_saved:path(Name),
    Others = [Info || {_, _, Info} <- beamtalk_method_table:extensions()] ++
        lists:map(fun beamtalk_class:alias/1, beamtalk_class:aliases()),
    case Path =:= nil orelse lists:any(fun(Other) -> maps:find(owner, Other) =:= {ok, Path} end, Others) of
        true -> #{};
        false -> maps:with([path, source_file, source_hash], beamtalk_class:info(Name))
    end.

check_classes(Definitions, Removals) ->
    Superclasses =
        maps:from_list([{N, S} || {define, #{classes := Own}, _} <- Definitions, #{name := N, superclass := S} <- Own]),
    Missing = [S || S <- maps:values(Superclasses), not is_map_key(S, Superclasses), not beamtalk_class:exists(S)],
    Missing =:= [] orelse refuse(["it has no class ", beamtalk_class_name:text(hd(Missing))]),
    Orphans = [
        [beamtalk_class_name:text(Class), " has the subclass ", beamtalk_class_name:text(Below), " there"]
     || Class <- Removals,
        Below <- beamtalk_class:subclasses(Class) -- Removals,
        maps:get(Below, Superclasses, Class) =:= Class
    ],
    Orphans =:= [] orelse refuse(lists:join("; ", Orphans)).

%%% Patches

patch([], _Context, Changes, Use) ->
    Use(lists:reverse(Changes));
patch([{Id, nil} | Rest], Context, Changes, Use) ->
    patch(Rest, Context, [{remove_method, Id, #{}} | Changes], Use);
patch([{{Class, _, _} = Id, Source} | Rest], {World, Declared} = Context, Changes, Use) ->
    case is_map_key(Class, Declared) orelse original(Id, Source) of
        #{} = Original ->
            patch(Rest, Context, [{restore_method, Id, Original, #{}} | Changes], Use);
        _ ->
            Next = fun(Module, Method) -> patch(Rest, Context, [{put_method, Module, Method, #{}} | Changes], Use) end,
            beamtalk_patch:with_method(Id, Source, #{world => World, file => beamtalk_method_id:describe(Id)}, Next)
    end.

%% A primitive or a generated method cannot be compiled from its text.
original(Id, Source) ->
    case beamtalk_originals:find(Id) of
        #{source := Source} = Original -> Original;
        _ -> none
    end.

-spec refuse(iodata()) -> no_return().
refuse(Cause) -> beamtalk_workspace_error:raise(deploy_failed, Cause).
