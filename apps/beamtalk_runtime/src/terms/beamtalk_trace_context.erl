%% @doc The Dictionary that goes along with a process's calls and casts, and into the metadata of what it logs.
-module(beamtalk_trace_context).

-export([current/0, merge/1, clear/0, attach/1, adopt/1]).

%% The context, and the logger's metadata that it has displaced.
-define(KEY, '$beamtalk_trace_context').

-spec current() -> map().
current() ->
    case get(?KEY) of
        undefined -> #{};
        {Context, _Displaced} -> Context
    end.

-spec merge(map()) -> ok.
merge(Entries) ->
    Context = maps:merge(current(), Entries),
    clear(),
    Metadata = beamtalk_log_metadata:apart(Context),
    put(?KEY, {Context, maps:with(maps:keys(Metadata), metadata())}),
    logger:update_process_metadata(Metadata).

-spec clear() -> ok.
clear() ->
    case erase(?KEY) of
        undefined ->
            ok;
        {Context, Displaced} ->
            Others = maps:without(maps:keys(beamtalk_log_metadata:apart(Context)), metadata()),
            logger:set_process_metadata(maps:merge(Others, Displaced))
    end.

metadata() ->
    case logger:get_process_metadata() of
        undefined -> #{};
        Metadata -> Metadata
    end.

%% @doc Adds it, if there is one, to the context of a message.
-spec attach(map()) -> map().
attach(MessageContext) ->
    case get(?KEY) of
        undefined -> MessageContext;
        {Context, _Displaced} -> MessageContext#{?KEY => Context}
    end.

%% @doc Takes the sender's in place of its own.
-spec adopt(MessageContext :: map()) -> ok.
adopt(#{?KEY := Context}) when is_map(Context) ->
    clear(),
    merge(Context);
adopt(#{}) ->
    clear().
