%% @doc Blocks that carry their code, as Core Erlang, and so run after their module has gone or where it never was.
-module(beamtalk_portable_block).

-export([create_table/0, within/1]).
-export([run/1, run/2, run/3, run/4, run/5, run/6, run/7]).

%% `code' has the functions of all the blocks of one module.
-record(portable, {
    identity :: integer(),
    %% Not an atom, which another run might lack.
    function :: binary(),
    code :: binary(),
    environment :: beamtalk_block:environment()
}).

%% Code that has been loaded stays until another identity takes its place among so many.
-define(PLACES, 256).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

%% @doc The value as it can be stored: each block in it has its code, and the present values of its variables.
-spec within(term()) -> term().
within(Value) -> within(Value, []).

within(Value, Cells) ->
    Replace = fun
        (Fun, none) when is_function(Fun) ->
            {Block, none} = beamtalk_parts:mapfold_inside(fun(Part, none) -> {within(Part, Cells), none} end, none, Fun),
            {from(Block), none};
        (Tuple, none) ->
            case beamtalk_cell:is_cell(Tuple) of
                true -> {beamtalk_cell:detach(Tuple, Cells, fun within/2), none};
                false -> inside
            end
    end,
    element(1, beamtalk_parts:mapfold(Replace, none, Value)).

from(Fun) ->
    case beamtalk_block:parts(Fun) of
        {Arity, Entry, Environment} when is_integer(element(1, Environment)) ->
            {Module, Function, _} = erlang:fun_info_mfa(Entry),
            Identity = element(1, Environment),
            case Arity =< beamtalk_block:widest() andalso code_in(Module) of
                {Identity, Code} ->
                    beamtalk_block:new(Arity, erlang:make_fun(?MODULE, run, Arity + 1), #portable{
                        identity = Identity,
                        function = atom_to_binary(Function),
                        code = Code,
                        environment = setelement(2, Environment, none)
                    });
                _ ->
                    Fun
            end;
        _ ->
            Fun
    end.

code_in(Module) ->
    try
        Module:'$blocks'()
    catch
        error:undef -> none
    end.

-spec run(#portable{}) -> term().
run(Block) -> enter(Block, []).

-spec run(term(), #portable{}) -> term().
run(A, Block) -> enter(Block, [A]).

-spec run(term(), term(), #portable{}) -> term().
run(A, B, Block) -> enter(Block, [A, B]).

-spec run(term(), term(), term(), #portable{}) -> term().
run(A, B, C, Block) -> enter(Block, [A, B, C]).

-spec run(term(), term(), term(), term(), #portable{}) -> term().
run(A, B, C, D, Block) -> enter(Block, [A, B, C, D]).

-spec run(term(), term(), term(), term(), term(), #portable{}) -> term().
run(A, B, C, D, E, Block) -> enter(Block, [A, B, C, D, E]).

-spec run(term(), term(), term(), term(), term(), term(), #portable{}) -> term().
run(A, B, C, D, E, F, Block) -> enter(Block, [A, B, C, D, E, F]).

enter(#portable{function = Function, environment = Environment} = Block, Args) ->
    {Module, Hold} = loaded(Block),
    apply(Module, binary_to_existing_atom(Function), Args ++ [setelement(2, Environment, Hold)]).

loaded(#portable{identity = Identity, code = Code}) ->
    Place = Identity rem ?PLACES,
    case ets:lookup(?MODULE, Place) of
        [{Place, Identity, Module, Hold}] ->
            {Module, Hold};
        _ ->
            Keep = fun(Module) ->
                Hold = beamtalk_code:hold(Module),
                true = ets:insert(?MODULE, {Place, Identity, Module, Hold}),
                {Module, Hold}
            end,
            case beamtalk_code:with_loaded(forms(Identity, Code), fun assemble/1, Keep) of
                {ok, Loaded} -> Loaded;
                {error, Why} -> beamtalk_lost_block:raise(Why)
            end
    end.

%% The module can hand its code on in turn, for the blocks that these blocks make.
forms(Identity, Code) ->
    {Name, Exports, Definitions} = binary_to_term(Code),
    Blocks = cerl:c_fname('$blocks', 0),
    Carried = {Blocks, cerl:c_fun([], cerl:abstract({Identity, Code}))},
    cerl:c_module(Name, [Blocks | Exports], [Carried | Definitions]).

assemble(Forms) ->
    case code:ensure_loaded(compile) =:= {module, compile} andalso compile:noenv_forms(Forms, [from_core, return_errors]) of
        {ok, _Module, Beam} -> {ok, Beam};
        {error, _, _} -> {error, <<"OTP's compiler refused the code that came with it.">>};
        false -> {error, <<"This node lacks OTP's compiler application, which would load it.">>}
    end.
