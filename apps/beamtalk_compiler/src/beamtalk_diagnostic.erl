%% @doc A problem in a program, as data. It becomes text only in `render/2', when it is shown.
-module(beamtalk_diagnostic).

-export([new/4, render/2, to_json/1]).
-export_type([t/0, severity/0, place/0, style/0]).

-type severity() :: error | warning | lint | hint.

%% It has the keys of a `location()' too.
-type t() :: #{
    severity := severity(),
    category := atom(),
    code := binary() | nil,
    message := binary(),
    label := binary() | nil,
    help := binary() | nil,
    related := [#{message := binary(), atom() => term()}],
    fixes := [#{title := binary(), edits := [#{text := binary(), atom() => pos_integer()}]}],
    atom() => term()
}.

%% Lines and columns count characters, from 1. The excerpt is the lines that it touches, from that column of the first.
-type location() :: #{
    file := binary() | nil,
    line | column | end_line | end_column := pos_integer() | nil,
    excerpt := {Column :: pos_integer(), binary()} | nil
}.

-type place() :: nowhere | {File :: binary(), Source :: binary(), Line :: pos_integer(), Column :: pos_integer()}.

%% `full' has the marked source and the help, and `colored' is that for a terminal. `place_first' starts with
%% `file:line:column:'. `prompt' is worded like a raised error. `notice' has no source, and `brief' no help either.
-type style() :: full | colored | place_first | prompt | notice | brief.

%% @doc For a problem that is found outside the compiler.
-spec new(severity(), Category :: atom(), place(), unicode:chardata()) -> t().
new(Severity, Category, Place, Message) ->
    (location(Place))#{
        severity => Severity,
        category => Category,
        code => nil,
        message => unicode:characters_to_binary(Message),
        label => nil,
        help => nil,
        related => [],
        fixes => []
    }.

-spec location(place()) -> location().
location(nowhere) ->
    maps:from_keys([file, line, column, end_line, end_column, excerpt], nil);
location({File, Source, Line, Column}) ->
    Excerpt =
        case lists:sublist(binary:split(Source, [<<"\r\n">>, <<"\n">>], [global]), Line) of
            Lines when length(Lines) =:= Line, Source =/= <<>> -> {1, lists:last(Lines)};
            _ -> nil
        end,
    #{file => File, line => Line, column => Column, end_line => Line, end_column => Column, excerpt => Excerpt}.

%% @doc With no last line break.
-spec render(t(), style()) -> binary().
render(Diagnostic, Style) -> beamtalk_nif:render(Diagnostic, Style).

%% @doc What `check --json' prints of it.
-spec to_json(t()) -> map().
to_json(#{related := Related} = Diagnostic) ->
    Shown = maps:without([label, excerpt], Diagnostic),
    Shown#{related := [maps:remove(excerpt, Each) || Each <- Related], rendered => render(Diagnostic, full)}.
