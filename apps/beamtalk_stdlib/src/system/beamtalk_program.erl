%% @doc The class Program, and the fact on which ending one depends: whether it has the VM to itself.
-module(beamtalk_program).

-export([own_node/1, halt_if_owner/2]).
-export([exit/1]).

-compile({no_auto_import, [exit/1]}).

%% @doc Declares that this VM exists to run one program, which may therefore end it by `Halt'.
-spec own_node(Halt :: fun((byte()) -> no_return())) -> ok.
own_node(Halt) -> application:set_env(beamtalk_stdlib, halt, Halt).

%% @doc Checks the status, and returns only in a VM that is shared.
-spec halt_if_owner(term(), beamtalk_argument:place()) -> ok.
halt_if_owner(Status, {Class, Selector} = Place) ->
    beamtalk_argument:check(integer, Status, Place),
    case application:get_env(beamtalk_stdlib, halt) of
        _ when Status < 0; Status > 255 ->
            beamtalk_error:raise(invalid_argument, Class, Selector, "An exit status is from 0 to 255");
        {ok, Halt} ->
            Halt(Status);
        undefined ->
            ok
    end.

-spec exit(term()) -> no_return().
exit(Status) ->
    halt_if_owner(Status, {'Program', 'exit:'}),
    throw({beamtalk_program_exit, Status}).
