%% @doc The build's own diagnostics, in the compiler's form, and the levels that a package gives to warnings.
-module(beamtalk_build_diagnostic).

-export([new/3, place/4, stop/1, stop/2, catching/1, is_error/1, has_errors/1, with_levels/2]).
-export_type([t/0, place/0, levels/0]).

-type t() :: beamtalk_diagnostic:t().
-type place() :: beamtalk_diagnostic:place().
%% By category or code, with `_' for each `-'.
-type levels() :: #{binary() => off | beamtalk_diagnostic:severity()}.

-spec new(error | warning, place(), unicode:chardata()) -> t().
new(Severity, Place, Message) -> beamtalk_diagnostic:new(Severity, build, Place, Message).

%% @doc A place in the file at `Path', which diagnostics call `File'.
-spec place(binary(), file:filename_all(), pos_integer(), pos_integer()) -> place().
place(File, Path, Line, Column) ->
    case file:read_file(Path) of
        {ok, Source} -> {File, Source, Line, Column};
        {error, _} -> {File, <<>>, Line, Column}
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

%% @doc Drops, lowers or raises all but errors, by their code or else their category.
-spec with_levels([t()], levels()) -> [t()].
with_levels(Diagnostics, Levels) ->
    [Each#{severity := Level} || Each <- Diagnostics, Level <- [level(Each, Levels)], Level =/= off].

level(#{severity := error}, _Levels) ->
    error;
level(#{severity := Severity, category := Category, code := nil}, Levels) ->
    maps:get(atom_to_binary(Category), Levels, Severity);
level(#{code := Code} = Diagnostic, Levels) ->
    maps:get(binary:replace(Code, <<"-">>, <<"_">>, [global]), Levels, level(Diagnostic#{code := nil}, Levels)).
