%% @doc The entry points of the compiler's NIF. A module that loads a NIF cannot be reloaded, so it has nothing else.
-module(beamtalk_nif).

-export([compile_small/3, compile_large/3, is_incomplete/1, render/2, runtime_functions/0]).
-export([update_small/2, update_large/2, fact/2]).
-export([scan_small/2, scan_large/2, complete/2, format/2, unified_diff/3, nearest/2, site/3]).
-export([update_sources/2, check_types/2]).
-export([survey/1, edited/2, new_index/2, update_index/3, ask_index/5, changed_text/2, editor_capabilities/0]).
-export_type([goal/0, outcome/0]).

-on_load(load/0).
-nifs([compile_small/3, compile_large/3, is_incomplete/1, render/2, runtime_functions/0]).
-nifs([update_small/2, update_large/2, fact/2]).
-nifs([scan_small/2, scan_large/2, complete/2, format/2, unified_diff/3, nearest/2, site/3]).
-nifs([update_sources/2, check_types/2]).
-nifs([survey/1, edited/2, new_index/2, update_index/3, ask_index/5, changed_text/2, editor_capabilities/0]).

-type goal() :: outline | erlang_modules | check | forms | core | ir.
-type outcome() :: {ok, Output :: term(), Warnings :: [map()]} | {error, [map()]}.

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_compiler), "beamtalk_nif"), 0).

-spec compile_small(goal(), binary(), Options :: map()) -> outcome().
compile_small(_Goal, _Source, _Options) -> erlang:nif_error(not_loaded).

%% @doc The same on a dirty scheduler.
-spec compile_large(goal(), binary(), Options :: map()) -> outcome().
compile_large(_Goal, _Source, _Options) -> erlang:nif_error(not_loaded).

-spec is_incomplete(binary()) -> false | open | declaration.
is_incomplete(_Source) -> erlang:nif_error(not_loaded).

%% @doc What compiled code may call, besides link modules and the VM's built-in functions.
-spec runtime_functions() -> [mfa()].
runtime_functions() -> erlang:nif_error(not_loaded).

-spec render(beamtalk_diagnostic:t(), beamtalk_diagnostic:style()) -> binary().
render(_Diagnostic, _Style) -> erlang:nif_error(not_loaded).

-spec update_small(beamtalk_world:t() | nil, [beamtalk_world:change()]) -> beamtalk_world:t().
update_small(_World, _Changes) -> erlang:nif_error(not_loaded).

%% @doc The same on a dirty scheduler.
-spec update_large(beamtalk_world:t() | nil, [beamtalk_world:change()]) -> beamtalk_world:t().
update_large(_World, _Changes) -> erlang:nif_error(not_loaded).

-spec fact(beamtalk_world:t(), beamtalk_world:key()) -> map() | [atom()] | none.
fact(_World, _Key) -> erlang:nif_error(not_loaded).

%%% For `beamtalk_editor_index'

-spec new_index(reference() | nil, list()) -> reference().
new_index(_Base, _Layers) -> erlang:nif_error(not_loaded).

-spec update_index(reference(), list(), list()) -> ok | beamtalk_editor_index:refusal().
update_index(_Index, _Changes, _Specs) -> erlang:nif_error(not_loaded).

-spec ask_index(reference(), map(), binary(), binary(), binary()) -> {ok, binary()} | beamtalk_editor_index:refusal().
ask_index(_Index, _Client, _Method, _Path, _Params) -> erlang:nif_error(not_loaded).

-spec changed_text(binary(), binary()) -> {ok, binary()} | beamtalk_editor_index:refusal().
changed_text(_Text, _Changes) -> erlang:nif_error(not_loaded).

-spec editor_capabilities() -> binary().
editor_capabilities() -> erlang:nif_error(not_loaded).

%%% For `beamtalk_syntax'

-spec survey(binary()) -> {list(), [binary()], [binary()]}.
survey(_Source) -> erlang:nif_error(not_loaded).

-spec edited(binary(), list()) -> binary().
edited(_Source, _Edits) -> erlang:nif_error(not_loaded).

-spec scan_small(atom() | tuple(), binary()) -> term().
scan_small(_Goal, _Source) -> erlang:nif_error(not_loaded).

-spec scan_large(atom() | tuple(), binary()) -> term().
scan_large(_Goal, _Source) -> erlang:nif_error(not_loaded).

-spec complete(binary(), non_neg_integer()) -> {binary(), beamtalk_syntax:expected()}.
complete(_Source, _Offset) -> erlang:nif_error(not_loaded).

-spec format(binary(), binary()) -> {ok, binary()} | {error, [beamtalk_diagnostic:t()]}.
format(_Source, _File) -> erlang:nif_error(not_loaded).

-spec unified_diff(binary(), binary(), binary()) -> binary().
unified_diff(_Old, _New, _File) -> erlang:nif_error(not_loaded).

-spec nearest(binary(), [binary()]) -> binary() | nil.
nearest(_Name, _Candidates) -> erlang:nif_error(not_loaded).

%%% For `beamtalk_types'

-spec update_sources(reference() | nil, [{binary(), {binary(), map()} | nil}]) -> {reference(), [mfa()]}.
update_sources(_Sources, _Texts) -> erlang:nif_error(not_loaded).

-spec check_types(map(), map()) -> {ok, term()} | {error, binary()}.
check_types(_Checker, _Question) -> erlang:nif_error(not_loaded).

-spec site(binary(), [binary()], [{binary(), binary()}]) -> [{binary(), binary()}].
site(_Title, _Sources, _Prose) -> erlang:nif_error(not_loaded).
