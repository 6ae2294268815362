%% @doc The error of a block that has outlived its code, or has come without it.
-module(beamtalk_lost_block).

-include("beamtalk.hrl").

-export([is_call/1, error/0, raise/0, raise/1]).

%% @doc Whether an `undef' with this stack was a call of a block, whose last argument is its environment.
-spec is_call(list()) -> boolean().
is_call([{Module, _Function, [_ | _] = Args, _} | _]) when is_atom(Module) ->
    lists:prefix("bt@", atom_to_list(Module)) andalso is_environment(lists:last(Args));
is_call(_Stack) ->
    false.

is_environment(Term) when is_integer(element(1, Term)) ->
    is_reference(element(2, Term)) orelse element(2, Term) =:= none;
is_environment(_Term) -> false.

-spec error() -> #beamtalk_error{}.
error() ->
    because(<<
        "Erlang code stored it as bytes or brought it from another node. "
        "Binary serialize: keeps a block's code with it."
    >>).

%% @doc For a block's function that is given the environment of other code.
-spec raise() -> no_return().
raise() -> beamtalk_error:raise(?MODULE:error()).

-spec raise(Hint :: binary()) -> no_return().
raise(Hint) -> beamtalk_error:raise(because(Hint)).

because(Hint) ->
    #beamtalk_error{
        kind = runtime_error, class = 'Block', message = <<"The code of this block is no longer loaded">>, hint = Hint
    }.
