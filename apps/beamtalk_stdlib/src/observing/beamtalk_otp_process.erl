%% @doc What can be told of an Erlang process without sending it anything.
-module(beamtalk_otp_process).

-export([is_server/1, supervisor_module/1, name/1]).

%% @doc Whether it is another process that runs one of OTP's behaviours, and so understands `sys'.
-spec is_server(pid()) -> boolean().
is_server(Pid) when Pid =:= self(); node(Pid) =/= node() ->
    false;
is_server(Pid) ->
    case process_info(Pid, [current_function, current_stacktrace]) of
        [{_, {erlang, hibernate, 3}}, _] -> proc_lib:initial_call(Pid) =/= false;
        [_, {_, Stack}] -> lists:any(fun is_behaviour/1, Stack);
        undefined -> false
    end.

is_behaviour(Frame) -> lists:member(element(1, Frame), [gen_server, gen_statem, gen_event, gen_fsm, sys]).

%% @doc The callback module, if the process is a supervisor.
-spec supervisor_module(pid()) -> {ok, module()} | none.
supervisor_module(Pid) ->
    case node(Pid) =:= node() andalso proc_lib:initial_call(Pid) of
        {supervisor, Module, _} -> {ok, Module};
        _ -> none
    end.

-spec name(pid()) -> atom().
name(Pid) ->
    case node(Pid) =:= node() andalso process_info(Pid, registered_name) of
        {registered_name, Name} -> Name;
        _ -> nil
    end.
