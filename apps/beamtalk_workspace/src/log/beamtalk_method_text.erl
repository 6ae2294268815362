%% @doc A method's source as text: comparing two versions, and laying one out for a file.
%%
%% Indentation may be changed freely, except on lines that begin inside a literal.
-module(beamtalk_method_text).

-export([is_same/2, digest/1, indent/2, split_doc/1, diff/2, marked/2]).

%% @doc Whether two versions differ at most in indentation. `nil' is the absence of a method.
-spec is_same(binary() | nil, binary() | nil) -> boolean().
is_same(Text, Text) ->
    true;
is_same(A, B) when is_binary(A), is_binary(B) ->
    Unindented = fun(Text) -> [unindent(Line) || Line <- lines(Text)] end,
    Literal = fun(Text) -> [Line || {literal, Line} <- classify(Text)] end,
    visible(A) =:= visible(B) andalso Unindented(A) =:= Unindented(B) andalso Literal(A) =:= Literal(B);
is_same(_, _) ->
    false.

%% @doc Equal for versions that are the same in that sense.
-spec digest(binary()) -> binary().
digest(Text) ->
    Lines =
        case lines(Text) of
            [Only] -> [unindent(Only)];
            _ -> [case Role of literal -> Line; _ -> unindent(Line) end || {Role, Line} <- classify(Text)]
        end,
    erlang:md5(lists:join($\n, Lines)).

%% Enough to tell most versions apart, and cheaper than their lines.
visible(Text) -> [Byte || <<Byte>> <= Text, Byte > $\s].

%% @doc The method's lines, for a header at `Indent', which the first line is left without. A body that starts no
%% further in than its header would be read as the next member, so it moves in by one step.
-spec indent(binary(), binary()) -> [binary(), ...].
indent(Source, Indent) ->
    {Preamble, [Header | Body]} = lists:splitwith(fun is_preamble/1, classify(Source)),
    Head = Preamble ++ [Header],
    Margins = [margin(Line) || {Role, Line} <- Body, Role =/= literal, unindent(Line) =/= <<>>],
    Reindent = reindenter(Indent, Margins),
    Inset =
        case lists:any(fun is_flush_left/1, Body) of
            true -> step(Indent);
            false -> <<>>
        end,
    [First | Rest] =
        [place(Line, Indent, Reindent) || Line <- Head] ++
            [place(Line, <<Indent/binary, Inset/binary>>, Reindent) || Line <- Body],
    [unindent(First) | Rest].

is_preamble({Role, _Line}) -> Role =:= preamble.

is_flush_left({code, <<First, _/binary>>}) -> First =/= $\s andalso First =/= $\t;
is_flush_left(_) -> false.

place({literal, Line}, _Indent, _Reindent) ->
    Line;
place({_Role, Line}, Indent, Reindent) ->
    case unindent(Line) of
        <<>> -> <<>>;
        Code -> <<Indent/binary, (Reindent(margin(Line)))/binary, Code/binary>>
    end.

%% In a file that is indented with tabs, each step of spaces becomes a tab.
reindenter(Indent, Margins) ->
    case {step(Indent), [Margin || <<" ", _/binary>> = Margin <- Margins]} of
        {<<"\t">>, [_ | _] = Spaced} ->
            fun(Margin) -> binary:replace(Margin, lists:min(Spaced), <<"\t">>, [global]) end;
        _ ->
            fun(Margin) -> Margin end
    end.

step(<<"\t", _/binary>>) -> <<"\t">>;
step(_Spaces) -> <<"  ">>.

%% @doc The lines above the header, with their last line break, and the rest.
-spec split_doc(binary()) -> {binary(), binary()}.
split_doc(Source) ->
    Length = lists:sum([byte_size(Line) + 1 || {preamble, Line} <- classify(Source)]),
    split_binary(Source, Length).

%% @doc Every line of both versions, led by "- ", "+ " or two spaces.
-spec diff(Old :: binary() | nil, New :: binary() | nil) -> binary().
diff(Old, New) -> iolist_to_binary([[Mark, $\s, Line, $\n] || {Mark, Line} <- marked(lines(Old), lines(New))]).

%% @doc The lines of both, each with `-', `+' or a space.
-spec marked(Old :: [binary()], New :: [binary()]) -> [{char(), binary()}].
marked([Line | Old], [Line | New]) -> [{$\s, Line} | marked(Old, New)];
marked(Old, New) -> mark(common(Old, New), Old, New).

mark([Line | Common], [Line | Old], [Line | New]) -> [{$\s, Line} | mark(Common, Old, New)];
mark([Line | _] = Common, [Line | _] = Old, [Added | New]) -> [{$+, Added} | mark(Common, Old, New)];
mark(Common, [Removed | Old], New) -> [{$-, Removed} | mark(Common, Old, New)];
mark([], [], New) -> [{$+, Added} || Added <- New].

%% The longest common subsequence, by the usual table, of which one row is kept.
common(Old, New) ->
    Empty = {0, []},
    Row = lists:foldl(fun(Line, Above) -> row(Line, New, Above, Empty, Empty) end, [Empty || _ <- New], Old),
    lists:reverse(element(2, lists:last([Empty | Row]))).

row(_Line, [], [], _Diagonal, _Left) ->
    [];
row(Line, [Other | New], [Up | Above], {Length, Lines}, Left) ->
    Cell =
        if
            Line =:= Other -> {Length + 1, [Line | Lines]};
            element(1, Up) >= element(1, Left) -> Up;
            true -> Left
        end,
    [Cell | row(Line, New, Above, Up, Cell)].

classify(Source) ->
    Lines = lines(Source),
    lists:zip(lists:sublist(beamtalk_syntax:line_roles(Source), length(Lines)), Lines).

lines(nil) -> [];
lines(Text) -> binary:split(Text, <<"\n">>, [global, trim]).

unindent(<<Blank, Rest/binary>>) when Blank =:= $\s; Blank =:= $\t -> unindent(Rest);
unindent(Line) -> Line.

margin(Line) -> binary:part(Line, 0, byte_size(Line) - byte_size(unindent(Line))).
