%% @doc What a process is for, where that changes how the code that it runs behaves.
-module(beamtalk_role).

-export([declare/1, current/0, home/0]).
-export_type([role/0, home/0]).

%% An evaluator runs the inputs of a session.
-type role() :: class | {evaluator, Session :: pid()}.

%% Who owns the variables that code makes. A session is the home of all its evaluators, so they outlive each one.
-type home() :: pid().

-define(KEY, '$beamtalk_role').

-spec declare(role()) -> ok.
declare(Role) ->
    put(?KEY, Role),
    ok.

-spec current() -> role() | undefined.
current() -> get(?KEY).

-spec home() -> home().
home() ->
    case get(?KEY) of
        {evaluator, Session} -> Session;
        _ -> self()
    end.
