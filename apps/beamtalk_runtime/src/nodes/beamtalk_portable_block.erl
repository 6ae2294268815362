%% @doc Blocks that carry their code, as Core Erlang, and so run after their module has gone or where it never was.
-module(beamtalk_portable_block).

-export([create_table/0, from/1, describe/1, make/1, call_maker/3, code_in/1]).
-export([run/1, run/2, run/3, run/4, run/5, run/6, run/7, run_with/2]).
-export_type([description/0]).

%% `module' is one that has the code here, or had it.
-type description() :: #{
    arity := arity(),
    identity := integer(),
    function := binary(),
    environment := beamtalk_block:environment(),
    code => binary(),
    module => module() | none
}.

%% `code' has the functions of all the blocks of one module.
-record(portable, {
    identity :: integer(),
    %% Not an atom, which another run might lack.
    function :: binary(),
    code :: binary(),
    environment :: beamtalk_block:environment()
}).

%% The code of so many identities stays loaded.
-define(PLACES, 256).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

%% @doc The same block with its code in it, where that can be done.
-spec from(function()) -> function().
from(Fun) ->
    case describe(Fun) of
        #{} = Block -> carrying(Block);
        none -> Fun
    end.

%% @doc A block as data. There is none for Erlang's funs, nor for a block that has lost its code.
-spec describe(function()) -> description() | none.
describe(Fun) ->
    case beamtalk_block:parts(Fun) of
        {Arity, _Run, #portable{identity = Identity, function = Function, code = Code, environment = Environment}} ->
            #{
                arity => Arity,
                identity => Identity,
                function => Function,
                environment => Environment,
                code => Code,
                module => none
            };
        {Arity, Entry, Environment} when is_integer(element(1, Environment)) ->
            {Module, Function, _} = erlang:fun_info_mfa(Entry),
            Identity = element(1, Environment),
            case code_in(Module) of
                {Identity, Code} ->
                    #{
                        arity => Arity,
                        identity => Identity,
                        function => atom_to_binary(Function),
                        environment => setelement(2, Environment, none),
                        code => Code,
                        module => Module
                    };
                _ ->
                    none
            end;
        _ ->
            none
    end.

%% @doc The reverse. Where the module has the code still, this is the very block that was described.
-spec make(description()) -> function().
make(#{identity := Identity, module := Module} = Block) ->
    Hold = beamtalk_code:hold(Module),
    case erlang:module_loaded(Module) andalso code_in(Module) of
        {Identity, _} -> in_module({Module, Hold}, Block);
        _ -> carrying(Block)
    end;
make(Block) ->
    lost(Block).

in_module({Module, Hold}, #{arity := Arity, function := Function, environment := Environment}) ->
    Entry = erlang:make_fun(Module, binary_to_atom(Function), Arity + 1),
    beamtalk_block:new(Arity, Entry, setelement(2, Environment, Hold)).

carrying(#{arity := Arity} = Block) -> beamtalk_block:new(Arity, runner(Arity), portable(Block)).

runner(Arity) when Arity =< 6 -> erlang:make_fun(?MODULE, run, Arity + 1);
runner(_Wide) -> fun ?MODULE:run_with/2.

portable(#{identity := Identity, function := Function, code := Code, environment := Environment}) ->
    #portable{identity = Identity, function = Function, code = Code, environment = Environment}.

%% No module has this name, and `beamtalk_lost_block' knows the failure of such a call.
lost(Block) -> in_module({bt@lost, none}, Block).

%% @doc The identity and the code of a module's blocks.
-spec code_in(module()) -> {integer(), binary()} | none.
code_in(Module) ->
    try
        Module:'$blocks'()
    catch
        error:undef -> none
    end.

%% @doc Makes a block whose code its module has only as Core Erlang.
-spec call_maker({Identity :: integer(), Code :: binary()}, Maker :: atom(), Captured :: [term()]) -> function().
call_maker({Identity, Code}, Maker, Captured) ->
    {Module, Hold} = loaded(Identity, Code),
    Block = apply(Module, Maker, Captured),
    beamtalk_code:let_go(Hold),
    Block.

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

-spec run_with([term()], #portable{}) -> term().
run_with(Args, Block) -> enter(Block, Args).

enter(#portable{function = Function, environment = Environment} = Block, Args) ->
    {Module, Hold} = loaded(Block#portable.identity, Block#portable.code),
    apply(Module, binary_to_existing_atom(Function), Args ++ [setelement(2, Environment, Hold)]).

loaded(Identity, Code) ->
    case ets:lookup(?MODULE, Identity) of
        [{Identity, Module, Hold}] ->
            {Module, Hold};
        [] ->
            Keep = fun(Module) ->
                Hold = beamtalk_code:hold(Module),
                make_room(),
                true = ets:insert(?MODULE, {Identity, Module, Hold}),
                {Module, Hold}
            end,
            case beamtalk_code:with_loaded(forms(Identity, Code), fun assemble/1, Keep) of
                {ok, Loaded} -> Loaded;
                {error, Why} -> beamtalk_lost_block:raise(Why)
            end
    end.

%% At random, so that no two identities keep displacing each other.
make_room() ->
    case ets:select(?MODULE, [{{'$1', '_', '_'}, [], ['$1']}]) of
        Identities when length(Identities) >= ?PLACES ->
            true = ets:delete(?MODULE, lists:nth(1 + erlang:phash2(make_ref(), ?PLACES), Identities)),
            make_room();
        _Fewer ->
            ok
    end.

%% The module can hand its code on in turn, for the blocks that these blocks make.
forms(Identity, Code) ->
    {Name, Definitions} = binary_to_term(Code),
    Exports = [Function || {Function, _} <- Definitions],
    Blocks = cerl:c_fname('$blocks', 0),
    Carried = {Blocks, cerl:c_fun([], cerl:abstract({Identity, Code}))},
    cerl:c_module(Name, [Blocks | Exports], [Carried | Definitions]).

assemble(Forms) ->
    case
        code:ensure_loaded(compile) =:= {module, compile} andalso compile:noenv_forms(Forms, [from_core, return_errors])
    of
        {ok, _Module, Beam} -> {ok, Beam};
        {error, _, _} -> {error, <<"OTP's compiler refused the code that came with it.">>};
        false -> {error, <<"This node lacks OTP's compiler application, which would load it.">>}
    end.
