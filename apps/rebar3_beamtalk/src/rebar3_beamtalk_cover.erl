%% @doc Keeps the beams of `.bt' files from `cover', which cannot instrument them. rebar3 excludes modules only by
%% name, so this stands in for the command `eunit', and first compiles the project to learn the names.
-module(rebar3_beamtalk_cover).

-export([wrap_eunit/1, do/1]).

%% @doc A dependency's plugin comes too late to add a step or a hook, and a provider has no setter for its module.
-spec wrap_eunit(State) -> State.
wrap_eunit(State) ->
    Swap = fun(rebar_prv_eunit) -> ?MODULE; (Field) -> Field end,
    Providers = [list_to_tuple(lists:map(Swap, tuple_to_list(Provider))) || Provider <- rebar_state:providers(State)],
    rebar_state:providers(State, Providers).

-spec do(State) -> {ok, State} | {error, term()}.
do(State) ->
    {Options, _} = rebar_state:command_parsed_args(State),
    IsCovered = proplists:get_value(cover, Options, false) orelse rebar_state:get(State, cover_enabled, false),
    case IsCovered andalso rebar_prv_compile:do(State) of
        false ->
            rebar_prv_eunit:do(State);
        {ok, Compiled} ->
            Ours = lists:flatmap(fun modules/1, rebar_state:project_apps(Compiled)),
            Excluded = Ours ++ rebar_state:get(State, cover_excl_mods, []),
            rebar_prv_eunit:do(rebar_state:set(State, cover_excl_mods, Excluded));
        {error, _} = Error ->
            Error
    end.

modules(App) ->
    Beams = filelib:wildcard("{bt@*,bt_test@*,*_bt_tests}.beam", rebar_app_info:ebin_dir(App)),
    [list_to_atom(filename:rootname(Beam)) || Beam <- Beams].
