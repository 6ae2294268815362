%% @doc Keeps the beams of `.bt' files from `cover', which cannot instrument them. rebar3 excludes modules only by
%% name, so a step before the tests compiles the project and lists them.
-module(rebar3_beamtalk_cover).

-export([hook/1, do/1]).

-spec hook(State) -> State.
hook(State) ->
    Step = providers:create([{name, beamtalk_cover}, {module, ?MODULE}]),
    rebar_state:providers(State, [before_tests(Step, Provider) || Provider <- rebar_state:providers(State)]).

before_tests(Step, Provider) ->
    {Before, After} = providers:hooks(Provider),
    case lists:member(providers:impl(Provider), [eunit, ct]) of
        true -> providers:hooks(Provider, {[Step | lists:delete(Step, Before)], After});
        false -> Provider
    end.

-spec do(State) -> {ok, State} | {error, term()}.
do(State) ->
    {Options, _} = rebar_state:command_parsed_args(State),
    IsCovered = proplists:get_value(cover, Options, false) orelse rebar_state:get(State, cover_enabled, false),
    case IsCovered andalso rebar_prv_compile:do(State) of
        false ->
            {ok, State};
        {ok, Compiled} ->
            Ours = lists:flatmap(fun modules/1, rebar_state:project_apps(Compiled)),
            {ok, rebar_state:set(State, cover_excl_mods, Ours ++ rebar_state:get(State, cover_excl_mods, []))};
        {error, _} = Error ->
            Error
    end.

modules(App) ->
    Beams = filelib:wildcard("{bt@*,bt_test@*,*_bt_tests}.beam", rebar_app_info:ebin_dir(App)),
    [list_to_atom(filename:rootname(Beam)) || Beam <- Beams].
