%% @doc The primitives of Exception.
-module(beamtalk_exception_primitives).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class signal'/1, 'class signal:'/2, 'class signalKind:class:selector:hint:'/5, signal/1, 'signal:'/2]).
-export([kind/1, reason/1, message/1, hint/1, selector/1, errorClass/1, stackTrace/1, printString/1]).

%% One made by `new' holds no record yet.
-type exception() :: #{?TAG := atom(), _ => _}.

%%% Raising

-spec 'class signal'(tuple()) -> no_return().
'class signal'(Class) -> 'class signal:'(Class, beamtalk_class_name:text(beamtalk_class:name(Class))).

-spec 'class signal:'(tuple(), term()) -> no_return().
'class signal:'(Class, Message) ->
    'signal:'(beamtalk_value_shape:current(#{?TAG => beamtalk_class:name(Class)}), Message).

-spec 'class signalKind:class:selector:hint:'(tuple(), term(), term(), term(), term()) -> no_return().
'class signalKind:class:selector:hint:'(_Class, Kind, Class, Selector, Hint) when
    is_atom(Kind), is_atom(Class), is_atom(Selector), is_binary(Hint) orelse Hint =:= nil
->
    beamtalk_error:raise(Kind, Class, from_nil(Selector), from_nil(Hint));
'class signalKind:class:selector:hint:'(_Class, _Kind, _About, _Selector, _Hint) ->
    beamtalk_error:raise_type_error('Exception', 'signalKind:class:selector:hint:', "Give three Symbols and a String.").

-spec signal(exception()) -> no_return().
signal(#{error := #beamtalk_error{}} = Exception) -> beamtalk_exception:raise(Exception);
signal(#{message := Message} = Exception) when is_binary(Message) -> 'signal:'(Exception, Message);
signal(#{?TAG := Class} = Exception) -> 'signal:'(Exception, beamtalk_class_name:text(Class)).

-spec 'signal:'(exception(), term()) -> no_return().
'signal:'(#{?TAG := Class} = Exception, Message) ->
    Error = #beamtalk_error{kind = signal_kind(Class), class = Class, message = beamtalk_error:message_from(Message)},
    beamtalk_exception:raise(Exception#{error => Error}).

signal_kind(Class) when Class =:= 'TypeError'; Class =:= 'stdlib@ZeroDivide' -> type_error;
signal_kind('InstantiationError') -> instantiation_error;
signal_kind(_Class) -> signal.

%%% Reading

-spec kind(exception()) -> atom().
kind(Exception) -> (beamtalk_exception:error_of(Exception))#beamtalk_error.kind.

-spec reason(exception()) -> term().
reason(Exception) -> beamtalk_result:reason(Exception).

-spec message(exception()) -> binary().
message(Exception) -> (beamtalk_exception:error_of(Exception))#beamtalk_error.message.

-spec hint(exception()) -> binary() | nil.
hint(Exception) -> to_nil((beamtalk_exception:error_of(Exception))#beamtalk_error.hint).

-spec selector(exception()) -> atom().
selector(Exception) -> to_nil((beamtalk_exception:error_of(Exception))#beamtalk_error.selector).

-spec errorClass(exception()) -> atom().
errorClass(Exception) -> beamtalk_class_name:shown((beamtalk_exception:error_of(Exception))#beamtalk_error.class).

-spec stackTrace(exception()) -> [beamtalk_stack_frame:frame()].
stackTrace(Exception) -> beamtalk_stack_frame:from_stack(beamtalk_exception:stack(Exception)).

-spec printString(exception()) -> binary().
printString(Exception) -> beamtalk_exception:format(Exception).

from_nil(nil) -> undefined;
from_nil(Value) -> Value.

to_nil(undefined) -> nil;
to_nil(Value) -> Value.
