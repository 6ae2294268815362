%% @doc Other ways from a source to a Core Erlang tree, which must give the same behaviour.
-module(beamtalk_other_route).

-export([to_core/4, main/0]).

%% @doc Takes the route `without_passes' or `text' in the place of `Usual', which is `beamtalk_compiler:to_core/2'.
to_core(without_passes, Usual, Source, Options) ->
    Usual(Source, Options#{passes => false});
to_core(text, Usual, Source, Options) ->
    case Usual(Source, Options) of
        {ok, {Tree, Manifest}, Warnings} when Tree =/= none ->
            {ok, Text} = beamtalk_compiler:emit(core, Source, Options),
            {ok, Tokens, _} = core_scan:string(binary_to_list(Text)),
            {ok, Parsed} = core_parse:parse(Tokens),
            {ok, {Parsed, Manifest}, Warnings};
        NoCode ->
            NoCode
    end.

%% @doc Takes a route and scripts as plain arguments, and runs the scripts with all their code compiled by that route.
main() ->
    [Route | Scripts] = init:get_plain_arguments(),
    {ok, _} = application:ensure_all_started(beamtalk),
    Rerouted = fun(Usual, Source, Options) -> to_core(list_to_atom(Route), Usual, Source, Options) end,
    ok = application:set_env(beamtalk_compiler, route, Rerouted),
    Scratch = beamtalk_script_run:open_scratch_workspace(),
    Results = [beamtalk_script_run:file(Script, #{warnings => hide}) || Script <- Scripts],
    beamtalk_script_run:close_scratch_workspace(Scratch),
    Failed = [Result || #{failures := [_ | _]} = Result <- Results],
    io:put_chars(lists:map(fun beamtalk_script_runner:format_failures/1, Failed)),
    halt(min(1, length(Failed))).
