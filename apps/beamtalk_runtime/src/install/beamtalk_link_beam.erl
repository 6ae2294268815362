%% @doc Encodes the few instructions that link modules need as a BEAM file.
%%
%% Loading OTP's compiler takes longer than most programs run, and even its assembler, which is private and takes other
%% arguments from release to release, costs as much as all of a program's links. The VM never renumbers an instruction.
-module(beamtalk_link_beam).

-export([assemble/3, can_hold/1, opcodes/0]).
-export_type([instruction/0, operand/0, function_code/0]).

-type instruction() :: {Name :: atom(), [operand()]}.
-type operand() ::
    non_neg_integer()
    | {x | y | label, non_neg_integer()}
    | {term, term()}
    | {import, mfa()}
    | {list, [operand()]}.
-type function_code() :: {Name :: atom(), arity(), EntryLabel :: pos_integer(), [instruction()]}.

%% Each numbers its members in the order in which they came.
-record(tables, {atoms :: #{atom() => pos_integer()}, imports = #{} :: map(), literals = #{} :: map()}).

-define(UNSIGNED, 0).
-define(INTEGER, 1).
-define(ATOM, 2).
-define(X, 3).
-define(Y, 4).
-define(LABEL, 5).
-define(EXTENDED, 7).
-define(LIST, 1).
-define(LITERAL, 4).

-spec opcodes() -> #{atom() => byte()}.
opcodes() ->
    #{
        label => 1, func_info => 2, int_code_end => 3, call_ext => 7, bif1 => 10,
        allocate => 12, test_heap => 16, deallocate => 18,
        return => 19, is_eq_exact => 43, is_integer => 45, is_float => 46, is_atom => 48, is_pid => 49,
        is_reference => 50, is_port => 51, is_binary => 53, is_list => 55, is_tuple => 57, test_arity => 58,
        select_val => 59, jump => 61, move => 64, get_tuple_element => 66, put_list => 69, is_function => 77,
        call_ext_only => 78, put_map_assoc => 154, put_map_exact => 155, is_map => 156, get_map_elements => 158,
        is_tagged_tuple => 159
    }.

%% @doc Whether the term can be an operand, or a part of one. A pid cannot.
-spec can_hold(term()) -> boolean().
can_hold(Atom) when is_atom(Atom) -> byte_size(atom_to_binary(Atom)) < 256;
can_hold([Head | Tail]) -> can_hold(Head) andalso can_hold(Tail);
can_hold(Tuple) when is_tuple(Tuple) -> can_hold(tuple_to_list(Tuple));
can_hold(Map) when is_map(Map) -> can_hold(maps:to_list(Map));
can_hold(Fun) when is_function(Fun) -> erlang:fun_info(Fun, type) =:= {type, external};
can_hold(Other) -> Other =:= [] orelse is_number(Other) orelse is_bitstring(Other).

%% @doc Exports every function. The file claims the version of `Model', which was compiled for this VM.
-spec assemble(module(), [function_code()], Model :: binary()) -> binary().
assemble(Module, Functions, <<"FOR1", _:32, "BEAM", ModelChunks/binary>>) ->
    Instructions = [Instruction || {_, _, _, Own} <- Functions, Instruction <- Own] ++ [{int_code_end, []}],
    Labels = length([Label || {label, Label} <- Instructions]) + 1,
    {Code, Tables} = lists:mapfoldl(fun instruction/2, #tables{atoms = #{Module => 1}}, Instructions),
    #tables{atoms = Atoms, imports = Imports, literals = Literals} = Tables,
    Chunks = [
        chunk(
            <<"AtU8">>, counted([[byte_size(Text), Text] || Text <- lists:map(fun atom_to_binary/1, members(Atoms))])
        ),
        chunk(<<"Code">>, [<<16:32, (version(ModelChunks))/binary, Labels:32, (length(Functions)):32>> | Code]),
        chunk(<<"StrT">>, []),
        chunk(
            <<"ImpT">>,
            counted([<<(map_get(M, Atoms)):32, (map_get(F, Atoms)):32, A:32>> || {M, F, A} <- members(Imports)])
        ),
        chunk(<<"ExpT">>, counted([<<(map_get(F, Atoms)):32, A:32, Entry:32>> || {F, A, Entry, _} <- Functions]))
        | [chunk(<<"LitT">>, literal_table(members(Literals))) || map_size(Literals) > 0]
    ],
    iolist_to_binary(chunk(<<"FOR1">>, [<<"BEAM">> | Chunks])).

version(<<"Code", _Size:32, _HeaderSize:32, Version:8/binary, _/binary>>) -> Version;
version(<<_Name:32, Size:32, Rest/binary>>) -> version(element(2, split_binary(Rest, Size + padding(Size)))).

chunk(Name, Content) ->
    Size = iolist_size(Content),
    [Name, <<Size:32>>, Content, <<0:(padding(Size))/unit:8>>].

padding(Size) -> -Size band 3.

counted(Entries) -> [<<(length(Entries)):32>> | Entries].

literal_table(Literals) ->
    Table = counted([[<<(byte_size(Bytes)):32>>, Bytes] || Bytes <- Literals]),
    [<<(iolist_size(Table)):32>>, zlib:compress(Table)].

members(Table) -> [Member || {Member, _Index} <- lists:keysort(2, maps:to_list(Table))].

instruction({Name, Operands}, Tables) ->
    {Encoded, Extended} = lists:mapfoldl(fun operand/2, Tables, Operands),
    {[map_get(Name, opcodes()) | Encoded], Extended}.

operand(Number, Tables) when is_integer(Number) ->
    {tagged(?UNSIGNED, Number), Tables};
operand({x, Register}, Tables) ->
    {tagged(?X, Register), Tables};
operand({y, Register}, Tables) ->
    {tagged(?Y, Register), Tables};
operand({label, Label}, Tables) ->
    {tagged(?LABEL, Label), Tables};
operand({list, Operands}, Tables) ->
    {Encoded, Extended} = lists:mapfoldl(fun operand/2, Tables, [length(Operands) | Operands]),
    {[tagged(?EXTENDED, ?LIST) | Encoded], Extended};
operand({import, {Module, Function, _} = Import}, Tables) ->
    {_, Named} = lists:mapfoldl(fun operand/2, Tables, [{term, Module}, {term, Function}]),
    {Index, Imports} = index(Import, 0, Named#tables.imports),
    operand(Index, Named#tables{imports = Imports});
operand({term, []}, Tables) ->
    {tagged(?ATOM, 0), Tables};
operand({term, Atom}, Tables) when is_atom(Atom) ->
    {Index, Atoms} = index(Atom, 1, Tables#tables.atoms),
    {tagged(?ATOM, Index), Tables#tables{atoms = Atoms}};
operand({term, Integer}, Tables) when is_integer(Integer), abs(Integer) < 1 bsl 63 ->
    {tagged(?INTEGER, Integer), Tables};
operand({term, Term}, Tables) ->
    {Index, Literals} = index(term_to_binary(Term), 0, Tables#tables.literals),
    {[tagged(?EXTENDED, ?LITERAL), tagged(?UNSIGNED, Index)], Tables#tables{literals = Literals}}.

index(Member, _First, Table) when is_map_key(Member, Table) -> {map_get(Member, Table), Table};
index(Member, First, Table) -> {First + map_size(Table), Table#{Member => First + map_size(Table)}}.

tagged(Tag, Value) when Value >= 0, Value < 16 -> Value bsl 4 bor Tag;
tagged(Tag, Value) when Value >= 0, Value < 2048 -> <<(Value bsr 8):3, 1:2, Tag:3, Value:8>>;
tagged(Tag, Value) when abs(Value) < 1 bsl 31 -> <<2:3, 3:2, Tag:3, Value:32>>;
tagged(Tag, Value) -> <<6:3, 3:2, Tag:3, Value:64>>.
