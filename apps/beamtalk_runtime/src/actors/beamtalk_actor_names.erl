%% @doc Actors' names, which are those of the VM's local registry.
-module(beamtalk_actor_names).

-include("beamtalk_terms.hrl").

-export([check_free/3, register/3, unregister/1, name/1, lookup/2, all/0]).

-compile({no_auto_import, [unregister/1]}).

-type actor() :: beamtalk_actor:actor().

%% @doc Raises unless a new actor could take the name.
-spec check_free(Class :: atom(), Selector :: atom(), Name :: term()) -> ok.
check_free(Class, Selector, Name) ->
    case objection(Name) of
        none -> ok;
        Objection -> beamtalk_error:raise(refusal(Objection, Class, Selector, Name))
    end.

-spec register(actor(), Selector :: atom(), Name :: term()) -> ok | {error, beamtalk_error:error()}.
register(#beamtalk_object{class = Class, address = Pid}, Selector, Name) ->
    Outcome =
        case objection(Name) of
            none -> claim(Pid, Name);
            Objection -> Objection
        end,
    case Outcome of
        ok -> ok;
        _ -> {error, refusal(Outcome, Class, Selector, Name)}
    end.

claim(Pid, Name) ->
    try erlang:register(Name, Pid) of
        true -> ok
    catch
        error:badarg ->
            case process_info(Pid, registered_name) of
                {registered_name, Own} -> {named, Own};
                [] -> taken;
                undefined -> dead
            end
    end.

-spec unregister(pid()) -> ok.
unregister(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Name} ->
            erlang:unregister(Name),
            ok;
        _ ->
            ok
    end.

-spec name(pid()) -> atom().
name(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Name} -> Name;
        _ -> nil
    end.

%% @doc A name reference to the actor of that name, if it is a kind of `Class'.
-spec lookup(Class :: atom(), Name :: term()) -> {ok, actor()} | {error, beamtalk_error:error()}.
lookup(Class, Name) when not is_atom(Name); Name =:= nil; is_boolean(Name) ->
    {error, refusal(no_symbol, Class, 'named:', Name)};
lookup(Class, Name) ->
    case holder(Name) of
        {ok, #beamtalk_object{class = Actual} = Actor} ->
            case beamtalk_class:is_kind_of(Actual, Class) of
                true -> {ok, Actor};
                false -> {error, refusal({other_class, Actual}, Class, 'named:', Name)}
            end;
        Objection ->
            {error, refusal(Objection, Class, 'named:', Name)}
    end.

%% @doc Name references to every actor that has a name.
-spec all() -> [actor()].
all() -> [Actor || Name <- registered(), {ok, Actor} <- [holder(Name)]].

holder(Name) ->
    Holder = whereis(Name),
    case is_pid(Holder) andalso beamtalk_actors:at(Holder) of
        {ok, Actor} -> {ok, Actor#beamtalk_object{address = beamtalk_address:named(Name)}};
        _ when Holder =:= undefined -> vacant;
        _ -> no_actor
    end.

objection(Name) when not is_atom(Name); Name =:= nil; is_boolean(Name) ->
    no_symbol;
objection(Name) ->
    case {is_reserved(Name), whereis(Name)} of
        {true, _} -> reserved;
        {false, undefined} -> none;
        {false, _} -> taken
    end.

%% The VM itself refuses `undefined'.
is_reserved(Name) ->
    lists:prefix("beamtalk_", atom_to_list(Name)) orelse
        lists:member(Name, [
            undefined, application_controller, code_server, erl_prim_loader, erl_signal_server, error_logger,
            erts_code_purger, file_server_2, global_group, global_group_check, global_name_server, inet_db, init,
            kernel_refc, kernel_safe_sup, kernel_sup, logger, logger_handler_watcher, logger_proxy,
            logger_std_h_default, logger_sup, net_kernel, net_sup, rex, socket_registry, standard_error,
            standard_error_sup, standard_error_writer, user, user_drv, user_drv_reader, user_drv_writer
        ]).

refusal(Objection, Class, Selector, Name) ->
    {Kind, Format, Values} = explain(Objection, Name),
    beamtalk_error:new(Kind, Class, Selector, io_lib:format(Format, Values)).

explain(no_symbol, _) -> {type_error, "A name must be a Symbol.", []};
explain(reserved, Name) -> {reserved_name, "The name '~ts' is reserved for the system.", [Name]};
explain(taken, Name) -> {name_registered, "Another process is registered as '~ts'.", [Name]};
explain({named, Own}, _) -> {type_error, "The actor is already registered as '~ts'. Send it unregister first.", [Own]};
explain(dead, _) -> {actor_dead, "The actor has ended.", []};
explain(vacant, Name) -> {name_not_registered, "No process is registered as '~ts'.", [Name]};
explain(no_actor, Name) -> {wrong_class, "The process registered as '~ts' is not an actor.", [Name]};
explain({other_class, Class}, Name) -> {wrong_class, "The actor registered as '~ts' is a ~ts.", [Name, Class]}.
