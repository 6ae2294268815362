%% @doc Seeded properties: collections and Strings agree with OTP's, and literals survive printing and reading.
-module(beamtalk_library_property_tests).

-include_lib("eunit/include/eunit.hrl").

-define(ROUNDS, 300).

properties_test_() ->
    Properties = [
        fun lists_agree/0,
        fun arrays_agree/0,
        fun dictionaries_agree/0,
        fun sets_agree/0,
        fun bags_agree/0,
        fun intervals_agree/0,
        fun queues_agree/0,
        fun streams_agree/0,
        fun strings_agree/0,
        fun long_strings_agree/0,
        fun encodings_reverse/0,
        fun integers_agree/0,
        fun floats_are_nearest/0,
        fun literals_survive/0
    ],
    Start = fun() -> {ok, _} = application:ensure_all_started(beamtalk) end,
    {setup, Start, [{name(Property), {timeout, 120, fun() -> holds(Property) end}} || Property <- Properties]}.

name(Property) -> atom_to_list(element(2, erlang:fun_info(Property, name))).

holds(Property) ->
    lists:foreach(
        fun(Seed) ->
            rand:seed(exsss, Seed),
            Property()
        end,
        lists:seq(1, ?ROUNDS)
    ).

%%% Collections

lists_agree() ->
    List = elements(),
    Count = rand:uniform(length(List) + 2) - 1,
    Sorted = [Element || {Element, _} <- lists:sort(lists:zip(List, lists:seq(1, length(List))))],
    agrees(List, sort, [], Sorted),
    agrees(List, 'sort:', [fun erlang:'=<'/2], Sorted),
    agrees(List, 'sort:', [fun erlang:'<'/2], Sorted),
    agrees(List, unique, [], lists:uniq(Sorted)),
    agrees(List, reversed, [], lists:reverse(List)),
    agrees(List, flatten, [], lists:flatten(List)),
    agrees(List, 'take:', [Count], lists:sublist(List, Count)),
    agrees(List, 'drop:', [Count], lists:nthtail(min(Count, length(List)), List)),
    agrees(List, 'from:to:', [2, Count], [Element || {I, Element} <- lists:enumerate(List), I >= 2, I =< Count]),
    agrees(List, 'takeWhile:', [fun is_number/1], lists:takewhile(fun is_number/1, List)),
    agrees(List, 'dropWhile:', [fun is_number/1], lists:dropwhile(fun is_number/1, List)),
    agrees(List, 'groupBy:', [fun is_number/1], maps:groups_from_list(fun is_number/1, List)),
    enumerates(List, List).

arrays_agree() ->
    List = [any_element() | elements()] ++ lists:seq(1, pick([0, 0, 240, 4090])),
    Index = rand:uniform(length(List)),
    Array = make('Array', List),
    agrees(Array, 'at:', [Index], lists:nth(Index, List)),
    Replaced = array:to_list(array:set(Index - 1, new, array:from_list(List))),
    agrees(Array, 'at:put:', [Index, new], make('Array', Replaced)),
    enumerates(Array, List),
    enumerates(make('Tuple', List), List).

