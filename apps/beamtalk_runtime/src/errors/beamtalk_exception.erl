%% @doc Exception objects: which class an error belongs to, and what a handler sees of anything that is raised.
%%
%% A caught exception keeps Erlang's own stack trace under `stacktrace'. StackFrames are made only when a program
%% asks for them, so catching costs one map update.
-module(beamtalk_exception).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([new/2, wrap/1, from_reason/1, from_failure/4, classify/3, classify/4, match/2]).
-export([is_exception/1, error_of/1, stack/1, format/1, describe/3, raise/1, keep_deep_stacks/0]).
-export_type([exception/0, stack/0]).

-define(DEEPEST_STACK, 64).
-define(OTP_DEPTH, 8).

-type exception() :: #{?TAG := atom(), error := beamtalk_error:error(), stacktrace => stack()}.
-type stack() :: [tuple()].
-type failure() :: error | exit | throw.

-spec new(Class :: atom(), beamtalk_error:error()) -> exception().
new(Class, Error) -> #{?TAG => Class, error => Error}.

%% @doc The exception for a record: of the record's class if that is an exception class, else by the record's kind.
%% One that was written without a message gets the standard one.
-spec wrap(beamtalk_error:error()) -> exception().
wrap(#beamtalk_error{message = undefined, selector = Selector} = Error) ->
    wrap(beamtalk_error:with_selector(Error, Selector));
wrap(#beamtalk_error{kind = type_error, details = #{dividend := _}} = Error) ->
    new('stdlib@ZeroDivide', Error);
wrap(#beamtalk_error{kind = Kind, class = Class} = Error) ->
    case beamtalk_hierarchy:is_kind_of(Class, 'Exception') of
        true -> new(Class, Error);
        false -> new(class_for(Kind), Error)
    end.

%% @doc The exception for the `Reason' of an `{error, Reason}'. Nothing was raised, so it has no stack trace.
-spec from_reason(term()) -> exception().
from_reason(Reason) -> from_failure(error, Reason, [], unknown).

%% @doc The exception for a failure that is still on its way to a handler. An exception stays as it is.
-spec from_failure(failure(), term(), stack(), beamtalk_raw_error:place()) -> exception().
from_failure(_Class, #{?TAG := _, error := #beamtalk_error{}} = Exception, _Stack, _Place) -> Exception;
from_failure(_Class, #beamtalk_error{} = Error, _Stack, _Place) -> wrap(Error);
from_failure(Class, Reason, Stack, Place) -> wrap(beamtalk_raw_error:describe(Class, Reason, Stack, Place)).

%% @doc The exception for anything caught. The caller lets the throw of a `^' pass first.
-spec classify(failure(), term(), stack()) -> exception().
classify(Class, Reason, Stack) -> classify(Class, Reason, Stack, unknown).

%% @doc The same where a raw failure is known to have escaped from `Place'.
-spec classify(failure(), term(), stack(), beamtalk_raw_error:place()) -> exception().
classify(Class, Reason, Stack, Place) -> caught_at(from_failure(Class, Reason, Stack, Place), Stack).

%% @doc The exception that `on: Filter do:' hands to its handler, or `false' if the failure is to travel on.
-spec match({failure(), term(), stack()}, term()) -> exception() | false.
match({throw, {'$beamtalk_return', _, _}, _}, _Filter) ->
    false;
match({Class, Reason, Stack}, Filter) ->
    #{?TAG := Name} = Exception = from_failure(Class, Reason, Stack, unknown),
    catches(Filter, Name) andalso caught_at(Exception, Stack).

-spec is_exception(term()) -> boolean().
is_exception(#{?TAG := Class}) when is_atom(Class) -> beamtalk_hierarchy:is_kind_of(Class, 'Exception');
is_exception(_) -> false.

%% @doc An exception made by `new' has no record, and reads as the one that `signal' would raise.
-spec error_of(#{?TAG := atom(), _ => _}) -> beamtalk_error:error().
error_of(#{error := #beamtalk_error{} = Error}) ->
    Error;
error_of(#{?TAG := Class}) ->
    #beamtalk_error{kind = signal, class = Class, message = beamtalk_class_name:text(Class)}.

-spec stack(map()) -> stack().
stack(Exception) -> maps:get(stacktrace, Exception, []).

-spec format(#{?TAG := atom(), _ => _}) -> binary().
format(Exception) -> beamtalk_error:format(error_of(Exception)).

%% @doc The message and hint of anything caught.
-spec describe(failure(), term(), stack()) -> binary().
describe(Class, Reason, Stack) -> format(classify(Class, Reason, Stack)).

%% @doc Raises an exception again, with a stack trace that starts here.
-spec raise(exception()) -> no_return().
raise(Exception) -> erlang:error(maps:remove(stacktrace, Exception)).

%% @doc By default the VM records so few frames that the runtime's own crowd out the user's. The depth is the whole
%% VM's, so one that the host has chosen stays.
-spec keep_deep_stacks() -> ok.
keep_deep_stacks() ->
    _ =
        case erlang:system_flag(backtrace_depth, ?DEEPEST_STACK) of
            ?OTP_DEPTH -> ?OTP_DEPTH;
            Chosen -> erlang:system_flag(backtrace_depth, Chosen)
        end,
    ok.

%% An exception that was caught in another process and raised again here keeps those frames, innermost first.
%% Each process that it passes through has a copy, so they stop being added.
caught_at(#{stacktrace := Inner} = Exception, Stack) ->
    case lists:prefix(Inner, Stack) of
        true -> Exception#{stacktrace := Stack};
        false -> Exception#{stacktrace := lists:sublist(Inner ++ Stack, 2 * ?DEEPEST_STACK)}
    end;
caught_at(Exception, Stack) ->
    Exception#{stacktrace => Stack}.

catches(nil, _Name) -> true;
catches(Filter, Name) when is_atom(Filter) ->
    IsNamed = fun(Class) -> Class =:= Filter orelse beamtalk_class_name:shown(Class) =:= Filter end,
    lists:any(IsNamed, beamtalk_hierarchy:ancestry(Name));
catches(?CLASS_OBJECT(Filter), Name) -> beamtalk_hierarchy:is_kind_of(Name, Filter);
catches(_NoClass, _Name) -> false.

class_for(type_error) -> 'TypeError';
class_for(instantiation_error) -> 'InstantiationError';
class_for(erlang_exit) -> 'ExitError';
class_for(erlang_throw) -> 'ThrowError';
class_for(Kind) ->
    case lists:member(Kind, runtime_kinds()) of
        true -> 'RuntimeError';
        false -> 'Error'
    end.

runtime_kinds() ->
    [
        does_not_understand, arity_mismatch, immutable_value, index_out_of_bounds, empty_collection, empty_queue,
        not_found, key_error, argument_error, runtime_error, internal_error, resource_error, process_not_found,
        timeout_error, actor_dead, node_down, wrong_node, dispatch_error, class_not_found,
        no_superclass, selector_not_found
    ].
