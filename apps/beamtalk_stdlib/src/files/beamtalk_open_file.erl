%% @doc One open file. It is a process, so that all copies of a FileHandle share a position, and it ends when the
%% file is closed, its owner ends, or it is told that its last handle has been collected.
-module(beamtalk_open_file).
-behaviour(gen_server).

-export([open/1, request/2, read_whole/1, listed/0, start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([mode/0, options/0, request/0]).

%% Reads are made in pieces, so that asking for far more than the file holds allocates nothing.
-define(CHUNK_BYTES, (1 bsl 20)).

%% `lines' is `read' with a buffer, for a file that is only ever read from start to end.
-type mode() :: read | write | append | readWrite | lines.
-type options() :: #{path := binary(), mode := mode(), owner := pid() | nil, listed := boolean()}.
-type request() ::
    {read, non_neg_integer() | all}
    | read_line
    | {write, iodata()}
    | {position, integer() | cur | eof | {bof | cur | eof, integer()}}
    | sync
    | close
    | {check, read | open}.
-type reply() :: ok | eof | {ok, term()} | {error, closed | not_readable | not_writable | term()}.
-type state() :: {options(), file:io_device() | unopened}.

%% @doc The file is opened by a request of its own, so that a slow disk never holds up the supervisor.
-spec open(options()) -> {ok, pid()} | {error, term()}.
open(Options) ->
    Pid = beamtalk_open_file_sup:start_child(Options),
    case call(Pid, open) of
        ok -> {ok, Pid};
        {error, _} = Error -> Error
    end.

-spec request(pid(), request()) -> reply().
request(Pid, Request) -> call(Pid, Request).

%% @doc Reads in the caller. `file:read_file/1' would hold up the VM's one file server for as long as it takes.
-spec read_whole(binary()) -> {ok, binary()} | {error, term()}.
read_whole(Path) ->
    case file:open(Path, [raw, binary, read]) of
        {ok, File} -> try read(File, all, []) after file:close(File) end;
        {error, _} = Error -> Error
    end.

%% @doc The open files that a program has to close itself.
-spec listed() -> [options()].
listed() ->
    [Options || Pid <- beamtalk_open_file_sup:children(), {ok, #{listed := true} = Options} <- [call(Pid, options)]].

call(Pid, Request) ->
    try
        gen_server:call(Pid, Request, infinity)
    catch
        exit:{_, {gen_server, call, _}} -> {error, closed}
    end.

-spec start_link(options()) -> gen_server:start_ret().
start_link(Options) -> gen_server:start_link(?MODULE, Options, []).

-spec init(options()) -> {ok, state()}.
init(#{owner := Owner} = Options) ->
    _ = is_pid(Owner) andalso monitor(process, Owner),
    {ok, {Options, unopened}}.

-spec handle_call(open | options | request(), gen_server:from(), state()) ->
    {reply, reply(), state()} | {stop, normal, reply(), state()}.
handle_call(open, _From, {#{path := Path, mode := Mode} = Options, unopened} = State) ->
    case file:open(Path, [raw, binary | flags(Mode)]) of
        {ok, File} -> {reply, ok, {Options, File}};
        {error, _} = Error -> {stop, normal, Error, State}
    end;
handle_call(options, _From, {Options, _} = State) ->
    {reply, {ok, Options}, State};
handle_call(close, _From, {_, File} = State) ->
    {stop, normal, file:close(File), State};
handle_call(Request, _From, {#{mode := Mode}, File} = State) ->
    case {access(Request), Mode} of
        {read, _} when Mode =:= write; Mode =:= append -> {reply, {error, not_readable}, State};
        {write, read} -> {reply, {error, not_writable}, State};
        _ -> {reply, perform(Request, File), State}
    end.

-spec handle_cast(term(), state()) -> {noreply, state()}.
handle_cast(_Request, State) -> {noreply, State}.

-spec handle_info(term(), state()) -> {noreply, state()} | {stop, normal, state()}.
handle_info({'DOWN', _, process, Owner, _}, {#{owner := Owner}, _} = State) -> {stop, normal, State};
handle_info({collected, _}, State) -> {stop, normal, State};
handle_info(_Message, State) -> {noreply, State}.

flags(readWrite) -> [read, write];
flags(lines) -> [read, read_ahead];
flags(Mode) -> [Mode].

access({read, _}) -> read;
access(read_line) -> read;
access({write, _}) -> write;
access({check, Access}) -> Access;
access(_) -> open.

perform({read, Count}, File) -> read(File, Count, []);
perform(read_line, File) -> file:read_line(File);
perform({write, Data}, File) -> file:write(File, Data);
perform({position, Location}, File) -> file:position(File, Location);
perform(sync, File) -> file:sync(File);
perform({check, _}, _File) -> ok.

read(_File, 0, Chunks) ->
    {ok, iolist_to_binary(lists:reverse(Chunks))};
read(File, Count, Chunks) ->
    case file:read(File, min(Count, ?CHUNK_BYTES)) of
        {ok, Chunk} when Count =:= all -> read(File, all, [Chunk | Chunks]);
        {ok, Chunk} -> read(File, Count - byte_size(Chunk), [Chunk | Chunks]);
        eof -> read(File, 0, Chunks);
        {error, _} = Error -> Error
    end.
