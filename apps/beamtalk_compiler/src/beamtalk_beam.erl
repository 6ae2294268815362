%% @doc From Core Erlang to BEAM code, by OTP's compiler.
-module(beamtalk_beam).

-export([from_core/2]).

%% The compiler makes much garbage. A process that starts with room for it spends little time collecting.
-define(HEAP_WORDS, 100000).

-spec from_core(cerl:c_module() | none, File :: binary()) ->
    {ok, binary() | none} | {error, beamtalk_compiler:diagnostic()}.
from_core(none, _File) ->
    {ok, none};
from_core(Forms, File) ->
    Options = [from_core, binary, return_errors, no_spawn_compiler_process, {source, unicode:characters_to_list(File)}],
    Before = process_flag(min_heap_size, ?HEAP_WORDS),
    try compile:noenv_forms(Forms, Options) of
        {ok, _Module, Beam} -> {ok, Beam};
        {error, [{_, [{_, Reporter, Reason} | _]} | _], _} -> {error, refusal(Reporter:format_error(Reason), File)}
    after
        process_flag(min_heap_size, Before)
    end.

refusal(Cause, File) ->
    Message = unicode:characters_to_binary(["The Erlang compiler refused this code: ", string:trim(Cause)]),
    #{
        severity => error,
        category => internal,
        message => Message,
        help => nil,
        file => File,
        line => 1,
        column => 1,
        end_line => 1,
        end_column => 1,
        rendered => <<"error: ", Message/binary, "\n --> ", File/binary>>
    }.
