%% @doc The class System: the environment, and facts about the machine and the VM.
-module(beamtalk_system).

-export([getEnv/1, getEnv/2, setEnv/2, unsetEnv/1]).
-export([osPlatform/0, osFamily/0, architecture/0, hostname/0, erlangVersion/0, pid/0, uniqueId/0]).
-export([halt/0, halt/1]).

-compile({no_auto_import, [halt/0, halt/1, halt/2]}).

-spec getEnv(term()) -> binary() | nil.
getEnv(Name) -> lookup(Name, nil, 'getEnv:').

-spec getEnv(term(), term()) -> binary().
getEnv(Name, Default) ->
    lookup(Name, beamtalk_argument:check(string, Default, {'System', 'getEnv:default:'}), 'getEnv:default:').

lookup(Name, Default, Selector) ->
    case environment(getenv, [Name], Selector) of
        false -> Default;
        Value -> beamtalk_os_text:from_os(Value)
    end.

-spec setEnv(term(), term()) -> true.
setEnv(Name, Value) -> environment(putenv, [Name, Value], 'setEnv:value:').

-spec unsetEnv(term()) -> true.
unsetEnv(Name) -> environment(unsetenv, [Name], 'unsetEnv:').

environment(Function, Texts, Selector) ->
    Place = {'System', Selector},
    try
        apply(os, Function, [beamtalk_os_text:to_os(beamtalk_argument:check(string, Text, Place)) || Text <- Texts])
    catch
        error:badarg when Function =:= getenv ->
            false;
        error:badarg ->
            beamtalk_argument:reject(Place, "Expected text without NUL, and a name that is not empty and has no =")
    end.

-spec osPlatform() -> binary().
osPlatform() ->
    case os:type() of
        {win32, _} -> <<"win32">>;
        {unix, Name} -> atom_to_binary(Name)
    end.

-spec osFamily() -> binary().
osFamily() -> atom_to_binary(element(1, os:type())).

-spec architecture() -> binary().
architecture() -> list_to_binary(erlang:system_info(system_architecture)).

-spec hostname() -> binary().
hostname() ->
    {ok, Name} = inet:gethostname(),
    list_to_binary(Name).

-spec erlangVersion() -> binary().
erlangVersion() -> list_to_binary(erlang:system_info(otp_release)).

-spec pid() -> integer().
pid() -> list_to_integer(os:getpid()).

-spec uniqueId() -> pos_integer().
uniqueId() -> erlang:unique_integer([positive, monotonic]).

-spec halt() -> no_return().
halt() -> halt(0, halt).

-spec halt(term()) -> no_return().
halt(Status) -> halt(Status, 'halt:').

-spec halt(term(), atom()) -> no_return().
halt(Status, Selector) ->
    beamtalk_program:halt_if_owner(Status, {'System', Selector}),
    Hint = "This VM is shared with a workspace, tests or other applications: use Program exit: to end the current job",
    beamtalk_error:raise(unsupported, 'System', Selector, Hint).
