%% @doc Holds the layers that docs/architecture.md describes, on the calls that xref finds.
-module(beamtalk_layers_tests).

-include_lib("eunit/include/eunit.hrl").

%% The folders of the runtime, lowest first. A module calls only those of its own layer and of the ones before.
-define(RUNTIME_LAYERS, [
    ["terms"], ["tables", "code"], ["errors"], ["classes", "nodes"], [
        "sends", "state", "actors"
    ], ["support", "erlang"],
    ["install"], ["src"]
]).
-define(APPLICATIONS, [
    beamtalk_compiler, beamtalk_runtime, beamtalk_stdlib, beamtalk_build, beamtalk_workspace, beamtalk_repl, beamtalk
]).
-define(LARGEST_CYCLE, 20).
%% Modules whose names are also those of an application or of a record.
-define(AMBIGUOUS, [beamtalk_supervisor | ?APPLICATIONS]).
%% The build writes this call into a package's test module, and does not make it.
-define(GENERATED, [{beamtalk_rebar3, beamtalk_eunit}]).

layers_test_() ->
    Tests = [
        fun runtime_modules_call_no_higher_layer/1,
        fun applications_use_only_those_that_they_list/1,
        fun applications_form_no_cycle/1,
        fun no_cycle_is_large/1
    ],
    {timeout, 120, {setup, fun survey/0, {with, Tests}}}.

runtime_modules_call_no_higher_layer(#{modules := Modules, calls := Calls}) ->
    Ranks = maps:from_list([{Folder, Rank} || {Rank, Layer} <- lists:enumerate(?RUNTIME_LAYERS), Folder <- Layer]),
    Layers = maps:from_list([
        {Module, map_get(Folder, Ranks)}
     || {Module, #{application := beamtalk_runtime, folder := Folder}} <- maps:to_list(Modules)
    ]),
    ?assertEqual([], [Call || {From, To} = Call <- Calls, #{From := Own, To := Other} <- [Layers], Other > Own]).

%% A module's name is all that `apply', a supervisor or `whereis' needs, so to mention it counts as a use.
applications_use_only_those_that_they_list(#{modules := Modules, calls := Calls}) ->
    Mentions = [{From, To} || {From, #{atoms := Atoms}} <- maps:to_list(Modules), To <- Atoms -- ?AMBIGUOUS],
    Unlisted = [
        Use
     || {From, To} = Use <- lists:usort(Calls ++ Mentions) -- ?GENERATED,
        #{From := #{application := User}, To := #{application := Used}} <- [Modules],
        not lists:member(Used, reached(User))
    ],
    ?assertEqual([], Unlisted).

applications_form_no_cycle(_Survey) ->
    ?assertEqual([], cycles([{User, Used} || User <- ?APPLICATIONS, Used <- listed(User)])).

no_cycle_is_large(#{calls := Calls}) ->
    Cycles = cycles(Calls),
    ?assert(lists:any(fun(Cycle) -> lists:member(beamtalk_lookup, Cycle) end, Cycles)),
    ?assertEqual([], [Cycle || Cycle <- Cycles, length(Cycle) > ?LARGEST_CYCLE]).

reached(Application) -> [Application | lists:flatmap(fun reached/1, listed(Application))].

listed(Application) ->
    {ok, Needed} = application:get_key(Application, applications),
    [Other || Other <- Needed, lists:member(Other, ?APPLICATIONS)].

cycles(Edges) ->
    Graph = digraph:new(),
    [
        digraph:add_edge(Graph, digraph:add_vertex(Graph, From), digraph:add_vertex(Graph, To))
     || {From, To} <- Edges, From =/= To
    ],
    Cycles = digraph_utils:cyclic_strong_components(Graph),
    digraph:delete(Graph),
    Cycles.

survey() ->
    Modules = maps:from_list(lists:flatmap(fun modules/1, ?APPLICATIONS)),
    {ok, Xref} = xref:start([{xref_mode, functions}]),
    [
        {ok, _} = xref:add_module(Xref, Beam, [{warnings, false}])
     || #{beam := Beam, folder := _} <- maps:values(Modules)
    ],
    {ok, Calls} = xref:q(Xref, "ME ||| AM"),
    xref:stop(Xref),
    #{modules => Modules, calls => Calls}.

modules(Application) ->
    _ = application:load(Application),
    [
        {list_to_atom(filename:basename(Beam, ".beam")), Found#{application => Application, beam => Beam}}
     || Beam <- filelib:wildcard(filename:join([code:lib_dir(Application), "ebin", "*.beam"])),
        #{} = Found <- [inspect(filename:basename(Beam), Beam)]
    ].

%% A compiled class has no forms.
inspect("bt@" ++ _, Beam) ->
    {ok, {_, [{atoms, Atoms}]}} = beam_lib:chunks(Beam, [atoms]),
    #{atoms => [Atom || {_, Atom} <- Atoms]};
inspect(_Name, Beam) ->
    {ok, {_, [{abstract_code, {_, [{attribute, _, file, {Path, _}} | Forms]}}]}} =
        beam_lib:chunks(Beam, [abstract_code]),
    Folders = lists:reverse(filename:split(filename:dirname(Path))),
    lists:member("src", lists:sublist(Folders, 3)) andalso
        #{folder => hd(Folders), atoms => lists:usort(atoms_in([Form || {function, _, _, _, _} = Form <- Forms]))}.

atoms_in({atom, _, Atom}) -> [Atom];
atoms_in(Tuple) when is_tuple(Tuple) -> atoms_in(tuple_to_list(Tuple));
atoms_in(List) when is_list(List) -> lists:flatmap(fun atoms_in/1, List);
atoms_in(_Leaf) -> [].
