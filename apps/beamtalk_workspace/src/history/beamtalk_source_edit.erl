%% @doc Writes methods into the text of a class's file. Every byte outside those methods stays as it is.
-module(beamtalk_source_edit).

-export([rewrite/3]).

%% Replaces the bytes from `Start' up to `End' by lines, which get the file's line ends.
-type splice() :: {Start :: non_neg_integer(), End :: non_neg_integer(), [iodata()]}.

-define(BOM, 16#EF, 16#BB, 16#BF).

%% @doc A method whose source is `nil' is cut out, and one that the file lacks goes after the class's last member.
-spec rewrite(beamtalk_saved:file(), Class :: map(), [{beamtalk_method_id:id(), binary() | nil}]) -> binary().
rewrite(#{text := Text, methods := Methods}, Class, Changes) ->
    Changed = [change(Text, Class, Method, Source) || {Key, Source} <- Changes, #{Key := Method} <- [Methods]],
    Added = [Source || {Key, Source} <- Changes, Source =/= nil, not is_map_key(Key, Methods)],
    Splices = lists:sort(Changed ++ [append(Text, Class, Added) || Added =/= []]),
    iolist_to_binary(splice(Text, 0, Splices, line_end(Text))).

-spec change(binary(), map(), map(), binary() | nil) -> splice().
change(Text, _Class, #{span := {Start, End}}, nil) ->
    cut(Text, Start, End);
change(Text, #{name := Name} = Class, #{span := {Start, End}} = Method, Source) ->
    case {is_member(Method, Class), margin(Text, Start)} of
        {false, _} ->
            {Start, End, beamtalk_method_text:indent(standalone(Name, Source), <<>>)};
        {true, {ok, Indent}} ->
            {Start, End, beamtalk_method_text:indent(Source, Indent)};
        {true, none} ->
            Indent = member_indent(Text, Class),
            {Start - byte_size(blanks_before(Text, Start)), End, [<<>> | on_own_lines(Source, Indent)]}
    end.

%% A method that has its lines to itself goes with them, apart from the line break of the line above.
cut(Text, Start, End) ->
    {After, _Comments} = beamtalk_syntax:member_end(Text, End),
    LineStart = Start - byte_size(blanks_before(Text, Start)),
    case {margin(Text, Start), After =:= end_of_line(Text, After), Text} of
        {{ok, _}, true, <<_:(LineStart - 2)/binary, "\r\n", _/binary>>} -> {LineStart - 2, After, []};
        {{ok, _}, true, <<_:(LineStart - 1)/binary, "\n", _/binary>>} -> {LineStart - 1, After, []};
        {_, true, _} -> {LineStart, After, []};
        {_, false, _} -> {Start, After, []}
    end.

%% Comments that end the last member's line, or are indented under it, belong to that member.
append(Text, #{span := {_, End}} = Class, Sources) ->
    {_Terminator, After} = beamtalk_syntax:member_end(Text, End),
    Indent = member_indent(Text, Class),
    {After, After, [<<>> | lists:append([[<<>> | on_own_lines(Source, Indent)] || Source <- Sources])]}.

on_own_lines(Source, Indent) ->
    [First | Rest] = beamtalk_method_text:indent(Source, Indent),
    [[Indent, First] | Rest].

standalone(Name, Source) ->
    Written = beamtalk_class_name:text(Name),
    {Doc, Method} = beamtalk_method_text:split_doc(Source),
    {ok, #{extensions := [#{side := Side}]}} = beamtalk_compiler:outline(Source, #{input => {method, Name, instance}}),
    case {Side, Method} of
        {class, <<"class ", Rest/binary>>} -> <<Doc/binary, Written/binary, " class >> ", Rest/binary>>;
        _ -> <<Doc/binary, Written/binary, " >> ", Method/binary>>
    end.

is_member(#{span := {Start, _}}, #{span := {ClassStart, ClassEnd}}) -> ClassStart =< Start andalso Start < ClassEnd.

%% A member that is indented further than the method above it would be part of that method, so the last one decides.
member_indent(Text, #{methods := Methods, span := {_, End}} = Class) ->
    case lists:sort([Start || #{span := {Start, _}} = Method <- Methods, is_member(Method, Class)]) of
        [] ->
            {match, [Indent]} = re:run(line_before(Text, End), <<"^[ \t]*">>, [{capture, first, binary}]),
            hd([Margin || Margin <- [Indent, <<"  ">>], Margin =/= <<>>]);
        Starts ->
            case margin(Text, lists:last(Starts)) of
                {ok, Indent} -> Indent;
                none -> <<"  ">>
            end
    end.

%% The indentation of a token that is the first on its line.
margin(Text, Offset) ->
    Blanks = blanks_before(Text, Offset),
    case line_before(Text, Offset) of
        Blanks -> {ok, Blanks};
        <<?BOM, Blanks/binary>> -> {ok, Blanks};
        _ -> none
    end.

blanks_before(Text, Offset) -> run_before(Text, Offset, Offset, fun(Byte) -> Byte =:= $\s orelse Byte =:= $\t end).

line_before(Text, Offset) -> run_before(Text, Offset, Offset, fun(Byte) -> Byte =/= $\n end).

run_before(Text, Start, End, Test) ->
    case Start > 0 andalso Test(binary:at(Text, Start - 1)) of
        true -> run_before(Text, Start - 1, End, Test);
        false -> binary:part(Text, Start, End - Start)
    end.

end_of_line(Text, Offset) ->
    case binary:match(Text, [<<"\r\n">>, <<"\n">>], [{scope, {Offset, byte_size(Text) - Offset}}]) of
        {End, _} -> End;
        nomatch -> byte_size(Text)
    end.

line_end(Text) ->
    First = end_of_line(Text, 0),
    case Text of
        <<_:First/binary, "\r\n", _/binary>> -> <<"\r\n">>;
        _ -> <<"\n">>
    end.

%% Two cuts on one line may both claim the blanks between them.
splice(Text, At, [{Start, End, Lines} | Rest], LineEnd) ->
    [binary:part(Text, At, max(Start - At, 0)), lists:join(LineEnd, Lines) | splice(Text, End, Rest, LineEnd)];
splice(Text, At, [], _LineEnd) ->
    [binary:part(Text, At, byte_size(Text) - At)].
