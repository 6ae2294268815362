%% @doc The errors that the workspace raises.
-module(beamtalk_workspace_error).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([raise/2, raise/3, from_diagnostics/2, raise_diagnostics/2, diagnostics/1, combined/1, rename/3]).

-spec raise(atom(), unicode:chardata()) -> no_return().
raise(Kind, Message) -> raise(Kind, Message, undefined).

-spec raise(atom(), unicode:chardata(), beamtalk_error:hint()) -> no_return().
raise(Kind, Message, Hint) -> beamtalk_error:raise(beamtalk_error:with_hint(new(Kind, Message), Hint)).

%% @doc One error for what the compiler refused. Its message has each fault with its place.
-spec from_diagnostics(atom(), [map()]) -> beamtalk_error:error().
from_diagnostics(Kind, Diagnostics) ->
    Faults = [Fault || #{severity := error} = Fault <- Diagnostics],
    Error = new(Kind, lists:join($\n, [beamtalk_diagnostic:render(Fault, brief) || Fault <- Faults])),
    Helps = [Help || #{help := Help} <- Faults, is_binary(Help)],
    beamtalk_error:with_details(beamtalk_error:with_hint(Error, hd(Helps ++ [undefined])), #{diagnostics => Faults}).

-spec raise_diagnostics(atom(), [map()]) -> no_return().
raise_diagnostics(Kind, Diagnostics) -> beamtalk_error:raise(from_diagnostics(Kind, Diagnostics)).

%% @doc The compiler's errors, if the failure is that something did not compile.
-spec diagnostics(beamtalk_error:error()) -> [map()].
diagnostics(#beamtalk_error{details = #{diagnostics := Diagnostics}}) ->
    [Diagnostic || #{severity := error} = Diagnostic <- Diagnostics];
diagnostics(#beamtalk_error{}) ->
    [].

%% @doc One error, of the first one's kind, that tells of them all.
-spec combined([beamtalk_error:error(), ...]) -> beamtalk_error:error().
combined([First | _] = Errors) ->
    Diagnostics = [Own || #beamtalk_error{details = #{diagnostics := Own}} <- Errors],
    Details = [{diagnostics, lists:append(Diagnostics)} || length(Diagnostics) =:= length(Errors)],
    Message = lists:join($\n, [Error#beamtalk_error.message || Error <- Errors]),
    beamtalk_error:with_details(beamtalk_error:with_message(First, Message), maps:from_list(Details)).

%% @doc Runs `Fun'. An error of one of `Kinds' comes out as a `NewKind' with the same text.
-spec rename([atom()], atom(), fun(() -> Result)) -> Result.
rename(Kinds, NewKind, Fun) ->
    try
        Fun()
    catch
        error:#{error := #beamtalk_error{kind = Kind} = Error} = Exception:Stack ->
            lists:member(Kind, Kinds) andalso beamtalk_error:raise(Error#beamtalk_error{kind = NewKind}),
            erlang:raise(error, Exception, Stack)
    end.

new(Kind, Message) -> beamtalk_error:with_message(beamtalk_error:new(Kind, 'WorkspaceInterface'), Message).
