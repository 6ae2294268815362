%% @doc The boundary with Erlang, shared by `Erlang m f: x' and by the methods of `native:' classes.
%%
%% Errors become exceptions that name the send, exits and throws pass, and ok and error tuples become Results.
-module(beamtalk_ffi).

-include("beamtalk.hrl").

-export([module/1, takes_any_message/1, call/3, native/5, library/5]).
-export_type([proxy/0]).

-type proxy() :: #{'$beamtalk_class' := 'ErlangModule', module := module()}.

%% @doc `Erlang m' as a value. Nothing is loaded or checked until it is sent a message.
-spec module(module()) -> proxy().
module(Name) -> #{'$beamtalk_class' => 'ErlangModule', module => Name}.

%% @doc To `Erlang' a selector names a module, and to a module it names a function.
-spec takes_any_message(term()) -> boolean().
takes_any_message(Receiver) -> lists:member(beamtalk_object:class_name(Receiver), ['Erlang class', 'ErlangModule']).

-spec call(module(), atom(), [term()]) -> term().
call(Module, Function, Args) -> native(Module, Function, Args, 'ErlangModule', Function).

%% @doc Calls a function on behalf of `Class>>Selector', which is what its errors name.
-spec native(module(), atom(), [term()], atom(), atom()) -> term().
native(Module, Function, Args, Class, Selector) ->
    try apply_with_retry(Module, Function, Args) of
        Result -> convert(Module, Result)
    catch
        error:Reason:Stack -> fail(Reason, Stack, {Module, Function, Args}, {Class, Selector})
    end.

%% @doc The library's own native methods hold users' elements and run users' blocks, so nothing is converted or tried
%% again, and only the function's own refusal of its arguments is reported as an error of `Class>>Selector'.
-spec library(module(), atom(), [term()], atom(), atom()) -> term().
library(Module, Function, Args, Class, Selector) ->
    try
        apply(Module, Function, Args)
    catch
        error:function_clause:Stack ->
            case is_innermost({Module, Function, Args}, Stack) of
                true -> beamtalk_error:raise_type_error(Class, Selector, <<"Check the class of each argument.">>);
                false -> erlang:raise(error, function_clause, Stack)
            end
    end.

%%% Arguments

%% Much of OTP wants a character list where Beamtalk has a binary, and a pid where it has an actor.
apply_with_retry(Module, Function, Args) ->
    try
        apply(Module, Function, Args)
    catch
        error:badarg:Stack ->
            case [adapt(Arg) || Arg <- Args] of
                Args -> erlang:raise(error, badarg, Stack);
                Adapted -> retry(Module, Function, Adapted, Stack)
            end
    end.

retry(Module, Function, Args, FirstStack) ->
    try
        apply(Module, Function, Args)
    catch
        error:Reason when not is_map_key('$beamtalk_class', Reason); not is_map(Reason) ->
            erlang:raise(error, badarg, FirstStack)
    end.

adapt(Binary) when is_binary(Binary) ->
    case unicode:characters_to_list(Binary) of
        Characters when is_list(Characters) -> Characters;
        _NotText -> Binary
    end;
adapt({beamtalk_object, _, _, Pid}) when is_pid(Pid) ->
    Pid;
adapt(Other) ->
    Other.

%%% Results

convert(_Module, ok) -> beamtalk_result:ok(nil);
convert(_Module, error) -> beamtalk_result:from_tagged_tuple({error, nil});
convert(Module, {Tag, Value}) when Tag =:= ok; Tag =:= error ->
    beamtalk_result:from_tagged_tuple({Tag, text(Module, Value)});
convert(Module, Value) -> text(Module, Value).

text(Module, [First | _] = List) when is_integer(First) ->
    case io_lib:printable_unicode_list(List) andalso not is_beamtalk(atom_to_binary(Module)) of
        true -> unicode:characters_to_binary(List);
        false -> List
    end;
text(_Module, Value) ->
    Value.

is_beamtalk(<<"beamtalk_", _/binary>>) -> true;
is_beamtalk(<<"bt@", _/binary>>) -> true;
is_beamtalk(_) -> false.

%%% Failures

-spec fail(term(), beamtalk_exception:stack(), {module(), atom(), [term()]}, {atom(), atom()}) -> no_return().
fail(Reason, Stack, Call, Place) ->
    Exception =
        case refusal(Reason, Stack, Call) of
            {Kind, Hint} -> refused(Kind, Hint, #{reason => Reason, module => element(1, Call)}, Place);
            none -> beamtalk_exception:from_failure(error, Reason, Stack, Place)
        end,
    erlang:raise(error, Exception, Stack).

refused(Kind, Hint, Details, {Class, Selector}) ->
    Error = beamtalk_error:new(Kind, Class, Selector, Hint),
    beamtalk_exception:wrap(Error#beamtalk_error{details = Details}).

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

erlang_error({Module, Function, _}, Reason) ->
    io_lib:format("Erlang error in ~ts:~ts: ~ts", [Module, Function, Reason]).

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
