%% @doc A device for the debugged program. What is written to it goes to the editor, and it has no input.
-module(beamtalk_dap_output).

-export([start/2, capture/1]).

%% @doc `Front' is sent each text before the writer is answered, so it comes before whatever the writer does next.
-spec start(Front :: pid(), stdout | stderr) -> pid().
start(Front, Category) -> spawn(fun() -> serve(Front, Category, beamtalk_io_protocol:default_options()) end).

serve(Front, Category, Options) ->
    receive
        {io_request, From, Tag, Request} ->
            {Text, Outcome, Next} = beamtalk_io_protocol:decode(Request, Options),
            _ = [Front ! {event, output, #{category => Category, output => Text}} || Text =/= <<>>],
            From ! {io_reply, Tag, case Outcome of {reply, Reply} -> Reply; {read, _, _} -> eof end},
            serve(Front, Category, Next#{encoding := unicode});
        _Other ->
            serve(Front, Category, Options)
    end.

%% @doc Takes standard output for the protocol, and answers its device. Everything else in the VM gets one of these.
-spec capture(Front :: pid()) -> pid().
capture(Front) ->
    Wire = whereis(user),
    Output = start(Front, stdout),
    true = unregister(user),
    true = register(user, Output),
    _ = [redirect(Pid, Output) || Pid <- processes(), process_info(Pid, group_leader) =:= {group_leader, Wire}],
    true = group_leader(Output, self()),
    Wire.

redirect(Pid, Output) ->
    try
        group_leader(Output, Pid)
    catch
        error:badarg -> false
    end.
