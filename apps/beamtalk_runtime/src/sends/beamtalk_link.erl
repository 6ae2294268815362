%% @doc Which link module serves a selector, and what happens to a call that its module has no code for.
%%
%% Besides sends, one of them answers `$class': what a capitalised name stands for.
-module(beamtalk_link).

-export([modules/0, module/1, locate/1, work_out/1, function/2, miss/2, resolve/1]).
-export_type([site/0, from/0]).

%% One kind of call that has been seen. A send's state is `passed' along with it or, for a `plain' one, is not.
-type site() ::
    {Selector :: atom(), plain | passed, from(), beamtalk_object:shape()}
    | {'$class', Name :: atom()}
    | {{find | run, Fact :: atom()}, beamtalk_fact_cache:subject(), WorkOut :: function()}.
-type from() :: beamtalk_actor:from() | {library, beamtalk_actor:from()}.

-define(MODULES, [
    beamtalk_link_00, beamtalk_link_01, beamtalk_link_02, beamtalk_link_03, beamtalk_link_04, beamtalk_link_05,
    beamtalk_link_06, beamtalk_link_07, beamtalk_link_08, beamtalk_link_09, beamtalk_link_10, beamtalk_link_11,
    beamtalk_link_12, beamtalk_link_13, beamtalk_link_14, beamtalk_link_15, beamtalk_link_16, beamtalk_link_17,
    beamtalk_link_18, beamtalk_link_19, beamtalk_link_20, beamtalk_link_21, beamtalk_link_22, beamtalk_link_23,
    beamtalk_link_24, beamtalk_link_25, beamtalk_link_26, beamtalk_link_27, beamtalk_link_28, beamtalk_link_29,
    beamtalk_link_30, beamtalk_link_31
]).

-spec modules() -> [module()].
modules() -> ?MODULES.

-spec module(atom()) -> module().
module(Selector) -> element(1, work_out(Selector)).

%% @doc The selector's link module, and how many arguments it takes.
-spec locate(atom()) -> {module(), arity()}.
locate(Selector) -> beamtalk_fact_cache:find(link, Selector, fun ?MODULE:work_out/1).

-spec work_out(atom()) -> {module(), arity()}.
work_out(Selector) -> beamtalk_runtime_nif:link_of(atom_to_binary(Selector)).

%% @doc The library's sends have functions of their own, in the selector's module.
-spec function(atom(), from()) -> atom().
function(Selector, {library, _From}) -> binary_to_atom(<<"$stdlib ", (atom_to_binary(Selector))/binary>>);
function(Selector, _From) -> Selector.

%% @doc Makes the call the slow way, and counts it towards linking.
-spec miss(atom(), [term()]) -> term().
miss('$class', [Name]) ->
    beamtalk_link_counts:count(module('$class'), {'$class', Name}),
    resolve(Name);
miss(Function, Arguments) ->
    case atom_to_binary(Function) of
        <<"$stdlib ", Selector/binary>> -> missed_send(library, binary_to_atom(Selector), Arguments);
        _ -> missed_send(program, Function, Arguments)
    end.

missed_send(Sender, Selector, [Receiver | Rest]) ->
    {Module, Arity} = work_out(Selector),
    case lists:split(Arity, Rest) of
        {Args, []} -> missed_plain(Module, Receiver, Selector, Args, from(Sender, default));
        {Args, [plain, From]} -> missed_plain(Module, Receiver, Selector, Args, from(Sender, From));
        {Args, [State]} -> missed_passing(Module, Receiver, Selector, Args, State, from(Sender, default));
        {Args, [State, From]} -> missed_passing(Module, Receiver, Selector, Args, State, from(Sender, From))
    end.

from(library, From) -> {library, From};
from(program, From) -> From.

missed_plain(Module, Receiver, Selector, Args, From) ->
    Shape = beamtalk_lookup:shape(Receiver, Selector),
    beamtalk_link_counts:count(Module, {Selector, plain, From, Shape}),
    beamtalk_lookup:send(Receiver, Selector, Args, beamtalk_lookup:start(Shape, Selector, From)).

missed_passing(Module, Self, Selector, Args, State, From) ->
    Shape = beamtalk_object:shape(Self),
    beamtalk_link_counts:count(Module, {Selector, passed, From, Shape}),
    beamtalk_lookup:self_send(Self, Selector, Args, State, beamtalk_lookup:start(Shape, Selector, From)).

%% @doc The global or the class of that name.
-spec resolve(atom()) -> term().
resolve(Name) ->
    case beamtalk_global_table:find(beamtalk_class_name:shown(Name)) of
        {ok, Value} -> Value;
        error -> beamtalk_class:fetch(Name)
    end.