dictionaries_agree() ->
    Pairs = [{Key, any_element()} || Key <- elements()],
    Map = maps:from_list(Pairs),
    Put = fun({Key, Value}, Dictionary) -> send(Dictionary, 'at:put:', [Key, Value]) end,
    ?assertEqual(Map, lists:foldl(Put, #{}, Pairs)),
    Key = any_element(),
    agrees(Map, 'at:ifAbsent:', [Key, fun() -> absent end], maps:get(Key, Map, absent)),
    agrees(Map, 'removeKey:', [Key], maps:remove(Key, Map)),
    agrees(Map, 'merge:', [#{Key => new}], Map#{Key => new}),
    Values = send(Map, values, []),
    ?assertEqual(Map, maps:from_list(lists:zip(send(Map, keys, []), Values))),
    enumerates(Map, Values).

sets_agree() ->
    [Left, Right] = Lists = [elements(), elements()],
    [OtpLeft, OtpRight] = [sets:from_list(List, [{version, 2}]) || List <- Lists],
    [Set, Other] = [make('Set', List) || List <- Lists],
    Ours = fun(Otp) -> make('Set', sets:to_list(Otp)) end,
    ?assertEqual(Set, lists:foldl(fun(Element, Acc) -> send(Acc, 'add:', [Element]) end, make('Set', []), Left)),
    agrees(Set, size, [], sets:size(OtpLeft)),
    agrees(Set, 'union:', [Other], Ours(sets:union(OtpLeft, OtpRight))),
    agrees(Set, 'intersection:', [Other], Ours(sets:intersection(OtpLeft, OtpRight))),
    agrees(Set, 'difference:', [Other], Ours(sets:subtract(OtpLeft, OtpRight))),
    agrees(Set, 'isSubsetOf:', [Other], sets:is_subset(OtpLeft, OtpRight)),
    [agrees(Set, 'remove:', [Element], Ours(sets:del_element(Element, OtpLeft))) || Element <- Right],
    Elements = send(Set, asList, []),
    ?assert(Elements == lists:sort(Elements)),
    enumerates(Set, Elements).

bags_agree() ->
    List = elements(),
    Item = any_element(),
    Bag = make('Bag', List),
    agrees(Bag, 'occurrencesOf:', [Item], length([Item || Element <- List, Element =:= Item])),
    agrees(Bag, 'add:', [Item], make('Bag', [Item | List])),
    agrees(Bag, 'remove:', [Item], make('Bag', lists:delete(Item, List))),
    Elements = send(Bag, asList, []),
    ?assertEqual({[], []}, {Elements -- List, List -- Elements}),
    enumerates(Bag, Elements).

intervals_agree() ->
    [From, To, Step] = [small(), small(), pick([-7, -2, -1, 1, 2, 7])],
    List = [N || (To - From) * Step >= 0, N <- lists:seq(From, To, Step)],
    Interval = send(From, 'to:by:', [To, Step]),
    agrees(Interval, sum, [], lists:sum(List)),
    [agrees(Interval, 'at:', [Index], N) || {Index, N} <- lists:enumerate(List)],
    [agrees(Interval, 'includes:', [N], lists:member(N, List)) || N <- lists:seq(-21, 21)],
    enumerates(Interval, List).

queues_agree() ->
    Step = fun(Element, {Queue, Model}) ->
        agrees(Queue, size, [], length(Model)),
        agrees(Queue, asList, [], Model),
        ?assertEqual(beamtalk_queue_primitives:from_list(Model), Queue),
        case {rand:uniform(3), Model} of
            {1, [Front | Rest]} ->
                agrees(Queue, peek, [], Front),
                {Front, Remaining} = send(Queue, dequeue, []),
                {Remaining, Rest};
            _ ->
                {send(Queue, 'enqueue:', [Element]), Model ++ [Element]}
        end
    end,
    lists:foldl(Step, {send(beamtalk:class('Queue'), new, []), []}, elements()).

streams_agree() ->
    List = elements(),
    Stages = [{'reject:', fun is_atom/1}, {'collect:', fun(X) -> [X] end}, {'drop:', 1}],
    Stream = lists:foldl(fun({Stage, Arg}, Acc) -> send(Acc, Stage, [Arg]) end, send(List, stream, []), Stages),
    Expected = [[X] || {Index, X} <- lists:enumerate([X || X <- List, not is_atom(X)]), Index > 1],
    agrees(Stream, asList, [], Expected),
    agrees(Stream, 'take:', [3], lists:sublist(Expected, 3)).

%% The protocol that all collections share.
enumerates(Collection, List) ->
    Item = any_element(),
    agrees(Collection, asList, [], List),
    agrees(Collection, size, [], length(List)),
    Sought = if is_binary(Collection), is_integer(Item), Item >= 0 -> <<Item/utf8>>; true -> Item end,
    agrees(Collection, 'includes:', [Item], lists:member(Sought, List)),
    agrees(Collection, 'inject:into:', [[], fun(Acc, X) -> [X | Acc] end], lists:reverse(List)),
    agrees(Collection, 'count:', [fun is_atom/1], length(lists:filter(fun is_atom/1, List))),
    agrees(Collection, 'anySatisfy:', [fun is_atom/1], lists:any(fun is_atom/1, List)),
    agrees(Collection, 'allSatisfy:', [fun is_number/1], lists:all(fun is_number/1, List)),
    agrees(Collection, 'detect:ifNone:', [fun is_list/1, fun() -> 0 end], hd([X || X <- List, is_list(X)] ++ [0])),
    case lists:partition(fun is_number/1, List) of
        {[_ | _], [_ | _]} -> ?assertError(#{'$beamtalk_class' := 'TypeError'}, send(Collection, max, []));
        _ -> [agrees(Collection, End, [], lists:End(List)) || List =/= [], End <- [max, min]]
    end.

%%% Text and numbers

strings_agree() ->
    Text = text(),
    Count = rand:uniform(12) - 1,
    Graphemes = [binary([Grapheme]) || Grapheme <- string:to_graphemes(Text)],
    enumerates(Text, Graphemes),
    agrees(Text, 'take:', [Count], binary(lists:sublist(Graphemes, Count))),
    agrees(Text, 'drop:', [Count], binary(lists:nthtail(min(Count, length(Graphemes)), Graphemes))),
    agrees(Text, reverse, [], binary(string:reverse(Text))),
    agrees(Text, uppercase, [], binary(string:uppercase(Text))),
    agrees(Text, lowercase, [], binary(string:lowercase(Text))),
    agrees(Text, trim, [], binary(string:trim(unicode:characters_to_list(Text)))),
    agrees(Text, 'padLeft:', [Count], binary(string:pad(Text, Count, leading))),
    [agrees(Text, last, [], lists:last(Graphemes)) || Graphemes =/= []],
    [agrees(Text, 'at:', [Index], Grapheme) || {Index, Grapheme} <- lists:enumerate(Graphemes)],
    Part = binary([character() || _ <- lists:seq(1, rand:uniform(2))]),
    agrees(Text, 'indexOf:', [Part], index_of(binary:match(Text, Part), Graphemes, 1)),
    agrees(Text, 'includes:', [Part], lists:member(Part, Graphemes)),
    agrees(send(Text, 'split:', [Part]), 'join:', [Part], Text).

index_of(nomatch, _Graphemes, _Index) -> nil;
index_of({Start, _}, [Grapheme | _], Index) when Start < byte_size(Grapheme) -> Index;
index_of({Start, Size}, [Grapheme | Rest], Index) -> index_of({Start - byte_size(Grapheme), Size}, Rest, Index + 1).

%% What a process remembers of long texts must hold for each that is cut from one or grown from one, in any order.
long_strings_agree() ->
    Long =
        fun() -> iolist_to_binary([binary:copy(<<"plain">>, 60), pick([<<>>, <<"\r">>, binary:copy(text(), 9)])]) end,
    Step = fun(_, Pool) ->
        [asked(pick(Pool)) || _ <- [1, 2]],
        [asked(derived(pick(Pool))) | lists:sublist(Pool, 5)]
    end,
    lists:foldl(Step, [Long(), Long()], lists:seq(1, 6)).

derived(Bytes) ->
    Start = rand:uniform(byte_size(Bytes) + 1) - 1,
    case rand:uniform(4) of
        1 -> binary_part(Bytes, 0, max(Start, byte_size(Bytes) - 9));
        2 -> binary_part(Bytes, Start, byte_size(Bytes) - Start);
        3 -> send(binary:copy(<<"x">>, 300), '++', [Bytes]);
        4 -> send(Bytes, '++', [pick([text(), text(), <<"\n">>, <<16#C3>>, <<16#A9>>, binary:copy(<<"plain">>, 60)])])
    end.

asked(Bytes) ->
    Size = send(Bytes, size, []),
    Elements =
        case unicode:characters_to_list(binary:copy(Bytes)) of
            Characters when is_list(Characters) -> [binary([Grapheme]) || Grapheme <- string:to_graphemes(Characters)];
            _NotText -> binary_to_list(Bytes)
        end,
    ?assertEqual(length(Elements), Size),
    Indices = [Index || Size > 0, Index <- [Size, rand:uniform(Size)], rand:uniform(2) =:= 1],
    [agrees(Bytes, 'at:', [Index], lists:nth(Index, Elements)) || Index <- Indices],
    Bytes.

encodings_reverse() ->
    Bytes = rand:bytes(rand:uniform(20) - 1),
    [
        agrees(beamtalk:class('Binary'), Decode, [send(Bytes, Encode, [])], beamtalk_result:ok(Bytes))
     || {Encode, Decode} <- [{asHex, 'fromHex:'}, {asBase64, 'fromBase64:'}, {asBase64Url, 'fromBase64Url:'}]
    ],
    Text = text(),
    agrees(send(Text, urlEncoded, []), urlDecoded, [], Text).

integers_agree() ->
    [N, Quantum, Exponent] = [rand:uniform(2001) - 1001, pick([-12, -3, 1, 2, 5, 10]), rand:uniform(40) - 1],
    agrees(N, 'roundTo:', [Quantum], round(N / Quantum) * Quantum),
    agrees(N, 'truncateTo:', [Quantum], trunc(N / Quantum) * Quantum),
    agrees(N, '**', [Exponent], lists:foldl(fun erlang:'*'/2, 1, lists:duplicate(Exponent, N))),
    Divisor = lists:max([D || D <- lists:seq(1, abs(Quantum)), N rem D =:= 0, Quantum rem D =:= 0]),
    agrees(N, 'gcd:', [Quantum], Divisor),
    agrees(N, 'lcm:', [Quantum], abs(N * Quantum) div Divisor).

%% The VM reads a decimal correctly, so that is the reference for a quotient by a power of ten.
floats_are_nearest() ->
    Digits = rand:uniform(1 bsl rand:uniform(1500)) * pick([-1, 1]),
    Places = max(0, byte_size(integer_to_binary(Digits)) + rand:uniform(620) - 300),
    Nearest = binary_to_float(iolist_to_binary([integer_to_list(Digits), ".0e-", integer_to_list(Places)])),
    ?assert(Nearest == send(Digits, '/', [send(10, '**', [Places])])),
    Float = (rand:uniform() - 0.5) * math:pow(10, small()),
    ?assertEqual(Float, binary_to_float(send(Float, printString, []))),
    Cents = rand:uniform(2000000) - 1000000,
    agrees(Cents / 100, 'truncateTo:', [0.01], Cents / 100),
    agrees(Cents / 100, 'roundTo:', [0.1], round(Cents / 10) / 10),
    ?assertEqual(Cents / 100000, binary_to_float(send(Cents / 100000, printString, []))).

%%% Literals

literals_survive() ->
    Value = literal(3),
    ?assertEqual({ok, Value}, beamtalk:eval(send(Value, printString, []))).

literal(Depth) ->
    Some = fun() -> [literal(Depth - 1) || Depth > 0, _ <- lists:seq(2, rand:uniform(4))] end,
    case rand:uniform(9) of
        1 -> small() * (1 bsl rand:uniform(200)) + small();
        2 -> (rand:uniform() - 0.5) * math:pow(10, pick([small(), 15 * small()]));
        %% The compiler reads CR LF as LF, inside a String too.
        3 -> binary:replace(text(), <<"\r">>, <<>>, [global]);
        4 -> pick([nil, true, false, plum, 'Plum', 'at:put:']);
        5 -> make('Array', Some());
        %% A bare word such as `nil' cannot be written as a key.
        6 -> maps:from_list([{Key, literal(Depth - 1)} || Key <- Some(), not lists:member(Key, [nil, true, false])]);
        _ -> Some()
    end.

%%% Generators

%% Lengths lie on both sides of 32, where a map changes its layout, and some elements are `==' without being `=:='.
elements() -> [any_element() || _ <- lists:seq(2, rand:uniform(pick([4, 20, 90])))].

any_element() -> pick([small(), small(), small() + 0.0, pick([ok, error, nil, true]), [small()], [1.0], <<"text">>]).

small() -> rand:uniform(41) - 21.

%% No brace or backslash, which `printString' leaves as they are.
text() -> binary([character() || _ <- lists:seq(2, rand:uniform(14))]).

character() -> pick("aab Z%\"\r\n\t" ++ [$ß, $é, $λ, 16#301, 16#200D, 16#1F1E9, 16#1F1EA, 16#1F469, 16#1100, 16#1161]).

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).

%%% Sends

agrees(Receiver, Selector, Args, Expected) ->
    ?assertEqual(Expected, send(Receiver, Selector, Args), {Receiver, Selector, Args}).

make(Class, List) -> send(beamtalk:class(Class), 'withAll:', [List]).

send(Receiver, Selector, Args) -> beamtalk:send(Receiver, Selector, Args).

binary(Characters) -> unicode:characters_to_binary(Characters).
