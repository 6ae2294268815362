%% @doc Finds the atoms in Erlang's external term format that this VM does not have, without making them.
-module(beamtalk_external_term).

-export([mark_unknown_atoms/1, marked_atom/1]).

-define(VERSION, 131).
-define(MARK, '$beamtalk_unknown_atom').

%% @doc Their names; the first term, with a mark in the place of each; and the bytes that the term took. Fails if the
%% bytes are no term.
-spec mark_unknown_atoms(binary()) -> {Names :: [binary()], Marked :: binary(), Used :: pos_integer()}.
mark_unknown_atoms(<<?VERSION, Terms/binary>> = Bytes) ->
    {Names, Marked, Rest} = terms(1, Terms, [], <<?VERSION>>),
    {Names, Marked, byte_size(Bytes) - byte_size(Rest)}.

terms(0, Rest, Names, Marked) ->
    {Names, Marked, Rest};
terms(Count, Bytes, Names, Marked) ->
    {Size, Parts} = extent(Bytes),
    <<Head:Size/binary, Rest/binary>> = Bytes,
    case unknown_name(Head) of
        none ->
            terms(Count - 1 + Parts, Rest, Names, <<Marked/binary, Head/binary>>);
        Name ->
            <<?VERSION, Mark/binary>> = term_to_binary({?MARK, Name}),
            terms(Count - 1, Rest, [Name | Names], <<Marked/binary, Mark/binary>>)
    end.

%% The bytes that a term takes by itself, and the number of terms after them that are its parts.
extent(<<70, _/binary>>) -> {9, 0};
extent(<<77, Size:32, _/binary>>) -> {6 + Size, 0};
extent(<<97, _/binary>>) -> {2, 0};
extent(<<98, _/binary>>) -> {5, 0};
extent(<<104, Arity, _/binary>>) -> {2, Arity};
extent(<<105, Arity:32, _/binary>>) -> {5, Arity};
extent(<<106, _/binary>>) -> {1, 0};
extent(<<108, Length:32, _/binary>>) -> {5, Length + 1};
extent(<<109, Size:32, _/binary>>) -> {5 + Size, 0};
extent(<<110, Size, _/binary>>) -> {3 + Size, 0};
extent(<<111, Size:32, _/binary>>) -> {6 + Size, 0};
extent(<<112, Size:32, _/binary>>) -> {1 + Size, 0};
extent(<<113, _/binary>>) -> {1, 3};
extent(<<116, Pairs:32, _/binary>>) -> {5, 2 * Pairs};
extent(<<Tag, Size:16, _/binary>>) when Tag =:= 100; Tag =:= 107; Tag =:= 118 -> {3 + Size, 0};
extent(<<Tag, Size, _/binary>>) when Tag =:= 115; Tag =:= 119 -> {2 + Size, 0};
%% Process identifiers, ports and references, which start with the name of a node.
extent(<<Tag, Node/binary>>) when Tag =:= 88; Tag =:= 120 -> {13 + node_size(Node), 0};
extent(<<89, Node/binary>>) -> {9 + node_size(Node), 0};
extent(<<90, Words:16, Node/binary>>) -> {7 + 4 * Words + node_size(Node), 0}.

node_size(Bytes) ->
    {Size, 0} = extent(Bytes),
    Size.

unknown_name(<<100, _:16, Name/binary>>) -> unknown(unicode:characters_to_binary(Name, latin1));
unknown_name(<<115, _, Name/binary>>) -> unknown(unicode:characters_to_binary(Name, latin1));
unknown_name(<<118, _:16, Name/binary>>) -> unknown(Name);
unknown_name(<<119, _, Name/binary>>) -> unknown(Name);
unknown_name(_Other) -> none.

unknown(Name) ->
    try binary_to_existing_atom(Name) of
        _ -> none
    catch
        error:badarg -> <<_/binary>> = unicode:characters_to_binary(Name)
    end.

%% @doc The name in the first mark that a term holds.
-spec marked_atom(term()) -> binary() | none.
marked_atom({?MARK, Name}) when is_binary(Name) ->
    Name;
marked_atom([First | Rest]) ->
    case marked_atom(First) of
        none -> marked_atom(Rest);
        Name -> Name
    end;
marked_atom(Tuple) when is_tuple(Tuple) ->
    marked_atom(tuple_to_list(Tuple));
marked_atom(Map) when is_map(Map) ->
    marked_atom(maps:to_list(Map));
marked_atom(_Other) ->
    none.
