%% @doc Describes a failure that Erlang raised, such as `badarith' or an exit, as a `#beamtalk_error{}'.
-module(beamtalk_raw_error).

-include("beamtalk.hrl").

-export([describe/4]).
-export_type([place/0]).

%% The method, or the call to Erlang, that the failure escaped from.
-type place() :: {Class :: atom(), Selector :: atom()} | unknown.

-spec describe(error | exit | throw, term(), beamtalk_exception:stack(), place()) -> beamtalk_error:error().
describe(exit, Reason, _Stack, Place) ->
    at(Place, printed(erlang_exit, Reason));
describe(throw, Reason, _Stack, Place) ->
    at(Place, printed(erlang_throw, Reason));
describe(error, {badarity, {Block, Args}}, _Stack, Place) when is_function(Block), length(Args) >= 0 ->
    at(Place, wrong_arity(Block, length(Args)));
describe(error, undef, Stack, Place) ->
    case beamtalk_lost_block:is_call(Stack) of
        true -> beamtalk_lost_block:error();
        false -> at(Place, undefined_function(Stack))
    end;
describe(error, badarg, [{Module, _, [Handle | _], _} | _], Place) when
    Module =:= atomics orelse Module =:= beamtalk_runtime_nif, is_reference(Handle), node(Handle) =/= node()
->
    Message = <<"The receiver works only on the node ", (atom_to_binary(node(Handle)))/binary, ", which made it">>,
    at(
        Place,
        #beamtalk_error{
            kind = wrong_node, message = Message, hint = <<"Binary serialize: makes a copy that can travel.">>
        }
    );
describe(error, {badfun, Fun}, _Stack, _Place) when is_function(Fun) ->
    beamtalk_lost_block:error();
describe(error, #{'__exception__' := true, '__struct__' := Struct} = Reason, _Stack, Place) when is_atom(Struct) ->
    Error = printed(runtime_error, Reason),
    at(Place, Error#beamtalk_error{message = elixir_message(Struct, Reason, Error#beamtalk_error.message)});
describe(error, {badfun, Other} = Reason, _Stack, Place) ->
    Hint = <<"Expected a Block, got ", (beamtalk_term_text:excerpt(Other))/binary>>,
    at(Place, (printed(runtime_error, Reason))#beamtalk_error{hint = Hint});
describe(error, {beamtalk_too_large, _} = Reason, Stack, {'ErlangModule', _}) ->
    describe(error, Reason, Stack, unknown);
describe(error, badarith, [{_, Operation, [Dividend, Divisor], _} | _], Place) when
    Operation =:= divide orelse Operation =:= 'div' orelse Operation =:= 'rem', is_number(Dividend), Divisor == 0
->
    Error = describe(error, badarith, [], Place),
    Error#beamtalk_error{details = #{reason => badarith, dividend => Dividend}};
describe(error, Reason, _Stack, Place) ->
    case well_known(Reason) of
        {Kind, Message, Hint} ->
            at(Place, #beamtalk_error{
                kind = Kind, message = prefixed(Place, Message), hint = Hint, details = details(Reason)
            });
        unknown ->
            at(Place, printed(runtime_error, Reason))
    end.

elixir_message(Struct, Exception, Otherwise) ->
    try
        <<"Elixir.", Name/binary>> = atom_to_binary(Struct),
        <<Name/binary, ": ", (Struct:message(Exception))/binary>>
    catch
        error:_NotLoadedOrBroken -> Otherwise
    end.

at(unknown, Error) -> Error;
at({Class, Selector}, Error) -> Error#beamtalk_error{class = Class, selector = Selector}.

prefixed(unknown, Message) ->
    Message;
prefixed({Class, Selector}, Message) ->
    <<(beamtalk_class_name:method_title(Class, Selector))/binary, ": ", Message/binary>>.

printed(Kind, Reason) ->
    #beamtalk_error{kind = Kind, message = beamtalk_term_text:abridged(Reason), details = #{reason => Reason}}.

details({badkey, Key}) -> #{key => Key};
details({badmap, Value}) -> #{value => Value};
details(Reason) -> #{reason => Reason}.

well_known(badarith) ->
    {type_error, <<"bad arithmetic operation">>,
        <<"Arithmetic requires numbers; check for a non-numeric operand or division by zero.">>};
well_known({badmap, _}) ->
    {type_error, <<"expected a Dictionary but got a non-map value">>, <<"Only a Dictionary has keys.">>};
well_known({badkey, Key}) ->
    {key_error, <<"key not found: ", (beamtalk_term_text:abridged(Key))/binary>>,
        <<"Use 'at:ifAbsent:' or 'includesKey:' when a key may be missing.">>};
well_known(badarg) ->
    {argument_error, <<"invalid argument">>, <<"Check the class and the range of each argument.">>};
well_known(function_clause) ->
    internal(function_clause, <<"A function was given arguments that it does not accept.">>);
well_known(if_clause) ->
    internal(if_clause, <<"No branch of a condition applied.">>);
well_known({badmatch, Value}) ->
    internal(badmatch, <<"The pattern does not fit ", (beamtalk_term_text:excerpt(Value))/binary>>);
well_known({Tag, Value}) when Tag =:= case_clause; Tag =:= try_clause ->
    internal(Tag, <<"No pattern fits ", (beamtalk_term_text:excerpt(Value))/binary>>);
well_known(system_limit) ->
    {resource_error, <<"a system limit was reached">>,
        <<"The VM limits the length of a Symbol, the size of an Integer and the number of processes.">>};
well_known({beamtalk_too_large, Limit}) when is_integer(Limit) ->
    {resource_error, <<"the result would be larger than the heap limit of ", (beamtalk_term_text:bytes(Limit))/binary>>,
        <<"Check the count or the size that was asked for.">>};
well_known(beamtalk_too_many_symbols) ->
    {resource_error, <<"the VM's table of Symbols is nearly full">>,
        <<"Symbols are never freed. Keep text that comes from outside as Strings.">>};
well_known(noproc) ->
    {process_not_found, <<"the target process no longer exists">>, <<"It has stopped or crashed.">>};
well_known(timeout) ->
    {timeout_error, <<"the operation timed out">>, <<"The other side is busy or stuck; allow it more time.">>};
well_known({Tag, _}) when Tag =:= noproc; Tag =:= timeout ->
    well_known(Tag);
well_known(_) ->
    unknown.

internal(Tag, Hint) -> {internal_error, <<"internal error (", (atom_to_binary(Tag))/binary, ")">>, Hint}.

wrong_arity(Block, Actual) ->
    {arity, Expected} = erlang:fun_info(Block, arity),
    Message = io_lib:format("Wrong number of arguments: block expects ~b but was called with ~b", [Expected, Actual]),
    #beamtalk_error{
        kind = arity_mismatch,
        class = 'Block',
        message = iolist_to_binary(Message),
        hint = <<"A block takes one argument for each of its parameters.">>,
        details = #{expected_args => Expected, actual_args => Actual}
    }.

undefined_function(Stack) ->
    #beamtalk_error{
        kind = runtime_error,
        message = unicode:characters_to_binary(["Undefined function" | function_name(Stack)]),
        hint = <<"Check that the module is on the code path and exports the function.">>,
        details = #{reason => undef}
    }.

function_name([{Module, Function, Args, _} | _]) when is_list(Args) ->
    io_lib:format(": ~ts:~ts/~b", [Module, Function, length(Args)]);
function_name(_) ->
    [].
