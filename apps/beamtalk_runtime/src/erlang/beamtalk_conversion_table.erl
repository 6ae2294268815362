%% @doc The conversion plan of each Erlang function, for the code that its module has now.
%%
%% Builds store the plans of the modules that they can see, so a first call reads no file, and a release needs no debug
%% information. A module's checksum, which stripping does not change, tells whether they are of the loaded code.
%% Entries change only when code does, so they are persistent terms.
-module(beamtalk_conversion_table).

-export([find/3, entry/2, add/2]).
-export_type([entry/0, stored/0]).

-define(STORES, {?MODULE, stores, all}).

-opaque entry() :: {Checksum :: binary(), Plans :: binary()}.
-type stored() :: #{module() => entry()}.

%% @doc Loads the module, if it can be loaded.
-spec find(module(), atom(), arity()) -> beamtalk_conversion_plan:plan() | no_spec.
find(Module, Function, Arity) ->
    case plans(Module) of
        #{Function := #{Arity := Plan}} -> Plan;
        #{} -> no_spec
    end.

plans(Module) ->
    case persistent_term:get({?MODULE, Module}, none) of
        {fixed, Plans} ->
            Plans;
        Known ->
            case {checksum(Module), Known} of
                {Checksum, {Checksum, Plans}} -> Plans;
                {missing, _} -> #{};
                {Checksum, _} -> remember(Module, Checksum, look_for(Module, Checksum))
            end
    end.

checksum(Module) ->
    try
        Module:module_info(md5)
    catch
        error:undef -> missing
    end.

%% The VM's own modules, and the sticky ones of kernel and stdlib, are not reloaded.
remember(Module, Checksum, Plans) ->
    Version =
        case lists:member(Module, erlang:pre_loaded()) orelse code:is_sticky(Module) of
            true -> fixed;
            false -> Checksum
        end,
    persistent_term:put({?MODULE, Module}, {Version, Plans}),
    Plans.

%% A stripped module that was loaded over one that a build saw is taken to have kept its specs.
look_for(Module, Checksum) ->
    Entries = [Entry || {_Owner, #{Module := Entry}} <- persistent_term:get(?STORES, [])],
    %% The copy of a preloaded module that is inside the VM has another checksum than the one on disk.
    IsPreloaded = lists:member(Module, erlang:pre_loaded()),
    case [Entry || {Stored, _} = Entry <- Entries, Stored =:= Checksum orelse IsPreloaded] of
        [{_, Plans} | _] ->
            binary_to_term(Plans);
        [] ->
            case {beamtalk_erlang_specs:read(Module, beamtalk_erlang_specs:reader(#{})), Entries} of
                {{unreadable, _, _}, [{_, Plans} | _]} -> binary_to_term(Plans);
                {{unreadable, _, _}, []} -> #{};
                {{Specs, _, _}, _} -> beamtalk_conversion_plan:of_specs(Specs)
            end
    end.

%% @doc What a build stores for a module.
-spec entry(Checksum :: binary(), beamtalk_erlang_specs:specs()) -> entry().
entry(Checksum, Specs) ->
    {Checksum, term_to_binary(beamtalk_conversion_plan:of_specs(Specs), [compressed, deterministic])}.

%% @doc Takes what a build stored, in place of what it gave before under the same `Owner'.
-spec add(Owner :: term(), stored()) -> ok.
add(Owner, Stored) ->
    Stores = persistent_term:get(?STORES, []),
    case lists:keyfind(Owner, 1, Stores) of
        {_, Stored} ->
            ok;
        _ ->
            persistent_term:put(?STORES, [{Owner, Stored} | lists:keydelete(Owner, 1, Stores)]),
            maps:foreach(fun refresh/2, Stored)
    end.

%% A change to a spec alone leaves the checksum as it was.
refresh(Module, {Checksum, Plans}) ->
    case persistent_term:get({?MODULE, Module}, none) of
        {Checksum, _} -> persistent_term:put({?MODULE, Module}, {Checksum, binary_to_term(Plans)});
        _ -> ok
    end.
