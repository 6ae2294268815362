%% @doc The class FileHandle.
-module(beamtalk_file_handle).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/2, line_generator/3]).
-export([read/2, readAll/1, lines/1, write/2, writeLine/2, position/1, seek/2, flush/1, sync/1, close/1, isOpen/1]).
-export_type([handle/0]).

-type handle() :: #{?TAG := 'FileHandle', file := pid(), token => reference()}.
-type result() :: beamtalk_result:result().

%% @doc A file that no process owns is closed when its last handle has been collected.
-spec new(File :: pid(), Owner :: pid() | nil) -> handle().
new(File, nil) ->
    #{?TAG => 'FileHandle', file => File, token => beamtalk_runtime_nif:notify_when_collected(File, 0)};
new(File, _Owner) ->
    #{?TAG => 'FileHandle', file => File}.

-spec read(handle(), term()) -> result().
read(Handle, Count) -> request(Handle, {read, check(non_negative, Count, 'read:')}, 'read:').

-spec readAll(handle()) -> result().
readAll(Handle) -> request(Handle, {read, all}, readAll).

-spec lines(handle()) -> map().
lines(#{file := File} = Handle) ->
    Place = {'FileHandle', lines},
    case beamtalk_open_file:request(File, {check, read}) of
        ok -> beamtalk_stream:new(line_generator(Handle, <<"the Stream">>, Place), <<"FileHandle.lines">>);
        {error, Reason} -> beamtalk_error:raise(failure(Reason, Place))
    end.

%% @doc A Stream's generator of the lines from the position on. OTP has already made a CR LF into a LF.
-spec line_generator(handle(), Name :: binary(), beamtalk_argument:place()) -> beamtalk_stream:generator().
line_generator(Handle, Name, Place) ->
    beamtalk_text_input:lines(fun(Number) -> read_line(Handle, Name, Number, Place) end, Place).

read_line(#{file := File}, Name, Number, Place) ->
    case beamtalk_open_file:request(File, read_line) of
        {ok, Bytes} -> line(beamtalk_text_input:decode(Bytes, Name, Number, Place));
        eof -> done;
        {error, closed} -> beamtalk_error:raise(closed_stream(Place));
        {error, Reason} -> beamtalk_error:raise(failure(Reason, Place))
    end.

%% Nothing is left of a file that holds only a byte order mark.
line({ok, <<>>}) -> done;
line({ok, Text}) -> hd(binary:split(Text, <<"\n">>));
line({error, Error}) -> beamtalk_error:raise(Error).

closed_stream(Place) ->
    Error = misuse(<<"The file of this Stream of lines is closed">>, Place),
    beamtalk_error:with_hint(Error, "Take its asList while the file is open, to use the lines later or again.").

-spec write(handle(), term()) -> result().
write(Handle, Data) -> request(Handle, {write, check(string, Data, 'write:')}, 'write:').

-spec writeLine(handle(), term()) -> result().
writeLine(Handle, Data) -> request(Handle, {write, [check(string, Data, 'writeLine:'), $\n]}, 'writeLine:').

-spec position(handle()) -> result().
position(Handle) -> request(Handle, {position, cur}, position).

-spec seek(handle(), term()) -> result().
seek(Handle, Offset) -> request(Handle, {position, check(non_negative, Offset, 'seek:')}, 'seek:').

-spec flush(handle()) -> result().
flush(Handle) -> request(Handle, {check, open}, flush).

-spec sync(handle()) -> result().
sync(Handle) -> request(Handle, sync, sync).

-spec close(handle()) -> result().
close(#{file := File}) ->
    case beamtalk_open_file:request(File, close) of
        {error, closed} -> result(ok, close);
        Reply -> result(Reply, close)
    end.

-spec isOpen(handle()) -> boolean().
isOpen(#{file := File}) -> beamtalk_open_file:request(File, {check, open}) =:= ok.

request(#{file := File}, Request, Selector) -> result(beamtalk_open_file:request(File, Request), Selector).

result(ok, _Selector) -> beamtalk_result:ok(nil);
result({ok, Value}, _Selector) -> beamtalk_result:ok(Value);
result({error, Reason}, Selector) -> beamtalk_result:failure(failure(Reason, {'FileHandle', Selector})).

failure(closed, Place) -> misuse(<<"FileHandle is closed">>, Place);
failure(not_readable, Place) -> misuse(<<"FileHandle was not opened for reading">>, Place);
failure(not_writable, Place) -> misuse(<<"FileHandle was not opened for writing">>, Place);
failure(Reason, Place) -> beamtalk_argument:error(io_error, Place, file:format_error(Reason)).

misuse(Message, Place) -> beamtalk_error:with_message(beamtalk_argument:error(io_error, Place, undefined), Message).

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'FileHandle', Selector}).
