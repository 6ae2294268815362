%% @doc The REPL's screen and keyboard. It hands out lines in order, passes Ctrl-C on to the prompt, and
%% is the group leader of evaluated code, so that code reads the same lines and its output never garbles the prompt.
%%
%% The work is done by a device, a module with the callbacks below. A device sends the console `{input, Event}' for
%% what it has read, `interrupt' for a Ctrl-C that came as a signal, and `{stderr, IoRequest}' for that stream.
-module(beamtalk_repl_console).
-behaviour(gen_server).

-export([open/1, close/1, attach/2, read/2, peek/1, can_peek_unseen/1, unread/2, print/3, remember/2]).
-export([send_interrupts_here/1, completions/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).
-export_type([console/0, line/0]).

-type console() :: pid().
%% `end_of_paste' follows the lines of a text that was entered at once.
-type line() :: binary() | end_of_paste | eof | interrupted.

-callback open() -> Device :: term().
-callback close(Device :: term()) -> ok.
%% Starts reading a line, unless an earlier read is still going on. `peek' may also end in `{input, none}', and its
%% line is shown by a later `echo'.
-callback read(Device :: term(), Prompt :: binary()) -> ok.
-callback peek(Device :: term()) -> ok.
-callback can_peek_unseen() -> boolean().
-callback echo(Device :: term(), Prompt :: binary(), Line :: binary()) -> ok.
-callback write(Device :: term(), stdout | stderr, binary()) -> ok | error.
-callback remember(Device :: term(), Input :: binary()) -> ok.

-record(console, {
    module :: module(),
    device :: term(),
    session = none :: pid() | none,
    interruptible = none :: pid() | none,
    lines = [] :: [line() | {peeked, binary()}],
    waiting = [] :: [{{read, binary()} | peek, fun((line() | none) -> term())}],
    %% What the device was last asked for and has not answered.
    asked = nothing :: nothing | read | peek,
    mid_line = false :: boolean(),
    %% For evaluated code: what it has left of a line, and the form in which it wants its input.
    unread = <<>> :: binary(),
    io_options = beamtalk_io_protocol:default_options() :: beamtalk_input_buffer:options()
}).

-spec open(Device :: module()) -> console().
open(Module) ->
    {ok, Console} = gen_server:start(?MODULE, {Module, self()}, []),
    Console.

-spec close(console()) -> ok.
close(Console) ->
    Monitor = monitor(process, Console),
    gen_server:cast(Console, close),
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    end.

%% @doc Names the session whose variables Tab completes.
-spec attach(console(), Session :: pid()) -> ok.
attach(Console, Session) -> call(Console, {attach, Session}).

%% @doc Has Ctrl-C sent to the caller, as `interrupt'.
-spec send_interrupts_here(console()) -> ok.
send_interrupts_here(Console) -> call(Console, {interruptible, self()}).

-spec read(console(), Prompt :: binary()) -> line().
read(Console, Prompt) -> call(Console, {read, Prompt}).

%% @doc The line that `read/2' would answer at once, if there is one.
-spec peek(console()) -> line() | none.
peek(Console) -> call(Console, peek).

%% @doc If not, a peek puts a prompt on the screen.
-spec can_peek_unseen(console()) -> boolean().
can_peek_unseen(Console) -> call(Console, can_peek_unseen).

-spec unread(console(), line()) -> ok.
unread(Console, Line) -> call(Console, {unread, Line}).

%% @doc Prints `Text' on lines of its own.
-spec print(console(), stdout | stderr, unicode:chardata()) -> ok.
print(Console, Stream, Text) -> call(Console, {print, Stream, unicode:characters_to_binary(Text)}).

%% @doc Adds an input to the history.
-spec remember(console(), binary()) -> ok.
remember(Console, Input) -> call(Console, {remember, Input}).

%% @doc For a device: the word before the cursor, and what could replace it.
-spec completions(console(), Line :: binary()) -> {binary(), [binary()]}.
completions(Console, Line) ->
    Session = call(Console, session),
    erpc:call(node(Session), beamtalk_completion, complete, [Line, Session]).

call(Console, Request) ->
    try
        gen_server:call(Console, Request, infinity)
    catch
        exit:_ -> exit(console_closed)
    end.

-spec init({module(), pid()}) -> {ok, #console{}}.
init({Module, Owner}) ->
    _ = monitor(process, Owner),
    {ok, #console{module = Module, device = Module:open()}}.

-spec handle_call(term(), gen_server:from(), #console{}) -> {reply, term(), #console{}} | {noreply, #console{}}.
handle_call({attach, Session}, _From, Console) ->
    _ = monitor(process, Session),
    {reply, ok, Console#console{session = Session}};
handle_call({interruptible, Pid}, _From, Console) ->
    {reply, ok, Console#console{interruptible = Pid}};
handle_call(session, _From, #console{session = Session} = Console) ->
    {reply, Session, Console};
handle_call(can_peek_unseen, _From, #console{module = Module} = Console) ->
    {reply, Module:can_peek_unseen(), Console};
handle_call({unread, Line}, _From, #console{lines = Lines} = Console) ->
    {reply, ok, Console#console{lines = [Line | Lines]}};
handle_call({print, Stream, Text}, _From, Console) ->
    {reply, ok, write(Stream, <<Text/binary, "\n">>, on_fresh_line(Console))};
handle_call({remember, Input}, _From, #console{module = Module, device = Device} = Console) ->
    {reply, Module:remember(Device, Input), Console};
handle_call(ReadOrPeek, From, Console) ->
    {noreply, wait(ReadOrPeek, fun(Line) -> gen_server:reply(From, Line) end, Console)}.

-spec handle_cast(close, #console{}) -> {stop, normal, #console{}}.
handle_cast(close, Console) -> {stop, normal, Console}.

-spec handle_info(term(), #console{}) -> {noreply, #console{}} | {stop, normal, #console{}}.
handle_info({input, Event}, Console) ->
    {noreply, received(Event, Console)};
handle_info(interrupt, Console) ->
    {noreply, interrupt(Console#console{mid_line = true})};
handle_info({io_request, _From, _Tag, _Request} = Message, Console) ->
    {noreply, io_request(stdout, Message, Console)};
handle_info({stderr, {io_request, _From, _Tag, _Request} = Message}, Console) ->
    {noreply, io_request(stderr, Message, Console)};
handle_info({io_line, {Reply, _Prompt, _Read}, interrupted}, Console) ->
    Reply({error, interrupted}),
    {noreply, Console#console{unread = <<>>}};
handle_info({io_line, Reader, end_of_paste}, Console) ->
    {noreply, io_read(Reader, false, Console)};
handle_info({io_line, Reader, eof}, Console) ->
    {noreply, io_read(Reader, true, Console)};
handle_info({io_line, Reader, Line}, #console{unread = Unread} = Console) ->
    {noreply, io_read(Reader, false, Console#console{unread = <<Unread/binary, Line/binary, "\n">>})};
handle_info({'DOWN', _, process, Session, _}, #console{session = Session} = Console) ->
    {noreply, Console#console{session = none}};
handle_info({'DOWN', _, process, _Owner, _}, Console) ->
    {stop, normal, Console};
handle_info(_Stray, Console) ->
    {noreply, Console}.

-spec terminate(term(), #console{}) -> ok.
terminate(_Reason, #console{module = Module, device = Device}) -> Module:close(Device).

wait(Request, Reply, #console{waiting = Waiting} = Console) ->
    serve(Console#console{waiting = Waiting ++ [{Request, Reply}]}).

serve(#console{waiting = []} = Console) ->
    Console;
serve(#console{waiting = [{Request, _} | _], lines = []} = Console) ->
    ask(Request, Console);
serve(#console{waiting = [{peek, Reply} | Waiting], lines = [Line | _]} = Console) ->
    Reply(text(Line)),
    serve(Console#console{waiting = Waiting});
serve(#console{waiting = [{{read, Prompt}, Reply} | Waiting], lines = [Line | Lines]} = Console) ->
    Echoed = echo(Prompt, Line, Console),
    Reply(text(Line)),
    serve(Echoed#console{waiting = Waiting, lines = Lines}).

text({peeked, Line}) -> Line;
text(Line) -> Line.

echo(Prompt, {peeked, Line}, #console{module = Module, device = Device} = Console) ->
    Fresh = on_fresh_line(Console),
    ok = Module:echo(Device, Prompt, Line),
    Fresh;
echo(_Prompt, _ShownAlready, Console) ->
    Console.

ask(peek, #console{asked = nothing, module = Module, device = Device} = Console) ->
    ok = Module:peek(Device),
    Console#console{asked = peek};
ask({read, Prompt}, #console{asked = nothing, module = Module, device = Device} = Console) ->
    Fresh = on_fresh_line(Console),
    ok = Module:read(Device, Prompt),
    Fresh#console{asked = read};
ask(_Request, AlreadyAsked) ->
    AlreadyAsked.

received(none, #console{waiting = [{peek, Reply} | Waiting]} = Console) ->
    Reply(none),
    serve(Console#console{waiting = Waiting, asked = nothing});
received(none, Console) ->
    serve(Console#console{asked = nothing});
received(interrupted, Console) ->
    interrupt(Console#console{asked = nothing});
received(Event, #console{lines = Lines, asked = Asked} = Console) ->
    serve(Console#console{lines = Lines ++ lines(Event, Asked), asked = nothing}).

lines(eof, _Asked) ->
    [eof];
lines(Text, Asked) ->
    case {binary:split(Text, [<<"\r\n">>, <<"\n">>], [global]), Asked} of
        {[Line], peek} -> [{peeked, Line}];
        {[Line], _} -> [Line];
        {Lines, _} -> Lines ++ [end_of_paste]
    end.

%% Lines that were typed ahead or pasted go too: they were meant to follow what was stopped.
interrupt(#console{interruptible = Pid, waiting = Waiting} = Console) ->
    _ = [Pid ! interrupt || Pid =/= none],
    [Reply(interrupted) || {_Request, Reply} <- Waiting],
    Console#console{lines = [], waiting = [], asked = nothing}.

on_fresh_line(#console{mid_line = true} = Console) -> write(stdout, <<"\n">>, Console);
on_fresh_line(Console) -> Console.

%% When the output has closed, as under `| head', there is nobody left to serve.
write(_Stream, <<>>, Console) ->
    Console;
write(Stream, Text, #console{module = Module, device = Device, asked = Asked} = Console) ->
    case Module:write(Device, Stream, Text) of
        ok -> Console#console{mid_line = Asked =:= nothing andalso binary:last(Text) =/= $\n};
        error -> exit(normal)
    end.

io_request(Stream, {io_request, From, Tag, Request}, Console) ->
    Reply = fun(Answer) -> From ! {io_reply, Tag, Answer} end,
    {Text, Outcome, Options} = beamtalk_io_protocol:decode(Request, Console#console.io_options),
    %% The prompt shares the screen, so that stays in UTF-8.
    Written = write(Stream, Text, Console#console{io_options = Options#{encoding := unicode}}),
    case Outcome of
        {reply, Answer} ->
            Reply(Answer),
            Written;
        {read, Prompt, Read} ->
            io_read({Reply, Prompt, Read}, false, Written)
    end.

io_read({Reply, Prompt, Read}, HasEnded, #console{unread = Unread, io_options = Options} = Console) ->
    case beamtalk_input_buffer:take(Read, Unread, HasEnded, Options) of
        {done, Answer, Left} ->
            Reply(Answer),
            Console#console{unread = Left};
        {more, Next, Left} ->
            Resume = fun(Line) -> self() ! {io_line, {Reply, Prompt, Next}, Line} end,
            wait({read, Prompt}, Resume, Console#console{unread = Left})
    end.
