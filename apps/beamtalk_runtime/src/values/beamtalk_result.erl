%% @doc Makes Result objects.
-module(beamtalk_result).

-compile({no_auto_import, [error/1]}).

-export([ok/1, error/1, failure/1, from_tagged_tuple/1]).
-export_type([result/0]).

-type result() :: #{'$beamtalk_class' := 'Result', isOk := boolean(), okValue := term(), errReason := term()}.

-spec ok(term()) -> result().
ok(Value) -> #{'$beamtalk_class' => 'Result', isOk => true, okValue => Value, errReason => nil}.

%% @doc An error Result with `Reason' as it is.
-spec error(term()) -> result().
error(Reason) -> #{'$beamtalk_class' => 'Result', isOk => false, okValue => nil, errReason => Reason}.

%% @doc An error Result that holds the exception for a record.
-spec failure(beamtalk_error:error()) -> result().
failure(Error) -> error(beamtalk_exception:wrap(Error)).

%% @doc The reason of an error tuple becomes an exception, unless it is already an object.
-spec from_tagged_tuple({ok, term()} | {error, term()}) -> result().
from_tagged_tuple({ok, Value}) -> ok(Value);
from_tagged_tuple({error, #{'$beamtalk_class' := _} = Object}) -> error(Object);
from_tagged_tuple({error, Reason}) -> error(beamtalk_exception:from_reason(Reason)).
