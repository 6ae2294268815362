%% @doc Breakpoints: where one may be, and what one does when a step is at it.
%%
%% A breakpoint names its method, and a line by its distance from the header, so it follows patches and reloads.
-module(beamtalk_breakpoints).

-include("beamtalk_debug.hrl").

-export([at_entry/3, at_line/3, in_file/3, describe/1, line/1, met/2]).
-export_type([breakpoint/0, options/0]).

%% One that is set for a subclass, on a method that it inherits, is `for' its instances. One with a `log' never pauses:
%% the pieces are joined and sent to its owner.
-type breakpoint() :: #{
    id := pos_integer(),
    method := beamtalk_method_id:id(),
    offset := non_neg_integer() | entry,
    owner := pid(),
    for => beamtalk_class_table:key(),
    condition => binary(),
    log => [{text | code, binary()}]
}.
-type options() :: #{condition => binary(), log => [{text | code, binary()}], owner => pid()}.

%%% Making them. These raise where there can be none.

-spec at_entry(beamtalk_class_table:key(), Selector :: atom(), options()) -> breakpoint().
at_entry(Key, Selector, Options) ->
    {Class, Side} = beamtalk_class:from_key(Key),
    Name = beamtalk_method_id:describe({Class, Side, Selector}),
    case beamtalk_method:find(Class, Side, Selector) of
        none ->
            beamtalk_workspace_error:raise(selector_not_found, ["There is no method ", Name]);
        #{params := Params, class := Definer} = Method ->
            beamtalk_debug_code:is_debuggable(Method) orelse
                beamtalk_workspace_error:raise(
                    argument_error,
                    [Name, " is the library's, or has no statements of its own"],
                    "Set the breakpoint in a method of yours that sends it."
                ),
            For = maps:from_list([{for, Key} || Definer =/= Class]),
            new(Method, entry, [Param || {Param, _Type} <- Params], maps:merge(Options, For))
    end.

-spec at_line(Class :: atom(), pos_integer(), options()) -> breakpoint().
at_line(Class, Line, Options) ->
    Methods = [Method || #{origin := Origin} = Method <- methods_of(Class), Origin =:= defined],
    on_line(Methods, Line, exactly, beamtalk_class_name:text(Class), Options).

%% @doc `Path' is a file's, or the end of one. A line with no statement stands for the next in its method that has one.
-spec in_file(Path :: binary(), pos_integer(), options()) -> breakpoint().
in_file(Path, Line, Options) ->
    Classes = [
        Info
     || Class <- beamtalk_class:all(), #{path := Own} = Info <- [beamtalk_class:info(Class)], is_file(Own, Path)
    ],
    Defined = [Method || #{name := Class} <- Classes, #{origin := defined} = Method <- methods_of(Class)],
    Extensions = [Method || {_, _, #{owner := Own} = Method} <- beamtalk_method_table:extensions(), is_file(Own, Path)],
    Defined ++ Extensions =:= [] andalso
        beamtalk_workspace_error:raise(not_found, ["No method was loaded from ", Path]),
    on_line(Defined ++ Extensions, Line, or_next, Path, Options).

is_file(Own, Path) when is_binary(Own) ->
    Whole = filename:split(unicode:characters_to_binary(beamtalk_build_files:absolute(Own))),
    lists:suffix(filename:split(Path), Whole) orelse
        Whole =:= filename:split(unicode:characters_to_binary(beamtalk_build_files:absolute(Path)));
is_file(_NoPath, _Path) ->
    false.

methods_of(Class) ->
    beamtalk_method_table:infos(Class) ++ beamtalk_method_table:infos(beamtalk_class:key(Class, class)).

on_line(Methods, Line, How, Where, Options) ->
    Found = [
        {Step, Method}
     || #{line := Header, source := Source} = Method <- Methods,
        Header =< Line,
        Line =< Header + length(binary:matches(Source, <<"\n">>)),
        {Step, _Column} <- beamtalk_debug_code:steps(Method),
        Step =:= Line orelse Step > Line andalso (How =:= or_next orelse Line =:= Header)
    ],
    case lists:keysort(1, Found) of
        [{First, #{line := Its} = Nearest} | _] ->
            new(Nearest, First - Its, any, Options);
        [] ->
            Message = io_lib:format("No statement begins on line ~b of ~ts", [Line, Where]),
            beamtalk_workspace_error:raise(
                argument_error, Message, "A method that was patched takes a breakpoint by its selector."
            )
    end.

new(Method, Offset, Variables, Options) ->
    Id = beamtalk_method_id:from(Method),
    Sources = [Source || #{condition := Source} <- [Options]] ++
        [Source || {code, Source} <- maps:get(log, Options, [])],
    lists:foreach(fun(Source) -> beamtalk_debug_eval:check(Source, Id, Variables) end, Sources),
    Own = #{
        id => erlang:unique_integer([positive, monotonic]),
        method => Id,
        offset => Offset,
        owner => beamtalk_debug_process:owner()
    },
    maps:merge(Own, Options).

-spec describe(breakpoint()) -> binary().
describe(#{method := Method, offset := Offset} = Breakpoint) ->
    iolist_to_binary([
        beamtalk_method_id:describe(Method),
        [[" line ", integer_to_binary(line(Breakpoint))] || Offset =/= entry],
        [[" when ", Condition] || #{condition := Condition} <- [Breakpoint]]
    ]).

-spec line(breakpoint()) -> pos_integer().
line(#{method := Method, offset := entry}) -> (beamtalk_debug_code:origin(Method))#origin.header;
line(#{method := Method, offset := Offset}) -> (beamtalk_debug_code:origin(Method))#origin.header + Offset.

%%% Meeting them

%% @doc Whether any of the breakpoints that the innermost frame is at pauses it.
-spec met([breakpoint()], [#frame{}, ...]) -> {pause, Owner :: pid()} | none.
met(Here, Frames) ->
    case [Owner || #{owner := Owner} = Breakpoint <- Here, pauses(Breakpoint, Frames)] of
        [Owner | _] -> {pause, Owner};
        [] -> none
    end.

pauses(#{owner := Owner} = Breakpoint, Frames) ->
    try
        beamtalk_debug_process:muted(Owner, fun() -> holds(Breakpoint, Frames) andalso not logs(Breakpoint, Frames) end)
    catch
        Class:Reason:Stack ->
            Why = beamtalk_exception:describe(Class, Reason, Stack),
            logger:warning(
                "The breakpoint at ~ts failed, and was passed: ~ts",
                [describe(Breakpoint), Why],
                #{domain => [beamtalk]}
            ),
            false
    end.

holds(#{condition := Source}, Frames) -> beamtalk_debug_eval:repeatedly(Frames, Source) =:= true;
holds(#{}, _Frames) -> true.

logs(#{log := Pieces, owner := Owner}, Frames) ->
    Text = fun
        ({text, Text}) -> Text;
        ({code, Source}) -> beamtalk_print:display(beamtalk_debug_eval:repeatedly(Frames, Source))
    end,
    beamtalk_debugger:log(Owner, iolist_to_binary(lists:map(Text, Pieces))),
    true;
logs(#{}, _Frames) ->
    false.
