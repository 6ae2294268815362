%% @doc The types of a manifest: what the compiler reports of one source. docs/runtime-interface.md explains its keys.
-module(beamtalk_manifest).

-export_type([t/0, class/0, variable/0, method/0, protocol/0, alias/0, impl/0, side/0]).

%% Whoever installs it may say where it came from, with `source_file', `path' and `source_hash'.
-type t() :: #{
    module := module() | nil,
    classes := [class()],
    protocols := [protocol()],
    aliases := [alias()],
    extensions := [method()],
    file => binary(),
    package => binary() | nil,
    statements => none | {function, atom()} | {value, term()},
    tier => draft | full | debug,
    depends_on => [term()],
    source_file => binary() | nil,
    path => binary() | nil,
    source_hash => term(),
    text => binary()
}.

%% One that is `built' comes from a ClassBuilder, and one with a `protocol' stands for that protocol.
-type class() :: #{
    name := atom(),
    superclass := atom(),
    kind := value | actor | object,
    modifiers := [modifier()],
    package := binary() | nil,
    native := module() | nil,
    doc := doc(),
    line := pos_integer(),
    span := span(),
    fields := [variable()],
    class_vars := [variable()],
    methods := [method()],
    constructor => atom(),
    declaration => binary(),
    type_params => type_params(),
    superclass_arguments => [beamtalk_type:t()],
    handle_scope => atom(),
    built => true,
    protocol => protocol()
}.

-type variable() :: #{
    name := atom(),
    type := annotation(),
    doc := doc(),
    required := boolean(),
    default => {value, term()} | {function, atom()} | nil
}.

%% An outline's has no `impl', and one that is made at run time brings its own `code'.
-type method() :: #{
    class := atom(),
    side := side(),
    selector := atom(),
    modifiers := [modifier()],
    doc := doc(),
    source := binary(),
    signature := binary(),
    params := [{atom(), annotation()}],
    return_type := annotation(),
    line := pos_integer(),
    span := span(),
    inlined := boolean(),
    sends := sites(),
    references := sites(),
    erlang_calls := [{mfa(), Line :: pos_integer()}],
    %% Sends whose first argument is written as a send to a class.
    given_instances := [{{Selector :: atom(), Class :: atom()}, Line :: pos_integer()}],
    reads := sites(),
    writes := sites(),
    conduct := #{writes := [atom()], self_sends := [atom()]},
    literal_lines => [pos_integer()],
    steps => [{Line :: pos_integer(), Column :: pos_integer()}],
    assumes => #{owner := atom(), selectors := [atom()]},
    impl => impl(),
    code => fun(([term()]) -> term())
}.

-type impl() :: {plain | stateful | primitive | intrinsic, Function :: atom()} | delegate.

-type protocol() :: #{
    name := atom(),
    type_params := type_params(),
    extending := atom(),
    doc := doc(),
    line := pos_integer(),
    requirements := [requirement()],
    package => binary() | nil
}.

-type requirement() :: #{
    side := side(),
    selector := atom(),
    params := [{atom(), annotation()}],
    return_type := annotation(),
    signature := binary(),
    doc := doc()
}.

-type alias() :: #{
    name := atom(),
    internal := boolean(),
    definition := beamtalk_type:t(),
    doc := doc(),
    line := pos_integer(),
    package => binary() | nil,
    owner => term()
}.

-type side() :: instance | class.
-type modifier() :: abstract | sealed | typed | internal.
-type annotation() :: beamtalk_type:t() | nil.
-type type_params() :: [{Name :: atom(), Bound :: atom()}].
-type doc() :: binary() | nil.
-type span() :: {Start :: non_neg_integer(), End :: non_neg_integer()}.
-type sites() :: [{Name :: atom(), Line :: pos_integer()}].
