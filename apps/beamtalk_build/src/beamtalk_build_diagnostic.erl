%% @doc The build's own diagnostics, in the compiler's form, and the levels that a package gives to warnings.
-module(beamtalk_build_diagnostic).

-export([new/3, place/4, stop/1, stop/2, catching/1, is_error/1, has_errors/1, with_levels/2, place_first/1]).
-export_type([t/0, place/0, levels/0]).

-type t() :: #{severity := error | warning | hint | lint, message := binary(), rendered := binary(), atom() => term()}.
-type place() :: nowhere | {File :: binary(), Source :: binary(), Line :: pos_integer(), Column :: pos_integer()}.
-type levels() :: #{Category :: binary() => off | lint | hint | warning | error}.

-spec new(error | warning, place(), unicode:chardata()) -> t().
new(Severity, Place, Message) ->
    Text = unicode:characters_to_binary(Message),
    Rendered = iolist_to_binary([atom_to_binary(Severity), ": ", Text, excerpt(Place)]),
    (position(Place))#{severity => Severity, category => build, message => Text, help => nil, rendered => Rendered}.

%% @doc A place in the file at `Path', which diagnostics call `File'.
-spec place(binary(), file:filename_all(), pos_integer(), pos_integer()) -> place().
place(File, Path, Line, Column) ->
    case file:read_file(Path) of
        {ok, Source} -> {File, Source, Line, Column};
        {error, _} -> {File, <<>>, Line, Column}
    end.

position(nowhere) ->
    #{file => nil, line => nil, column => nil, end_line => nil, end_column => nil};
position({File, _Source, Line, Column}) ->
    #{file => File, line => Line, column => Column, end_line => Line, end_column => Column}.

excerpt(nowhere) ->
    [];
excerpt({File, Source, Line, Column}) ->
    Number = integer_to_binary(Line),
    Margin = binary:copy(<<" ">>, byte_size(Number)),
    Heading = [$\n, Margin, "--> ", File, $:, Number, $:, integer_to_binary(Column)],
    Text = lists:last(lists:sublist(binary:split(Source, [<<"\r\n">>, <<"\n">>], [global]), Line)),
    case unicode:characters_to_binary(Text) of
        Text ->
            Shown = binary:replace(Text, <<"\t">>, <<" ">>, [global]),
            Mark = [binary:copy(<<" ">>, Column - 1), $^],
            [Heading, $\n, Margin, " |\n", Number, " | ", Shown, $\n, Margin, " | ", Mark];
        _NotUtf8 ->
            Heading
    end.

%% @doc Ends the build, for a fault that leaves nothing else worth reporting. See `catching/1'.
-spec stop(unicode:chardata()) -> no_return().
stop(Message) -> stop(nowhere, Message).

-spec stop(place(), unicode:chardata()) -> no_return().
stop(Place, Message) -> throw({?MODULE, new(error, Place, Message)}).

-spec catching(fun(() -> Result)) -> Result | {error, [t()]}.
catching(Build) ->
    try Build() catch throw:{?MODULE, Diagnostic} -> {error, [Diagnostic]} end.

-spec is_error(t()) -> boolean().
is_error(#{severity := Severity}) -> Severity =:= error.

-spec has_errors([t()]) -> boolean().
has_errors(Diagnostics) -> lists:any(fun is_error/1, Diagnostics).

%% @doc The text in the form of Erlang's compiler, which starts with `file:line:column:'.
-spec place_first(t()) -> unicode:chardata().
place_first(#{file := nil, rendered := Rendered}) ->
    Rendered;
place_first(#{file := File, line := Line, column := Column, rendered := Rendered}) ->
    Rest = re:replace(Rendered, "\\n *--> .*", ""),
    io_lib:format("~ts:~b:~b: ~ts~n", [File, Line, Column, string:trim(iolist_to_binary(Rest), trailing)]).

%% @doc Drops, lowers or raises warnings by category. Errors stay as they are.
-spec with_levels([t()], levels()) -> [t()].
with_levels(Diagnostics, Levels) ->
    lists:flatmap(fun(Diagnostic) -> with_level(Diagnostic, Levels) end, Diagnostics).

with_level(#{severity := warning, category := Category, rendered := Rendered} = Warning, Levels) ->
    case maps:get(atom_to_binary(Category), Levels, warning) of
        off ->
            [];
        Level ->
            [Warning#{severity := Level, rendered := binary:replace(Rendered, <<"warning">>, atom_to_binary(Level))}]
    end;
with_level(Error, _Levels) ->
    [Error].
