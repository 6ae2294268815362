%% @doc Sends from Erlang, where the selector is a value. They take the same way as those of compiled code.
-module(beamtalk_dispatch).

-export([send/3, send/4, library_send/3, self_send/5, responds_to/2, work_out_response/1]).

-spec send(term(), atom(), [term()]) -> term().
send(Receiver, module_info, []) ->
    %% A link module has a function of this name already.
    beamtalk_lookup:send(Receiver, module_info, [], default);
send(Receiver, Selector, Args) ->
    case beamtalk_link:locate(Selector) of
        {Link, Arity} when length(Args) =:= Arity -> apply(Link, Selector, [Receiver | Args]);
        _ -> send(Receiver, 'doesNotUnderstand:args:', misfit(Receiver, Selector, Args))
    end.

%% @doc A send whose lookup starts at `From'.
-spec send(term(), atom(), [term()], beamtalk_actor:from()) -> term().
send(Receiver, Selector, Args, From) ->
    case beamtalk_link:locate(Selector) of
        {Link, Arity} when length(Args) =:= Arity, From =/= default ->
            apply(Link, Selector, [Receiver | Args ++ [plain, From]]);
        _ ->
            send(Receiver, Selector, Args)
    end.

%% @doc For library code that relies on what the library's method does, whatever a program's extension would.
-spec library_send(term(), atom(), [term()]) -> term().
library_send(Receiver, Selector, Args) ->
    From = beamtalk_lookup:start(beamtalk_lookup:shape(Receiver, Selector), Selector, {library, default}),
    send(Receiver, Selector, Args, From).

%% @doc Runs a method of an actor or a class here, on that state.
-spec self_send(term(), atom(), [term()], State, beamtalk_actor:from()) -> {term(), State} when
    State :: beamtalk_state:state().
self_send(Self, Selector, Args, State, From) ->
    case beamtalk_link:locate(Selector) of
        {Link, Arity} when length(Args) =:= Arity, From =:= default -> apply(Link, Selector, [Self | Args ++ [State]]);
        {Link, Arity} when length(Args) =:= Arity -> apply(Link, Selector, [Self | Args ++ [State, From]]);
        _ -> self_send(Self, 'doesNotUnderstand:args:', misfit(Self, Selector, Args), State, default)
    end.

-spec responds_to(term(), atom()) -> boolean().
responds_to(Receiver, Selector) ->
    {_Kind, Key} = Shape = beamtalk_object:shape(Receiver),
    case beamtalk_fact_cache:find(response, {Key, Selector}, fun ?MODULE:work_out_response/1) of
        unknown -> beamtalk_lookup:find(Shape, Selector, default) =/= none;
        Known -> Known
    end.

%% Where a lookup goes once it has run out of classes depends on the kind of receiver.
-spec work_out_response({beamtalk_class_table:key(), atom()}) -> boolean() | unknown.
work_out_response({Key, Selector}) ->
    case
        lists:usort([beamtalk_lookup:find({Kind, Key}, Selector, default) =/= none || Kind <- [builtin, tagged, actor]])
    of
        [Same] -> Same;
        _ -> unknown
    end.

%% The count of arguments does not fit the selector, so only a `doesNotUnderstand:args:' can take the message.
misfit(Receiver, Selector, Args) ->
    responds_to(Receiver, Selector) andalso
        begin
            {_, Arity} = beamtalk_link:locate(Selector),
            Hint = io_lib:format("It takes ~b, and was given ~b.", [Arity, length(Args)]),
            beamtalk_error:raise(arity_mismatch, beamtalk_object:name_in_errors(Receiver), Selector, Hint)
        end,
    [Selector, Args].
