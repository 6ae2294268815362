%% @doc An editor's breakpoints in one file.
-module(beamtalk_dap_breakpoints).

-export([path/1, set/2, pending/1]).

-spec path(Arguments :: map()) -> binary().
path(#{<<"source">> := #{<<"path">> := <<Path/binary>>}}) -> Path;
path(#{}) -> <<>>.

%% @doc Answers the debugger's breakpoints, which the caller owns, and what the editor is told of each that it asked
%% for. `Shift' is what the editor's line numbers lack.
-spec set(Arguments :: map(), Shift :: 0..1) -> {[beamtalk_breakpoints:breakpoint()], [map()]}.
set(Arguments, Shift) ->
    {Set, Reports} = lists:unzip([set(path(Arguments), Wanted, Shift) || Wanted <- wanted(Arguments)]),
    {lists:append(Set), Reports}.

set(Path, #{<<"line">> := Line} = Wanted, Shift) ->
    Options =
        [{condition, Source} || #{<<"condition">> := <<_, _/binary>> = Source} <- [Wanted]] ++
            [{log, pieces(Text)} || #{<<"logMessage">> := <<_, _/binary>> = Text} <- [Wanted]],
    try beamtalk_breakpoints:in_file(Path, Line + Shift, maps:from_list(Options)) of
        Breakpoint ->
            ok = beamtalk_debugger:add(Breakpoint),
            {[Breakpoint], (report(Path, Line))#{line := beamtalk_breakpoints:line(Breakpoint) - Shift}}
    catch
        error:Reason:Stack ->
            {[], (report(Path, Line))#{verified := false, message => beamtalk_exception:describe(error, Reason, Stack)}}
    end.

%% @doc What it is told of those that it asks for before there is a program to look at.
-spec pending(Arguments :: map()) -> [map()].
pending(Arguments) ->
    Path = path(Arguments),
    [(report(Path, Line))#{verified := filelib:is_regular(Path)} || #{<<"line">> := Line} <- wanted(Arguments)].

report(Path, Line) -> #{id => erlang:phash2({Path, Line}), verified => true, line => Line, source => #{path => Path}}.

wanted(#{<<"breakpoints">> := [_ | _] = Breakpoints}) ->
    [Each || #{<<"line">> := Line} = Each <- Breakpoints, is_integer(Line)];
wanted(#{<<"lines">> := [_ | _] = Lines}) -> [#{<<"line">> => Line} || Line <- Lines, is_integer(Line)];
wanted(#{}) -> [].

%% What stands in braces is evaluated.
pieces(Text) ->
    Parts = lists:enumerate(re:split(Text, "\\{((?:[^{}]++|\\{(?1)\\})+)\\}", [unicode])),
    [{if Index rem 2 =:= 1 -> text; true -> code end, Part} || {Index, Part} <- Parts].
