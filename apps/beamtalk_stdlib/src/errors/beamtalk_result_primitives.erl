%% @doc The primitives of Result: the methods that turn exceptions into Results and back.
-module(beamtalk_result_primitives).

-export(['class fromTuple:'/2, 'class tryDo:'/2, unwrap/1]).

-spec 'class fromTuple:'(tuple(), term()) -> beamtalk_result:result().
'class fromTuple:'(_Class, {Tag, _} = Tuple) when Tag =:= ok; Tag =:= error ->
    beamtalk_result:from_tagged_tuple(Tuple);
'class fromTuple:'(_Class, Other) ->
    beamtalk_argument:refuse("{#ok, value} or {#error, reason}", Other, {'Result', 'fromTuple:'}).

-spec 'class tryDo:'(tuple(), term()) -> beamtalk_result:result().
'class tryDo:'(_Class, Block) when is_function(Block, 0) ->
    try beamtalk_watch:handling(nil, Block) of
        Value -> beamtalk_result:ok(Value)
    catch
        Class:Reason:Stack ->
            case beamtalk_exception:match({Class, Reason, Stack}, nil) of
                false -> erlang:raise(Class, Reason, Stack);
                Exception -> beamtalk_result:error(Exception)
            end
    end;
'class tryDo:'(_Class, Other) ->
    beamtalk_argument:refuse({block, 0}, Other, {'Result', 'tryDo:'}).

-spec unwrap(beamtalk_result:result()) -> term().
unwrap(#{isOk := true, okValue := Value}) ->
    Value;
unwrap(#{errReason := Reason}) ->
    case beamtalk_exception:is_exception(Reason) of
        true ->
            %% With its frames, so that the report leads to the failure and not only to the unwrapping.
            error(Reason#{error => beamtalk_exception:error_of(Reason)});
        false ->
            Message = <<"unwrap called on Result error: ", (beamtalk_print:element(Reason))/binary>>,
            beamtalk_error:raise(beamtalk_error:with_message(beamtalk_error:new(signal, 'Result', unwrap), Message))
    end.
