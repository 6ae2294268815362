%% @doc The files of a project as the language server sees them, and the answers to an editor's requests about them.
%%
%% An index changes in place. Requests and answers are JSON text, and no name in a source becomes an atom.
-module(beamtalk_editor_index).

-export([new/2, update/3, ask/5, changed_text/2, capabilities/0]).
-export_type([t/0, layer/0, file/0, client/0, refusal/0]).

-type t() :: reference().
%% Files that are compiled together, and the earlier layers that they see. Layers are numbered from 0.
-type layer() :: {own | dependency | library, Sees :: [non_neg_integer()]}.
-type file() :: #{
    uri := binary(),
    layer := non_neg_integer(),
    text := binary(),
    %% The compiler's.
    options := map(),
    levels := #{binary() => off | beamtalk_diagnostic:severity()}
}.
-type client() :: #{snippets | document_changes | nested_symbols | markdown := boolean()}.
-type refusal() :: {error, method_not_found | invalid_params | request_failed, Message :: binary()}.

%% @doc It starts with the layers and files of `Base', and shares their memory.
-spec new(Base :: t() | nil, [layer()]) -> t().
new(Base, Layers) -> beamtalk_nif:new_index(Base, Layers).

%% @doc `Specs' are more of those that the type checker uses. One with no clauses is taken away.
-spec update(t(), [{Path :: binary(), file() | nil}], Specs :: [{mfa(), list()}]) -> ok | refusal().
update(Index, Changes, Specs) -> beamtalk_nif:update_index(Index, Changes, Specs).

-spec ask(t(), client(), Method :: binary(), Path :: binary(), Params :: binary()) -> {ok, binary()} | refusal().
ask(Index, Client, Method, Path, Params) -> beamtalk_nif:ask_index(Index, Client, Method, Path, Params).

-spec changed_text(Text :: binary(), ContentChanges :: binary()) -> {ok, binary()} | refusal().
changed_text(Text, Changes) -> beamtalk_nif:changed_text(Text, Changes).

-spec capabilities() -> binary().
capabilities() -> beamtalk_nif:editor_capabilities().
