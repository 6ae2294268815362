%% @doc Makes Result objects.
-module(beamtalk_result).

-compile({no_auto_import, [error/1]}).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([ok/1, error/1, failure/1, from_tagged_tuple/1, reason/1, has_reason/2]).
-export_type([result/0]).

-type result() :: #{?TAG := 'Result', isOk := boolean(), okValue := term(), errReason := term()}.

-spec ok(term()) -> result().
ok(Value) -> #{?TAG => 'Result', isOk => true, okValue => Value, errReason => nil}.

%% @doc An error Result with `Reason' as it is.
-spec error(term()) -> result().
error(Reason) -> #{?TAG => 'Result', isOk => false, okValue => nil, errReason => Reason}.

%% @doc An error Result that holds the exception for a record.
-spec failure(beamtalk_error:error()) -> result().
failure(Error) -> error(beamtalk_exception:wrap(Error)).

%% @doc The reason of an error tuple becomes an exception, unless it is already an object.
-spec from_tagged_tuple({ok, term()} | {error, term()}) -> result().
from_tagged_tuple({ok, Value}) -> ok(Value);
from_tagged_tuple({error, #{?TAG := _} = Object}) -> error(Object);
from_tagged_tuple({error, #beamtalk_error{} = Error}) -> failure(Error);
from_tagged_tuple({error, Reason}) ->
    #{error := Error} = Exception = beamtalk_exception:from_reason(Reason),
    error(Exception#{error := Error#beamtalk_error{details = maps:put(reason, Reason, Error#beamtalk_error.details)}}).

%% @doc What the pattern in `Result error: pattern' takes apart. For an exception it is the term that Erlang or the
%% operating system gave, or else its kind.
-spec reason(term()) -> term().
reason(Error) ->
    case beamtalk_exception:is_exception(Error) andalso beamtalk_exception:error_of(Error) of
        #beamtalk_error{details = #{reason := Reason}} -> Reason;
        #beamtalk_error{kind = Kind} -> Kind;
        false -> Error
    end.

%% @doc Whether `Result error: Literal' fits. An exception goes by its kind too, as `#enoent' or `#file_not_found'.
-spec has_reason(term(), term()) -> boolean().
has_reason(Error, Literal) ->
    reason(Error) =:= Literal orelse
        (beamtalk_exception:is_exception(Error) andalso
            (beamtalk_exception:error_of(Error))#beamtalk_error.kind =:= Literal).
