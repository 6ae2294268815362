%% @doc The text for an error that nothing caught: its message and hint, the name that was probably meant, and the
%% frames of the user's own methods.
-module(beamtalk_error_report).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([format/1]).
-export_type([failure/0]).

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
    Lines = explanation(Error, beamtalk_workspace_error:diagnostics(Error)) ++ frames(beamtalk_exception:stack(Exception)),
    iolist_to_binary(lists:join("\n", Lines)).

explanation(Error, []) ->
    [["Error: ", beamtalk_error:format(Error)] | beamtalk_suggestion:for_error(Error)];
explanation(_Error, Diagnostics) ->
    [beamtalk_diagnostic:render(Diagnostic, prompt) || Diagnostic <- Diagnostics].

frames(Stack) ->
    [["  at ", Frame] || Frame <- without_repeats(lists:flatmap(fun user_frame/1, Stack))].

user_frame({Module, _Function, _Arity, Location} = Frame) ->
    case beamtalk_method:frame(Frame) of
        {ok, Class, Side, Selector} ->
            Method = [beamtalk_class_name:text(beamtalk_class:key(Class, Side)), ">>", atom_to_binary(Selector)],
            [iolist_to_binary([Method, place(Location)]) || not is_library(Class, Module)];
        error ->
            []
    end;
user_frame(_FrameOfAFun) ->
    [].

%% A patch or an extension to a library class is the user's code, and lives in another module than the class.
is_library(Class, Module) ->
    case beamtalk_class:info(Class) of
        #{package := <<"stdlib">>, module := Module} -> true;
        _ -> false
    end.

place(Location) ->
    case maps:from_list(Location) of
        #{file := File, line := Line} -> unicode:characters_to_binary(io_lib:format(" (~ts:~b)", [File, Line]));
        #{} -> <<>>
    end.

%% A block or a loop is a frame of its own, often on the line of the method's frame.
without_repeats([Frame, Frame | Rest]) -> without_repeats([Frame | Rest]);
without_repeats([Frame | Rest]) -> [Frame | without_repeats(Rest)];
without_repeats([]) -> [].
