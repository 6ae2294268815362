%% @doc The class Program, and the fact on which ending one depends: whether it has the VM to itself.
-module(beamtalk_program).

-export([run/2, called_as/2, halt_if_owner/2]).
-export([commandName/0, arguments/0, exit/1]).

-compile({no_auto_import, [exit/1]}).

-define(EXIT(Status), {'$beamtalk_return', ?MODULE, Status}).

%% @doc Runs the one program that this VM exists for, which may therefore end it by `Halt'. Answers its status.
-spec run(Main :: fun(() -> term()), Halt :: fun((byte()) -> no_return())) -> byte().
run(Main, Halt) ->
    ok = application:set_env(beamtalk_stdlib, owner, {self(), Halt}),
    try Main() of
        _Ignored -> 0
    catch
        throw:?EXIT(Status) -> Status
    end.

-spec called_as(binary(), [binary()]) -> ok.
called_as(Name, Arguments) -> application:set_env([{beamtalk_stdlib, [{command, Name}, {arguments, Arguments}]}]).

-spec commandName() -> binary().
commandName() -> application:get_env(beamtalk_stdlib, command, <<"beamtalk">>).

-spec arguments() -> [binary()].
arguments() -> application:get_env(beamtalk_stdlib, arguments, []).

%% @doc Checks the status, and returns only in a VM that is shared.
-spec halt_if_owner(term(), beamtalk_argument:place()) -> ok.
halt_if_owner(Status, Place) ->
    check_status(Status, Place),
    case application:get_env(beamtalk_stdlib, owner) of
        {ok, {_Main, Halt}} -> Halt(Status);
        undefined -> ok
    end.

check_status(Status, {Class, Selector} = Place) ->
    case beamtalk_argument:check(integer, Status, Place) of
        _ when Status >= 0, Status =< 255 -> ok;
        _ -> beamtalk_error:raise(invalid_argument, Class, Selector, "An exit status is from 0 to 255")
    end.

%% @doc It leaves the main process as a `^' would, so `ensure:' blocks run and no handler takes it.
-spec exit(term()) -> no_return().
exit(Status) ->
    check_status(Status, {'Program', 'exit:'}),
    case application:get_env(beamtalk_stdlib, owner) of
        {ok, {Main, Halt}} ->
            case Main =:= self() orelse beamtalk_home:is_waiting(Main) of
                true -> throw(?EXIT(Status));
                false -> Halt(Status)
            end;
        undefined ->
            throw({beamtalk_program_exit, Status})
    end.
