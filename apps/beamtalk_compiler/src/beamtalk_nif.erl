%% @doc The entry points of the compiler's NIF. A module that loads a NIF cannot be reloaded, so it has nothing else.
-module(beamtalk_nif).

-export([compile_small/4, compile_large/4, is_incomplete/1, parse_toml/1, render/2]).
-export_type([goal/0, outcome/0, known/0]).

-on_load(load/0).
-nifs([compile_small/4, compile_large/4, is_incomplete/1, parse_toml/1, render/2]).

-type goal() :: outline | check | forms | core | ir.
-type outcome() ::
    {ok, Output :: term(), Warnings :: [map()]} | {error, [map()]} | {need, Questions :: list(), reference()}.
-type known() :: {Tree :: reference() | nil, Answers :: map()}.

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_compiler), "beamtalk_nif"), 0).

-spec compile_small(goal(), binary(), Options :: map(), known()) -> outcome().
compile_small(_Goal, _Source, _Options, _Known) -> erlang:nif_error(not_loaded).

%% @doc The same on a dirty scheduler.
-spec compile_large(goal(), binary(), Options :: map(), known()) -> outcome().
compile_large(_Goal, _Source, _Options, _Known) -> erlang:nif_error(not_loaded).

-spec is_incomplete(binary()) -> false | open | declaration.
is_incomplete(_Source) -> erlang:nif_error(not_loaded).

-spec parse_toml(binary()) -> {ok, map()} | {error, {pos_integer(), pos_integer(), binary()}}.
parse_toml(_Text) -> erlang:nif_error(not_loaded).

-spec render(beamtalk_diagnostic:t(), beamtalk_diagnostic:style()) -> binary().
render(_Diagnostic, _Style) -> erlang:nif_error(not_loaded).
