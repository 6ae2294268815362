%% @doc Decodes the requests of Erlang's I/O protocol, for the prompt's console and for standard input and output.
-module(beamtalk_io_protocol).

-export([default_options/0, decode/2]).
-export_type([outcome/0]).

-type options() :: beamtalk_input_buffer:options().
-type outcome() :: {reply, term()} | {read, Prompt :: binary(), beamtalk_input_buffer:read()}.

-spec default_options() -> options().
default_options() -> #{binary => false, encoding => unicode}.

%% @doc The server writes `Output', and then replies or reads. A request that is malformed is answered with an error.
-spec decode(term(), options()) -> {Output :: binary(), outcome(), options()}.
decode(Request, Options) ->
    try
        request(Request, Options)
    catch
        _:_ -> {<<>>, {reply, {error, put_chars}}, Options}
    end.

request({put_chars, Encoding, Module, Function, Args}, Options) ->
    request({put_chars, Encoding, apply(Module, Function, Args)}, Options);
request({put_chars, Encoding, Characters}, Options) ->
    {bytes(Characters, Encoding, Options), {reply, ok}, Options};
request({get_line, _Encoding, Prompt}, Options) ->
    read(Prompt, line, Options);
request({get_chars, _Encoding, Prompt, Count}, Options) when is_integer(Count), Count >= 0 ->
    read(Prompt, {characters, Count}, Options);
request({get_until, _Encoding, Prompt, Module, Function, Args}, Options) ->
    read(Prompt, {until, fun(SoFar, More) -> apply(Module, Function, [SoFar, More | Args]) end, []}, Options);
request({setopts, Given}, Options) ->
    {<<>>, {reply, ok}, lists:foldl(fun set_option/2, Options, proplists:unfold(Given))};
request(getopts, Options) ->
    {<<>>, {reply, maps:to_list(Options)}, Options};
request({requests, Requests}, Options) ->
    Next = fun(Request, {Before, {reply, _}, Current}) ->
        {Output, Outcome, After} = request(Request, Current),
        {<<Before/binary, Output/binary>>, Outcome, After}
    end,
    lists:foldl(Next, {<<>>, {reply, ok}, Options}, Requests);
request(_Other, Options) ->
    {<<>>, {reply, {error, enotsup}}, Options}.

read(Prompt, Read, Options) ->
    {<<>>, {read, bytes(io_lib:format_prompt(Prompt, unicode), unicode, Options), Read}, Options}.

bytes(Characters, Encoding, #{encoding := Own}) ->
    <<_/binary>> = unicode:characters_to_binary(Characters, Encoding, Own).

set_option({binary, Flag}, Options) -> Options#{binary := Flag};
set_option({list, Flag}, Options) -> Options#{binary := not Flag};
set_option({encoding, latin1}, Options) -> Options#{encoding := latin1};
set_option({encoding, _Unicode}, Options) -> Options#{encoding := unicode};
set_option(_Other, Options) -> Options.
