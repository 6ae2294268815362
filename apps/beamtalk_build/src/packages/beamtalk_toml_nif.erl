%% @doc The NIF that parses TOML. A module that loads a NIF cannot be reloaded, so it has nothing else.
-module(beamtalk_toml_nif).

-export([parse/1]).

-on_load(load/0).
-nifs([parse/1]).

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_build), "beamtalk_toml_nif"), 0).

-spec parse(binary()) -> {ok, map()} | {error, {Offset :: non_neg_integer(), Message :: binary()}}.
parse(_Text) -> erlang:nif_error(not_loaded).
