%% @doc The class File: whole files, directories, and opening a FileHandle.
-module(beamtalk_file).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("kernel/include/file.hrl").

-export([exists/1, isFile/1, isDirectory/1, lastModified/1, absolutePath/1, cwd/0, tempDirectory/0]).
-export([readAll/1, readBinary/1, writeAll/2, writeBinary/2, appendBinary/2]).
-export([lines/1, open/2, open/3, openHandles/0]).
-export([mkdir/1, mkdirAll/1, listDirectory/1, delete/1, deleteAll/1, rename/2]).

-define(NEEDS_FILE, #{enoent => file_not_found}).

-type result() :: beamtalk_result:result().

-spec exists(term()) -> boolean().
exists(Path) -> is_binary(Path) andalso element(1, file:read_file_info(Path, [raw])) =:= ok.

-spec isFile(term()) -> boolean().
isFile(Path) -> is_binary(Path) andalso filelib:is_regular(Path).

-spec isDirectory(term()) -> boolean().
isDirectory(Path) -> is_binary(Path) andalso filelib:is_dir(Path).

-spec lastModified(term()) -> result().
lastModified(Path) ->
    attempt('lastModified:', Path, ?NEEDS_FILE, fun() ->
        then(file:read_file_info(Path, [raw, {time, posix}]), fun(#file_info{mtime = Seconds}) ->
            {ok, beamtalk_date_time:fromTimestamp(Seconds)}
        end)
    end).

-spec absolutePath(term()) -> result().
absolutePath(Path) ->
    attempt('absolutePath:', Path, #{}, fun() ->
        case filename:pathtype(Path) of
            absolute -> {ok, Path};
            _ -> then(file:get_cwd(), fun(Directory) -> {ok, filename:absname(Path, Directory)} end)
        end
    end).

-spec cwd() -> binary().
cwd() ->
    case file:get_cwd() of
        {ok, Directory} -> beamtalk_os_text:from_os(Directory);
        {error, Reason} -> beamtalk_error:raise(failure(Reason, cwd, <<".">>, #{}))
    end.

-spec tempDirectory() -> binary().
tempDirectory() ->
    Set = [Value || Name <- ["TMPDIR", "TMP", "TEMP"], [_ | _] = Value <- [os:getenv(Name)]],
    beamtalk_os_text:from_os(hd(Set ++ ["/tmp"])).

%%% Whole files

-spec readAll(term()) -> result().
readAll(Path) ->
    attempt('readAll:', Path, ?NEEDS_FILE, fun() ->
        then(beamtalk_open_file:read_whole(Path), fun(Bytes) ->
            beamtalk_text_input:decode(Bytes, Path, 1, {'File', 'readAll:'})
        end)
    end).

-spec readBinary(term()) -> result().
readBinary(Path) -> attempt('readBinary:', Path, ?NEEDS_FILE, fun() -> beamtalk_open_file:read_whole(Path) end).

-spec writeAll(term(), term()) -> result().
writeAll(Path, Contents) -> write(Path, Contents, write, 'writeAll:contents:').

-spec writeBinary(term(), term()) -> result().
writeBinary(Path, Contents) -> write(Path, Contents, write, 'writeBinary:contents:').

-spec appendBinary(term(), term()) -> result().
appendBinary(Path, Contents) -> write(Path, Contents, append, 'appendBinary:contents:').

write(Path, Contents, Mode, Selector) ->
    check(string, Contents, Selector),
    attempt(Selector, Path, #{}, fun() ->
        then(filelib:ensure_dir(Path), fun() -> file:write_file(Path, Contents, [raw, Mode]) end)
    end).

%%% Open files

%% @doc The file belongs to the Stream, which may outlive the caller, and is closed if the Stream is dropped unread.
-spec lines(term()) -> result().
lines(Path) ->
    attempt('lines:', Path, ?NEEDS_FILE, fun() ->
        then(beamtalk_open_file:open(#{path => Path, mode => lines, owner => nil, listed => false}), fun(File) ->
            Handle = beamtalk_file_handle:new(File, nil),
            Next = beamtalk_file_handle:line_generator(Handle, Path, {'File', 'lines:'}),
            Close = fun() -> beamtalk_file_handle:close(Handle) end,
            {ok, beamtalk_stream:new(Next, <<"File.lines('", Path/binary, "')">>, Close)}
        end)
    end).

-spec open(term(), term()) -> result().
open(Path, Mode) -> open_handle(#{path => Path, mode => Mode, owner => owner(), listed => true}, 'open:mode:').

%% @doc The caller owns the handle, so it is closed even if the caller is killed inside the block.
-spec open(term(), term(), term()) -> result().
open(Path, Mode, Block) ->
    check({block, 1}, Block, 'open:mode:do:'),
    case open_handle(#{path => Path, mode => Mode, owner => self(), listed => false}, 'open:mode:do:') of
        #{isOk := true, okValue := Handle} ->
            try
                beamtalk_result:ok(Block(Handle))
            after
                beamtalk_file_handle:close(Handle)
            end;
        Failure ->
            Failure
    end.

-spec openHandles() -> map().
openHandles() ->
    beamtalk_array:from_list([
        beamtalk_array:from_list([Path, Mode, Owner])
     || #{path := Path, mode := Mode, owner := Owner} <- beamtalk_open_file:listed()
    ]).

open_handle(#{path := Path, mode := Mode, owner := Owner} = Options, Selector) ->
    check(symbol, Mode, Selector),
    attempt(Selector, Path, ?NEEDS_FILE, fun() ->
        then(prepare(Path, Mode), fun() ->
            then(beamtalk_open_file:open(Options), fun(File) -> {ok, beamtalk_file_handle:new(File, Owner)} end)
        end)
    end).

prepare(_Path, Mode) when Mode =/= read, Mode =/= write, Mode =/= append, Mode =/= readWrite ->
    {error, unknown_mode};
prepare(Path, Mode) ->
    case file:read_file_info(Path, [raw]) of
        {ok, #file_info{type = Type}} when Type =/= regular -> {error, not_regular};
        {error, enoent} when Mode =/= read -> filelib:ensure_dir(Path);
        _ -> ok
    end.

owner() ->
    case {beamtalk_role:current(), beamtalk_actor:current()} of
        {{evaluator, _}, _} -> self();
        {_, none} -> nil;
        {_, _Actor} -> self()
    end.

%%% Directories

-spec mkdir(term()) -> result().
mkdir(Path) ->
    attempt('mkdir:', Path, #{enoent => directory_not_found, eexist => already_exists}, fun() ->
        file:make_dir(Path)
    end).

-spec mkdirAll(term()) -> result().
mkdirAll(Path) -> attempt('mkdirAll:', Path, #{}, fun() -> filelib:ensure_path(Path) end).

-spec listDirectory(term()) -> result().
listDirectory(Path) ->
    attempt('listDirectory:', Path, #{enoent => directory_not_found, enotdir => not_a_directory}, fun() ->
        then(file:list_dir_all(Path), fun(Names) -> {ok, [beamtalk_os_text:from_os(Name) || Name <- Names]} end)
    end).

%% @doc OTP reports a directory that is not empty as `eexist'.
-spec delete(term()) -> result().
delete(Path) ->
    attempt('delete:', Path, #{enoent => file_not_found, eexist => not_empty}, fun() ->
        then(file:read_link_info(Path, [raw]), fun
            (#file_info{type = directory}) -> file:del_dir(Path);
            (#file_info{}) -> file:delete(Path, [raw])
        end)
    end).

-spec deleteAll(term()) -> result().
deleteAll(Path) -> attempt('deleteAll:', Path, ?NEEDS_FILE, fun() -> file:del_dir_r(Path) end).

-spec rename(term(), term()) -> result().
rename(From, To) ->
    Both = <<(check(string, From, 'rename:to:'))/binary, " to ", (check(string, To, 'rename:to:'))/binary>>,
    attempt('rename:to:', Both, ?NEEDS_FILE, fun() -> file:rename(From, To) end).

%%% Outcomes

%% `Kinds' names the operating system's reasons that mean something particular for this method.
attempt(Selector, Path, Kinds, Operation) ->
    check(string, Path, Selector),
    case Operation() of
        ok -> beamtalk_result:ok(nil);
        {ok, Value} -> beamtalk_result:ok(Value);
        {error, #beamtalk_error{} = Error} -> beamtalk_result:failure(Error);
        {error, Reason} -> beamtalk_result:failure(failure(Reason, Selector, Path, Kinds))
    end.

then(ok, Next) -> Next();
then({ok, Value}, Next) -> Next(Value);
then({error, _} = Error, _Next) -> Error.

failure(unknown_mode, Selector, _Path, _Kinds) ->
    beamtalk_error:new(type_error, 'File', Selector, "Mode must be #read, #write, #append, or #readWrite");
failure(Reason, Selector, Path, Kinds) ->
    Kind = maps:get(Reason, Kinds#{eacces => permission_denied, eperm => permission_denied}, io_error),
    Error = beamtalk_error:new(Kind, 'File', Selector, [beamtalk_print:display(Path), ": ", cause(Kind, Reason)]),
    beamtalk_error:with_details(Error, #{path => Path, reason => Reason}).

cause(not_empty, _) -> "the directory is not empty; deleteAll: removes a whole tree";
cause(_, not_regular) -> "not a regular file";
cause(_, Reason) -> file:format_error(Reason).

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'File', Selector}).
