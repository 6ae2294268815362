-module(beamtalk_world_tests).

-include_lib("eunit/include/eunit.hrl").

-define(SOURCE, <<
    "type Slot = #free | (Integer \\ #none) & Printable | Crate class\n"
    "Collection(E) subclass: Crate(E :: Printable)\n"
    "  field: items :: List(E)\n"
    "  sealed at: index :: Integer or: other -> E | Nil => self find: index\n"
>>).

a_world_answers_the_interface_that_the_manifest_has_test() ->
    Protocol = <<"Protocol define: Stack(E) extending: Printable\n  push: item :: E -> Self\n">>,
    Facts = lists:append([beamtalk_world:facts_of(outline(Source)) || Source <- [?SOURCE, Protocol]]),
    World = beamtalk_world:new(Facts),
    ?assertEqual([alias, class, conduct, method, protocol], lists:usort([element(1, Key) || {Key, _} <- Facts])),
    [assert_within(beamtalk_world:fact(World, Key), Declaration) || {Key, Declaration} <- Facts],
    ?assertMatch(
        #{params := [{index, {named, 'Integer', []}}, {other, nil}], return_type := {union, [_, _]}},
        beamtalk_world:fact(World, {method, 'Crate', instance, 'at:or:'})
    ).

a_type_is_written_as_it_was_test() ->
    #{aliases := [#{definition := Type}]} = outline(?SOURCE),
    ?assertEqual(<<"#free | (Integer \\ #none) & Printable | Crate class">>, beamtalk_type:text(Type)).

an_update_leaves_the_old_world_as_it_was_test() ->
    Before = beamtalk_world:new(beamtalk_world:facts_of(outline(?SOURCE))),
    After = beamtalk_world:update(Before, [{{class, 'Crate'}, none}]),
    ?assertEqual([['Crate'], []], [beamtalk_world:fact(World, class_names) || World <- [Before, After]]).

the_deepest_type_can_be_kept_and_collected_test() ->
    Deep = iolist_to_binary(["type Deep = ", lists:duplicate(330, "A | B & List("), "A", lists:duplicate(330, ")")]),
    #{aliases := [#{definition := Type}]} = Outline = outline(Deep),
    Kept = beamtalk_world:fact(beamtalk_world:new(beamtalk_world:facts_of(Outline)), {alias, 'Deep'}),
    true = garbage_collect(),
    ?assertMatch(#{definition := Type}, Kept).

a_compile_answers_the_facts_that_it_read_test() ->
    Class = outline(<<"Value subclass: Relay\n  second => self third\n  third => 3\n  unrelated => 4">>),
    Options = #{input => {method, 'Relay', instance}, world => beamtalk_world:new(beamtalk_world:facts_of(Class))},
    {ok, {_, #{depends_on := Read, extensions := [Method]}}, _} =
        beamtalk_compiler:to_core(<<"first => self second">>, Options),
    ?assertEqual([second, third], lists:sort([Selector || {conduct, 'Relay', instance, Selector} <- Read])),
    ?assert(lists:member({class, 'Relay'}, Read)),
    ?assertMatch(#{assumes := #{selectors := [second, third]}}, Method).

the_live_world_follows_every_kind_of_change_test_() ->
    {timeout, 60, fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        Keys = [{class, 'WorldTill'}, {method, 'WorldTill', instance, total}, {alias, 'WorldCoin'}],
        After = fun(Input) ->
            {ok, _} = beamtalk:eval(Input),
            [beamtalk_world:fact(beamtalk_live_world:current(), Key) || Key <- Keys]
        end,
        ?assertMatch([#{fields := []}, none, none], After("Value subclass: WorldTill")),
        ?assertMatch([_, #{return_type := {named, 'Integer', []}}, _], After("WorldTill >> total -> Integer => 1")),
        ?assertMatch([_, none, _], After("WorldTill removeSelector: #total")),
        ?assertMatch([_, _, #{definition := {symbol, penny}}], After("type WorldCoin = #penny")),
        ?assertMatch([#{fields := [_]}, #{}, _], After("Value subclass: WorldTill\n  field: n\n  total => 2")),
        %% More writes than the history keeps.
        #{doc := Doc} = beamtalk_class:info('Object'),
        Touch = fun(_) -> {ok, ok} = beamtalk_class_registry:set_doc('Object', Doc) end,
        {ok, _} = beamtalk:eval("WorldTill removeFromSystem"),
        lists:foreach(Touch, lists:seq(1, 1100)),
        ?assertMatch([none, none, #{}], After("nil"))
    end}.

outline(Source) ->
    {ok, Manifest} = beamtalk_compiler:outline(Source, #{}),
    Manifest.

assert_within(#{} = Interface, Declaration) ->
    maps:foreach(fun(Key, Value) -> assert_within(Value, maps:get(Key, Declaration)) end, Interface);
assert_within([#{} | _] = Interfaces, Declarations) ->
    lists:zipwith(fun assert_within/2, Interfaces, Declarations);
assert_within(Value, Declared) ->
    ?assertEqual(Declared, Value).
