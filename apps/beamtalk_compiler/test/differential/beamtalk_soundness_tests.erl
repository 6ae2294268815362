%% @doc Holds the type checker against the running system, on the fuzzer's programs: each value that an expression has
%% is in its inferred type, and no send that answered drew `unknown-selector'.
-module(beamtalk_soundness_tests).

-include_lib("eunit/include/eunit.hrl").

-export([see/2]).

-define(SEEDS, 120).
-define(PROBE,
    "Object subclass: TypeProbe\n"
    "  class at: site :: Integer see: value :: T -> T =>\n"
    "    Erlang beamtalk_soundness_tests see: site value: value\n"
    "    value\n"
).

values_are_in_their_inferred_types_test_() ->
    {setup, local, fun beamtalk_fuzz_product:start/0, fun(_) -> beamtalk_fuzz_product:stop() end,
        {timeout, 600, fun values_are_in_their_inferred_types/0}}.

values_are_in_their_inferred_types() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, bag]),
    {ok, _} = beamtalk:eval(?PROBE),
    Programs = [
        with_probes(Program#{install := compiled}, 1 + 2 * (Seed rem 2))
     || Seed <- lists:seq(1, ?SEEDS),
        #{context := Context} = Program <- [beamtalk_fuzz_generator:program(Seed)],
        Context =/= top,
        {ok, _} <- [beamtalk_fuzz_reference:run(Program)]
    ],
    _ = beamtalk_fuzz_product:run(Programs),
    Checker = beamtalk_live_types:checker(beamtalk_live_types:current()),
    Methods = [
        Row
     || {method, Class, _, _} = Row <- beamtalk_live_types:rows(), lists:suffix("Compiled", atom_to_list(Class))
    ],
    Names = lists:map(fun beamtalk_live_types:name/1, Methods),
    All = lists:zip3(Methods, beamtalk_types:types(Checker, Names), beamtalk_types:findings(Checker, Names)),
    Seen = [
        {Site, Value}
     || Each <- All, #{number := Number} = Site <- sites(Each), {_, Value} <- ets:lookup(?MODULE, Number)
    ],
    ets:delete(?MODULE),
    Known = [Site || {#{type := Type} = Site, _} <- Seen, not lists:member(dynamic, Type)],
    ?assert(length(Known) > ?SEEDS),
    Wrong = [
        Each
     || {#{type := Type, is_refused := IsRefused}, Value} = Each <- Seen, IsRefused orelse not is_in(Value, Type)
    ],
    io:format(user, "~b values, of which ~b had a known type~n", [length(Seen), length(Known)]),
    ?assertEqual(
        [], lists:sublist(lists:sort(fun({#{text := A}, _}, {#{text := B}, _}) -> size(A) =< size(B) end, Wrong), 3)
    ).

a_value_outside_a_type_is_noticed_test() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Integers = [{instance, 'List', [[{instance, 'Integer', []}]]}],
    ?assertEqual([true, false, false], [is_in(Value, Integers) || Value <- [[1, 2], [1, nil], 1]]).

see(Site, Value) -> ets:insert(?MODULE, {Site, Value}).

%% A probe is itself a send that the checker must allow for, so some programs get only a few.
with_probes(#{methods := Methods} = Program, Every) ->
    Probe = fun
        ({Kind, _, _} = Tree) when Kind =:= variable; Kind =:= field; Kind =:= send; Kind =:= match ->
            case erlang:phash2(Tree, Every) of
                0 ->
                    {
                        send,
                        'at:see:',
                        [{name, 'TypeProbe', []}, {literal, erlang:unique_integer([positive]), []}, Tree]
                    };
                _ -> Tree
            end;
        (Tree) ->
            Tree
    end,
    Program#{methods := [{Selector, beamtalk_fuzz_tree:map(Probe, Block)} || {Selector, Block} <- Methods]}.

sites({{method, Class, Side, Selector}, Types, Findings}) ->
    Text = beamtalk_types:method_text(beamtalk_method:info(Class, Side, Selector)),
    LineStart = byte_size(Text) - byte_size(string:trim(Text, leading, "\n")),
    %% The probe of a send ends one bracket after it.
    Refused = [
        lists:min([End || {Start, End, _} <- Types, Start < At, At < End]) + 1
     || #{code := <<"unknown-selector">>, column := Column} <- Findings, At <- [LineStart + Column - 1]
    ],
    [
        #{number => binary_to_integer(Number), type => Type, is_refused => lists:member(End, Refused), text => Text}
     || {Start, End, Type} <- Types,
        <<"TypeProbe at: ", Rest/binary>> <- [binary:part(Text, Start, End - Start)],
        [Number, _] <- [binary:split(Rest, <<" ">>)]
    ].

is_in(Value, Type) -> lists:any(fun(Member) -> is_member(Value, Member) end, Type).

is_member(_Value, dynamic) -> true;
is_member(Value, {symbol, Name}) -> Value =:= Name;
is_member(Value, {class, Name}) ->
    beamtalk_class:is_class(Value) andalso beamtalk_class:is_kind_of(beamtalk_class:name(Value), Name);
is_member(List, {instance, 'List', [Element]}) when is_list(List) ->
    lists:all(fun(Each) -> is_in(Each, Element) end, List);
is_member(Value, {instance, Class, _Arguments}) -> beamtalk_object:is_instance(Value, Class).
