%% @doc What the prompt shows of a session.
-module(beamtalk_debug_report).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([pause/1, frame/2, stack/2, sessions/2, announcement/1, ending/1, name/1, value/1]).

-type session() :: beamtalk_debugger:session().

%% How many lines of source are shown on each side of the statement.
-define(AROUND, 6).
-define(VALUE_BYTES, 200).

-spec pause(session()) -> unicode:chardata().
pause(Session) ->
    {paused, Why} = beamtalk_debugger:status(Session),
    [Frame | _] = beamtalk_debug_session:ask(Session, frames),
    Errors = [Exception || #{error := Exception} <- [Why]],
    Message = [beamtalk_error_report:format(maps:remove(stacktrace, Exception)) || Exception <- Errors],
    lists:join("\n", Message ++ [[cause(Why), " in ", frame(Session, Frame)]] ++ lists:flatmap(fun offer/1, Errors)).

cause(#{back := 1}) -> "1 step back,";
cause(#{back := Steps}) -> [integer_to_binary(Steps), " steps back,"];
cause(#{reason := step}) -> "Paused";
cause(#{reason := breakpoint}) -> "Paused at a breakpoint";
cause(#{reason := halt}) -> "Paused at a halt";
cause(#{reason := error}) -> "Paused at the error".

offer(Exception) ->
    case beamtalk_exception:error_of(Exception) of
        #beamtalk_error{kind = does_not_understand, class = Class, selector = Selector} when Selector =/= undefined ->
            Header = [beamtalk_class_name:text(Class), " >> ", signature(atom_to_binary(Selector)), " =>"],
            ["To define the method, complete this, and then type :retry", ["  ", Header]];
        _ ->
            []
    end.

signature(Selector) ->
    case {binary:split(Selector, <<":">>, [global, trim]), beamtalk_link:locate(binary_to_atom(Selector))} of
        {_, {_, 0}} -> Selector;
        {[Selector], _} -> [Selector, " other"];
        {[_], _} -> [Selector, " arg"];
        {Keywords, _} ->
            lists:join(" ", [[Word, ": arg", integer_to_binary(N)] || {N, Word} <- lists:enumerate(Keywords)])
    end.

%% @doc Its place, its source with the statement marked, and its variables.
-spec frame(session(), beamtalk_debug_view:frame()) -> unicode:chardata().
frame(Session, Frame) -> lists:join("\n", [place(Frame) | source(Frame) ++ variables(Session, Frame)]).

-spec name(beamtalk_debug_view:frame()) -> binary().
name(#{method := none, kind := block}) -> <<"a block">>;
name(#{method := none}) -> <<"the input">>;
name(#{method := Method}) -> beamtalk_method_id:describe(Method).

place(#{method := Method, kind := Kind, file := File, line := Line} = Frame) ->
    Where =
        case File of
            nil -> "line ";
            _ ->
                Here = beamtalk_build_files:absolute("."),
                [beamtalk_build_files:relative(beamtalk_build_files:absolute(File), Here), ":"]
        end,
    [["a block of " || Kind =:= block, Method =/= none], name(Frame), " (", Where, integer_to_binary(Line), ")"].

source(#{source := <<>>}) ->
    [];
source(#{source := Source, first_line := First, line := Line, column := Column}) ->
    Lines = [{First + Index - 1, Text} || {Index, Text} <- lists:enumerate(binary:split(Source, <<"\n">>, [global]))],
    lists:append([
        source_line(Number, Text, Number =:= Line andalso Column)
     || {Number, Text} <- Lines, abs(Number - Line) =< ?AROUND
    ]).

source_line(Number, Text, false) ->
    [io_lib:format("  ~4b  ~ts", [Number, Text])];
source_line(Number, Text, Column) ->
    IsFirst = string:trim(string:slice(Text, 0, Column - 1)) =:= <<>>,
    [io_lib:format("=>~4b  ~ts", [Number, Text]) | [[lists:duplicate(7 + Column, $\s), "^"] || not IsFirst]].

variables(_Session, #{kind := native}) ->
    ["  It has no variables, since it was entered before debugging began."];
variables(Session, #{key := Key}) ->
    #{variables := Variables, fields := Fields} = beamtalk_debug_session:ask(Session, {details, Key}),
    [
        ["  ", Prefix, atom_to_binary(Name), " = ", value(Value)]
     || {Prefix, Values} <- [{"", Variables}, {"self.", Fields}],
        {Name, Value} <- lists:keysort(1, maps:to_list(Values))
    ].

%% @doc In one short line. An actor is sent nothing, since it may be the one that is paused.
-spec value(term()) -> binary().
value(Value) ->
    Print = fun() ->
        case beamtalk_actor:is_actor(Value) of
            true -> beamtalk_actor:print_string(Value);
            false -> beamtalk_print:briefly(?VALUE_BYTES, fun() -> beamtalk_print:element(Value) end)
        end
    end,
    try
        beamtalk_term_text:cut(beamtalk_watch:unwatched(Print), ?VALUE_BYTES)
    catch
        error:_ -> beamtalk_term_text:excerpt(Value)
    end.

-spec stack(session(), Selected :: pos_integer()) -> unicode:chardata().
stack(Session, Selected) ->
    Line = fun({Index, #{kind := Kind} = Frame}) ->
        [mark(Index =:= Selected), place(Frame), [", no variables" || Kind =:= native]]
    end,
    lists:join("\n", lists:map(Line, lists:enumerate(beamtalk_debug_session:ask(Session, frames)))).

mark(true) -> "=> ";
mark(false) -> "   ".

-spec sessions([session()], Selected :: session() | none) -> unicode:chardata().
sessions(Sessions, Selected) ->
    Lines = [
        [mark(Each =:= Selected), integer_to_binary(Number), "  ", summary(Each)]
     || {Number, Each} <- lists:enumerate(Sessions)
    ],
    beamtalk_repl_reports:listing(Lines, "No process is paused.").

summary(Session) ->
    {paused, #{process := Process} = Why} = beamtalk_debugger:status(Session),
    [Frame | _] = beamtalk_debug_session:ask(Session, frames),
    [cause(Why), " in ", place(Frame), ", process ", pid_to_list(Process)].

-spec announcement(session()) -> unicode:chardata().
announcement(Session) -> [summary(Session), ". Type :paused to select it."].

-spec ending(session()) -> unicode:chardata().
ending(Session) ->
    case beamtalk_debugger:status(Session) of
        {ended, {ok, Value}, _} -> ["It has ended, and answered ", value(Value)];
        {ended, {error, Exception}, _} -> ["It has failed: ", beamtalk_exception:format(Exception)];
        _ -> "It has gone on without the debugger."
    end.
