%% @doc A change to a file as a patch that `git apply' and `patch -p1' take.
-module(beamtalk_unified_diff).

-export([of_file/3]).

-define(CONTEXT, 3).

-spec of_file(Name :: binary(), Old :: binary() | absent, New :: binary() | absent) -> iodata().
of_file(Name, Old, New) ->
    Marked = numbered(beamtalk_method_text:marked(lines(Old), lines(New)), 1, 1),
    ["--- ", side("a/", Name, Old), "\n+++ ", side("b/", Name, New), $\n | lists:map(fun hunk/1, hunks(Marked))].

side(_Prefix, _Name, absent) -> "/dev/null";
side(Prefix, Name, _Text) -> [Prefix, Name | [$\t || binary:match(Name, <<" ">>) =/= nomatch]].

%% Each with its line break, since the last may lack one.
lines(absent) -> [];
lines(Text) -> [Line || Line <- re:split(Text, "(?<=\n)"), Line =/= <<>>].

numbered([], _Old, _New) -> [];
numbered([{$\s, Line} | Rest], Old, New) -> [{$\s, Line, Old, New} | numbered(Rest, Old + 1, New + 1)];
numbered([{$-, Line} | Rest], Old, New) -> [{$-, Line, Old, New} | numbered(Rest, Old + 1, New)];
numbered([{$+, Line} | Rest], Old, New) -> [{$+, Line, Old, New} | numbered(Rest, Old, New + 1)].

hunks(Lines) ->
    case lists:splitwith(fun is_kept/1, Lines) of
        {_, []} ->
            [];
        {Kept, Rest} ->
            {Hunk, Later} = up_to_gap(Rest),
            [lists:nthtail(max(0, length(Kept) - ?CONTEXT), Kept) ++ Hunk | hunks(Later)]
    end.

up_to_gap(Lines) ->
    {Changed, After} = lists:splitwith(fun(Line) -> not is_kept(Line) end, Lines),
    case lists:splitwith(fun is_kept/1, After) of
        {Kept, [_ | _] = Rest} when length(Kept) =< 2 * ?CONTEXT ->
            {More, Later} = up_to_gap(Rest),
            {Changed ++ Kept ++ More, Later};
        {Kept, Rest} ->
            {Context, Beyond} = lists:split(min(?CONTEXT, length(Kept)), Kept),
            {Changed ++ Context, Beyond ++ Rest}
    end.

is_kept(Line) -> element(1, Line) =:= $\s.

hunk([{_, _, Old, New} | _] = Lines) ->
    [
        "@@ -",
        range(Old, $+, Lines),
        " +",
        range(New, $-, Lines),
        " @@\n" | [[Mark | ended(Line)] || {Mark, Line, _, _} <- Lines]
    ].

range(First, Skipped, Lines) ->
    Count = length([Mark || {Mark, _, _, _} <- Lines, Mark =/= Skipped]),
    io_lib:format("~b,~b", [First - 1 + min(Count, 1), Count]).

ended(Line) -> [Line | ["\n\\ No newline at end of file\n" || binary:last(Line) =/= $\n]].
