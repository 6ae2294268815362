%% @doc The text for an error that nothing caught: its message and hint, the name that was probably meant, and the
%% frames of the user's own methods.
-module(beamtalk_error_report).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([format/1]).
-export_type([failure/0]).

-define(LONGEST_MESSAGE, 20000).

-type failure() ::
    {error | exit | throw, term(), beamtalk_exception:stack()}
    | beamtalk_exception:exception()
    | beamtalk_error:error().

%% @doc Begins with `Error: ', and has no last newline.
-spec format(failure()) -> binary().
format({Class, Reason, Stack}) ->
    format(beamtalk_exception:classify(Class, Reason, Stack));
format(#beamtalk_error{} = Error) ->
    format(beamtalk_exception:wrap(Error));
format(Exception) ->
    Error = beamtalk_exception:error_of(Exception),
    Lines =
        explanation(Error, beamtalk_workspace_error:diagnostics(Error)) ++ frames(beamtalk_exception:stack(Exception)),
    iolist_to_binary(lists:join("\n", Lines)).

explanation(Error, []) ->
    [
        [
            "Error: ", beamtalk_term_text:cut(beamtalk_error:format(Error), ?LONGEST_MESSAGE)
        ] | beamtalk_suggestion:for_error(Error)
    ];
explanation(_Error, Diagnostics) ->
    [beamtalk_diagnostic:render(Diagnostic, prompt) || Diagnostic <- Diagnostics].

frames(Stack) -> [["  at ", beamtalk_stack:format(Frame)] || Frame <- beamtalk_stack:methods(Stack)].
