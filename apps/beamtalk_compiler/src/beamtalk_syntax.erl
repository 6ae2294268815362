%% @doc What tools ask about Beamtalk text, which may be half typed. No name in it becomes an atom.
-module(beamtalk_syntax).

-export([opening/1, class_names/1, line_roles/1, member_end/2, complete/2]).
-export([format/2, site/3, unified_diff/3, nearest/2]).
-export([survey/1, edited/2]).
-export_type([opening/0, line_role/0, expected/0, origin/0, survey/0]).

%% `comment' and `doc' have no code. A `continuation' starts with a keyword, an operator or `;'.
-type opening() :: empty | comment | doc | class | protocol | patch | method | continuation | statement.

%% The `preamble' is above a method's header. A `literal' line begins inside one, and a `closer' with a bracket's end.
-type line_role() :: preamble | literal | closer | code.

%% A receiver is what answers when the selectors are sent in turn to the origin. `Typed' is the keywords so far.
-type expected() ::
    nothing
    | type
    | {operand, Locals :: [binary()]}
    | {field, Class :: binary()}
    | {selector, [{origin(), Selectors :: [binary()], Typed :: binary()}]}.
-type origin() :: {instance, Class :: binary()} | {name, binary()}.

%% Its declarations are classes, protocols and aliases. All names are as they are written.
-type survey() ::
    #{declared := [{binary(), public | internal}], class_names := [binary()], erlang_modules := [binary()]}.

%% A source of this size is lexed in well under a millisecond.
-define(SMALL_SOURCE_BYTES, 4096).

%% @doc What the text starts as, by its look: a definition with a mistake in it is still one.
-spec opening(binary()) -> opening().
opening(Source) -> scan(opening, Source).

%% @doc Each `Name' and `package@Name' in its code, sorted.
-spec class_names(binary()) -> [binary()].
class_names(Source) -> scan(class_names, Source).

%% @doc What must be looked up outside a text before it can be compiled.
-spec survey(binary()) -> survey().
survey(Source) ->
    {Declared, Names, Modules} = beamtalk_nif:survey(Source),
    #{declared => Declared, class_names => Names, erlang_modules => Modules}.

%% @doc The text with the edits of diagnostics' fixes made. Of two that overlap, the first holds.
-spec edited(binary(), [#{text := binary(), atom() => term()}]) -> binary().
edited(Source, Edits) ->
    Ranges = [
        {{L, C}, {EndL, EndC}, Text}
     || #{line := L, column := C, end_line := EndL, end_column := EndC, text := Text} <- Edits
    ],
    beamtalk_nif:edited(Source, Ranges).

%% @doc One for each line of a method or of a body, the one after a last line break included.
-spec line_roles(binary()) -> [line_role(), ...].
line_roles(Source) -> scan(line_roles, Source).

%% @doc For a member whose last token ends at `Offset': the ends of any `.' and of the comments that belong to it.
-spec member_end(binary(), non_neg_integer()) -> {Terminator :: non_neg_integer(), Comments :: non_neg_integer()}.
member_end(Source, Offset) -> scan({member_end, Offset}, Source).

%% @doc The word that ends at a byte offset, which may be empty, and what may stand in its place.
-spec complete(binary(), non_neg_integer()) -> {Word :: binary(), expected()}.
complete(Source, Offset) -> beamtalk_nif:complete(Source, Offset).

%% @doc The text in the standard layout. `File' is its name in diagnostics.
-spec format(binary(), File :: binary()) -> {ok, binary()} | {error, [beamtalk_diagnostic:t()]}.
format(Source, File) -> beamtalk_nif:format(Source, File).

%% @doc The files of an HTML site for these sources and Markdown pages.
-spec site(Title :: binary(), Sources :: [binary()], [{Name :: binary(), Markdown :: binary()}]) ->
    [{binary(), binary()}].
site(Title, Sources, Prose) -> beamtalk_nif:site(Title, Sources, Prose).

-spec unified_diff(Old :: binary(), New :: binary(), File :: binary()) -> binary().
unified_diff(Old, New, File) -> beamtalk_nif:unified_diff(Old, New, File).

%% @doc The candidate that the name is most likely a misspelling of. An executable reports errors too, but has no
%% compiler to ask.
-spec nearest(binary(), [binary()]) -> binary() | nil.
nearest(Name, Candidates) ->
    case code:ensure_loaded(beamtalk_nif) of
        {module, _} -> beamtalk_nif:nearest(Name, Candidates);
        {error, _} -> nil
    end.

scan(Goal, Source) when byte_size(Source) =< ?SMALL_SOURCE_BYTES -> beamtalk_nif:scan_small(Goal, Source);
scan(Goal, Source) -> beamtalk_nif:scan_large(Goal, Source).
