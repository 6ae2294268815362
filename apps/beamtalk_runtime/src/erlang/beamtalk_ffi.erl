%% @doc The boundary with Erlang, shared by `Erlang m f: x' and by the methods of `native:' classes.
%%
%% Errors become exceptions that name the send, exits and throws pass, and values are converted by the function's spec.
-module(beamtalk_ffi).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([module/1, takes_any_message/1, call/3, native/5, library/4]).
-export_type([proxy/0]).

-type proxy() :: #{?TAG := 'ErlangModule', module := module()}.

%% @doc `Erlang m' as a value. Nothing is loaded or checked until it is sent a message.
-spec module(module()) -> proxy().
module(Name) -> #{?TAG => 'ErlangModule', module => Name}.

%% @doc To `Erlang' a selector names a module, and to a module it names a function.
-spec takes_any_message(term()) -> boolean().
takes_any_message(Receiver) -> lists:member(beamtalk_object:class_name(Receiver), ['Erlang class', 'ErlangModule']).

%% @doc The runtime may be trapping exits for an actor, and then has to know whether the program wants them too.
-spec call(module(), atom(), [term()]) -> term().
call(erlang, process_flag, [trap_exit, Traps]) when is_boolean(Traps) -> beamtalk_actor_exits:trap(Traps);
call(Module, Function, Args) -> native(Module, Function, Args, 'ErlangModule', Function).

%% @doc Calls a function on behalf of `Class>>Selector', which is what its errors name.
-spec native(module(), atom(), [term()], atom(), atom()) -> term().
native(Module, Function, Args, Class, Selector) ->
    %% The plan is not looked up for values that no plan would change, such as numbers.
    {Known, Passed} =
        case has_convertible(Args) of
            true ->
                Plan = plan(unknown, Module, Function, Args),
                {Plan, beamtalk_conversion:arguments(Plan, Args)};
            false ->
                {unknown, Args}
        end,
    try apply(Module, Function, Passed) of
        Result when is_list(Result); is_tuple(Result); is_map(Result); Result =:= ok; Result =:= error ->
            answer(plan(Known, Module, Function, Args), Passed, Result, Class, Selector);
        Result ->
            Result
    catch
        error:Reason:Stack -> fail(Reason, Stack, {Module, Function, Passed}, {Class, Selector})
    end.

has_convertible([Arg | Args]) when is_number(Arg); is_atom(Arg) -> has_convertible(Args);
has_convertible(Args) -> Args =/= [].

plan(unknown, Module, Function, Args) -> beamtalk_conversion_table:find(Module, Function, length(Args));
plan(Plan, _Module, _Function, _Args) -> Plan.

%% Where a function has no spec, a native method's own `-> String' says that the result is text.
answer(no_spec, Args, Result, Class, Selector) when Class =/= 'ErlangModule' ->
    case may_be_text(Result) andalso declares_text(Class, Selector, length(Args)) of
        true -> beamtalk_conversion:result(beamtalk_conversion_plan:for_text(), Args, Result);
        false -> beamtalk_conversion:result(no_spec, Args, Result)
    end;
answer(Plan, Args, Result, _Class, _Selector) ->
    beamtalk_conversion:result(Plan, Args, Result).

may_be_text({ok, Value}) -> is_list(Value);
may_be_text(Value) -> is_list(Value).

%% Only the instance side passes the receiver.
declares_text(Class, Selector, Arity) ->
    Types = [
        Type
     || {Side, Receivers} <- [{instance, 1}, {class, 0}],
        #{params := Parameters, return_type := Type} <- [beamtalk_method:info(Class, Side, Selector)],
        length(Parameters) + Receivers =:= Arity
    ],
    lists:any(fun is_text/1, Types).

is_text({named, 'Result', [Value | _]}) -> is_text(Value);
is_text({union, Types}) -> lists:all(fun is_text/1, [Type || Type <- Types, not is_nil(Type)]);
is_text(Type) -> Type =:= {named, 'String', []}.

