%% @doc Beamtalk for Erlang programs. Everything here works once the `beamtalk' application is started.
%%
%% `class/1', `class_pid/1', `send/3' and `upgrade/1' need only the runtime and the library. The rest needs the
%% workspace, and says so in a release that leaves it out.
-module(beamtalk).

-export([eval/1, load/1, class/1, class_pid/1, send/3, upgrade/1, format_error/1, repl/0, name_methods/1]).
-export_type([class/0, error/0]).

-type class() :: tuple().
-type error() :: beamtalk_exception:exception().

%% @doc Evaluates whatever the REPL takes: statements, a class, a patch, a command. Variables last between calls.
-spec eval(unicode:chardata()) -> {ok, term()} | {error, error()}.
eval(Source) -> attempt(fun() -> beamtalk_repl_engine:eval_for_node(Source) end).

%% @doc Loads a file, every `.bt' file under a folder, or a package.
-spec load(file:filename_all()) -> {ok, [class()]} | {error, error()}.
load(Path) -> attempt(fun() -> map_get(classes, beamtalk_source_loader:load(Path)) end).

%% @doc Raises `class_not_found' for an unknown name.
-spec class(atom()) -> class().
class(Name) ->
    check_started(),
    case beamtalk_namespace:find_class(Name) of
        {ok, Class} -> Class;
        error -> beamtalk_class:not_found(Name)
    end.

-spec class_pid(atom()) -> pid().
class_pid(Name) -> beamtalk_class_process:live_pid(beamtalk_class:name(class(Name))).

%% @doc Answers the result of the message, or raises its error.
-spec send(Receiver :: term(), Selector :: atom(), Arguments :: [term()]) -> term().
send(Receiver, Selector, Arguments) ->
    try
        beamtalk_intrinsics:dynamicSendWithArgs(Receiver, Selector, Arguments)
    catch
        error:Reason:Stack -> erlang:raise(error, beamtalk_exception:classify(error, Reason, Stack), Stack)
    end.

%% @doc For an appup, in both directions: installs the application's classes as they now are on the code path.
-spec upgrade(Application :: atom()) -> ok.
upgrade(Application) ->
    check_started(),
    beamtalk_package_upgrade:run(atom_to_binary(Application)).

%% @doc The text that the REPL would print for an error that was answered or raised here.
-spec format_error(error() | {error, error()} | Reason :: term()) -> binary().
format_error({error, Error}) ->
    format_error(Error);
format_error(Error) ->
    Exception = beamtalk_exception:classify(error, Error, []),
    case beamtalk_workspace_api:is_registered() of
        true -> beamtalk_error_report:format(Exception);
        false -> <<"Error: ", (beamtalk_exception:format(Exception))/binary>>
    end.

%% @doc A Beamtalk prompt inside the current Erlang shell.
-spec repl() -> ok | {error, error()}.
repl() ->
    case attempt(fun beamtalk_repl:shell/0) of
        {ok, _} -> ok;
        {error, Error} -> {error, Error}
    end.

%% Without the runtime there is no class for an exception to belong to.
check_started() -> whereis(beamtalk_runtime_sup) =/= undefined orelse erlang:error({not_started, beamtalk}).

attempt(Request) ->
    check_started(),
    try
        _ = beamtalk_workspace_api:require(),
        {ok, Request()}
    catch
        error:Reason:Stack -> {error, beamtalk_exception:classify(error, Reason, Stack)}
    end.

%% @doc A stack trace, or one entry of it, in which each function of Beamtalk code has its method's name. Built code has
%% such names already. Code that was compiled while the system ran is numbered, since the VM never frees a name.
-spec name_methods(Frames) -> Frames when Frames :: [tuple()] | tuple().
name_methods(Stack) when is_list(Stack) ->
    lists:map(fun name_methods/1, Stack);
name_methods({Module, Function, Arity}) ->
    erlang:delete_element(4, name_methods({Module, Function, Arity, []}));
name_methods(Frame) ->
    case beamtalk_method:frame(Frame) of
        {ok, Class, Side, Selector} ->
            Title = beamtalk_class_name:method_title(beamtalk_class:key(Class, Side), Selector),
            setelement(2, Frame, binary_to_atom(iolist_to_binary(string:slice(Title, 0, 255))));
        error ->
            Frame
    end.