is_nil(Type) -> Type =:= {named, 'Nil', []} orelse Type =:= {named, nil, []}.

%% @doc The library's own native methods hold users' elements and run users' blocks, so nothing is converted, and
%% only the function's own refusal of its arguments is reported as an error of `Class>>Selector'.
-spec library(function(), [term()], atom(), atom()) -> term().
library(Function, Args, Class, Selector) ->
    try
        apply(Function, Args)
    catch
        error:function_clause:Stack ->
            case is_innermost(setelement(3, erlang:fun_info_mfa(Function), Args), Stack) of
                true -> beamtalk_error:raise_type_error(Class, Selector, <<"Check the class of each argument.">>);
                false -> erlang:raise(error, function_clause, Stack)
            end
    end.

%%% Failures

-spec fail(term(), beamtalk_exception:stack(), {module(), atom(), [term()]}, {atom(), atom()}) -> no_return().
fail(Reason, Stack, Call, {Class, Selector} = Place) ->
    Exception =
        case refusal(Reason, Stack, Call) of
            {Kind, Hint} -> refused(beamtalk_error:new(Kind, Class, Selector, Hint), Reason, Stack, Call);
            none -> beamtalk_exception:from_failure(error, Reason, Stack, Place)
        end,
    erlang:raise(error, Exception, Stack).

refused(Error, Reason, Stack, {Module, _, _} = Call) ->
    Worded =
        case Reason of
            function_clause -> beamtalk_error:with_message(Error, no_clause(Stack, Call));
            _ -> Error
        end,
    beamtalk_exception:wrap(Worded#beamtalk_error{details = #{reason => Reason, module => Module}}).

%% The function that had no clause may be one that the called function called.
no_clause([{Module, Function, Args, _} | _], _Call) when is_list(Args) -> no_clause({Module, Function, Args});
no_clause(_Stack, Call) -> no_clause(Call).

no_clause({Module, Function, Args}) ->
    Shown = lists:join(", ", lists:map(fun beamtalk_term_text:excerpt/1, Args)),
    io_lib:format("No clause of ~ts:~ts/~b matches the arguments (~ts)", [Module, Function, length(Args), Shown]).

%% The reasons that mean the call itself was wrong.
refusal(Reason, _Stack, Call) when Reason =:= badarg; Reason =:= badarith ->
    {type_error, erlang_error(Call, Reason)};
refusal(function_clause, _Stack, Call) ->
    {arity_mismatch, erlang_error(Call, function_clause)};
refusal(undef, Stack, Call) ->
    case is_innermost(Call, Stack) of
        true -> missing(Call);
        false -> none
    end;
refusal(_Reason, _Stack, _Call) ->
    none.

is_innermost({Module, Function, Args}, [{Module, Function, Args, _} | _]) -> true;
is_innermost(_Call, _Stack) -> false.

erlang_error({Module, Function, Args}, Reason) ->
    HasNoSpec = beamtalk_conversion_table:find(Module, Function, length(Args)) =:= no_spec,
    [
        io_lib:format("Erlang error in ~ts:~ts: ~ts", [Module, Function, Reason])
        | [". It has no -spec, so it got a String as a binary; asCharlist makes a list of characters."
         || HasNoSpec, lists:any(fun is_binary/1, Args)]
    ].

missing({Module, Function, Args}) ->
    case erlang:module_loaded(Module) andalso [Arity || {F, Arity} <- Module:module_info(exports), F =:= Function] of
        false ->
            {does_not_understand, io_lib:format("There is no Erlang module '~ts' on the code path.", [Module])};
        [] ->
            {does_not_understand, io_lib:format("There is no function ~ts:~ts/~b.", [Module, Function, length(Args)])};
        Arities ->
            Counts = lists:join(" or ", [integer_to_list(Arity) || Arity <- lists:sort(Arities)]),
            {arity_mismatch, io_lib:format("~ts:~ts has arity ~ts, not ~b.", [Module, Function, Counts, length(Args)])}
    end.
