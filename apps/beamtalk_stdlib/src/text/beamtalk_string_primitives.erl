%% @doc The primitives of String. The receiver is always valid UTF-8.
-module(beamtalk_string_primitives).

-compile({no_auto_import, [size/1]}).

-export(['class fromCodePoint:'/2, 'class fromCodePoints:'/2, 'class fromIolist:'/2]).
-export([size/1, 'at:'/2, first/1, last/1, 'take:'/2, 'drop:'/2, 'repeat:'/2, asList/1, 'do:'/2]).
-export(['padLeft:'/2, 'padRight:'/2, 'padLeft:with:'/3, 'padRight:with:'/3]).
-export([uppercase/1, lowercase/1, capitalize/1, trim/1, trimLeft/1, trimRight/1, isDigit/1, isAlpha/1]).
-export(['includes:'/2, 'includesSubstring:'/2, 'startsWith:'/2, 'endsWith:'/2, 'indexOf:'/2]).
-export(['split:'/2, lines/1, words/1, 'replaceAll:with:'/3, 'replaceFirst:with:'/3]).
-export([asInteger/1, asFloat/1, asAtom/1, asCharlist/1, printString/1, urlEncoded/1, urlDecoded/1]).
-export(['matchesRegex:'/2, 'matchesRegex:options:'/3, 'firstMatch:'/2, 'allMatches:'/2]).
-export(['replaceRegex:with:'/3, 'replaceAllRegex:with:'/3, 'splitRegex:'/2]).

%%% Making Strings

-spec 'class fromCodePoint:'(tuple(), term()) -> binary().
'class fromCodePoint:'(_Class, C) -> <<(beamtalk_graphemes:scalar(C, 'String', 'fromCodePoint:'))/utf8>>.

-spec 'class fromCodePoints:'(tuple(), term()) -> binary().
'class fromCodePoints:'(_Class, List) when is_list(List) ->
    <<<<(beamtalk_graphemes:scalar(C, 'String', 'fromCodePoints:'))/utf8>> || C <- List>>;
'class fromCodePoints:'(_Class, Other) ->
    beamtalk_argument:refuse(list, Other, {'String', 'fromCodePoints:'}).

-spec 'class fromIolist:'(tuple(), term()) -> binary().
'class fromIolist:'(_Class, Binary) when is_binary(Binary) ->
    Binary;
'class fromIolist:'(_Class, List) ->
    try
        <<_/binary>> = unicode:characters_to_binary(beamtalk_capacity:joined(List))
    catch
        error:_ -> from_characters(List)
    end.

from_characters(List) ->
    try
        <<_/binary>> = unicode:characters_to_binary(List)
    catch
        error:_ -> beamtalk_argument:refuse("a List of Strings and code points", List, {'String', 'fromIolist:'})
    end.

-spec 'repeat:'(binary(), non_neg_integer()) -> binary().
'repeat:'(Text, Count) -> repeated(Text, Count).

repeated(<<>>, Count) when is_integer(Count), Count >= 0 ->
    <<>>;
repeated(Text, Count) when is_integer(Count) ->
    beamtalk_capacity:check_bytes(byte_size(Text) * Count),
    binary:copy(Text, Count);
repeated(_Text, Count) ->
    beamtalk_argument:refuse(non_negative, Count, {'String', 'repeat:'}).

-spec 'padLeft:'(binary(), term()) -> binary().
'padLeft:'(Text, Width) -> beamtalk_text:append(padding(Text, Width, <<" ">>, 'padLeft:'), Text).

-spec 'padRight:'(binary(), term()) -> binary().
'padRight:'(Text, Width) -> beamtalk_text:append(Text, padding(Text, Width, <<" ">>, 'padRight:')).

-spec 'padLeft:with:'(binary(), term(), term()) -> binary().
'padLeft:with:'(Text, Width, Padding) -> beamtalk_text:append(padding(Text, Width, Padding, 'padLeft:with:'), Text).

-spec 'padRight:with:'(binary(), term(), term()) -> binary().
'padRight:with:'(Text, Width, Padding) -> beamtalk_text:append(Text, padding(Text, Width, Padding, 'padRight:with:')).

padding(Text, Width, C, Selector) when is_integer(C) ->
    padding(Text, Width, <<(beamtalk_graphemes:scalar(C, 'String', Selector))/utf8>>, Selector);
padding(Text, Width, <<Byte>> = Padding, _Selector) when is_integer(Width), Byte < 128 ->
    repeated(Padding, max(0, Width - size(Text)));
padding(Text, Width, Padding, Selector) ->
    Missing = max(0, beamtalk_argument:check(integer, Width, {'String', Selector}) - size(Text)),
    'take:'(repeated(Padding, Missing div max(1, size(string(Padding, Selector))) + 1), Missing).

%%% Graphemes

-spec size(binary()) -> non_neg_integer().
size(Text) -> beamtalk_text:count(Text).

-spec 'at:'(binary(), term()) -> binary().
'at:'(Text, Index) when is_integer(Index), Index >= 1 ->
    case beamtalk_graphemes:part(Text, beamtalk_text:graphemes(Text), Index - 1, Index) of
        <<>> -> beamtalk_refusal:element('String', Index, size(Text));
        Grapheme -> Grapheme
    end;
'at:'(Text, Index) ->
    beamtalk_refusal:element('String', Index, size(Text)).

-spec first(binary()) -> binary().
first(Text) when byte_size(Text) =:= 0 -> beamtalk_refusal:empty('String', first);
first(Text) -> beamtalk_graphemes:first(Text).

-spec last(binary()) -> binary().
last(Text) when byte_size(Text) =:= 0 -> beamtalk_refusal:empty('String', last);
last(Text) -> beamtalk_text:last(Text).

-spec 'take:'(binary(), term()) -> binary().
'take:'(Text, Count) when is_integer(Count) -> element(1, beamtalk_graphemes:split(Text, Count));
'take:'(_Text, Other) -> beamtalk_argument:refuse(integer, Other, {'String', 'take:'}).

-spec 'drop:'(binary(), term()) -> binary().
'drop:'(Text, Count) when is_integer(Count) -> element(2, beamtalk_graphemes:split(Text, Count));
'drop:'(_Text, Other) -> beamtalk_argument:refuse(integer, Other, {'String', 'drop:'}).

-spec asList(binary()) -> [binary()].
asList(Text) -> beamtalk_graphemes:to_list(Text).

-spec asCharlist(binary()) -> string().
asCharlist(Text) -> [C || <<C/utf8>> <= Text].

-spec 'do:'(binary(), fun((binary()) -> term())) -> nil.
'do:'(Text, Block) ->
    case beamtalk_graphemes:next(Text) of
        {Grapheme, Rest} ->
            Block(Grapheme),
            'do:'(Rest, Block);
        done ->
            nil
    end.

%%% Case and white space

-spec uppercase(binary()) -> binary().
uppercase(Text) -> beamtalk_runtime_nif:examine(uppercase, Text).

-spec lowercase(binary()) -> binary().
lowercase(Text) -> beamtalk_runtime_nif:examine(lowercase, Text).

-spec capitalize(binary()) -> binary().
capitalize(<<C, Rest/binary>>) when C >= $a, C =< $z -> iolist_to_binary([C - $a + $A, Rest]);
capitalize(Text) -> <<_/binary>> = unicode:characters_to_binary(string:titlecase(Text)).

-spec trim(binary()) -> binary().
trim(Text) -> trimRight(trimLeft(Text)).

-spec trimLeft(binary()) -> binary().
trimLeft(Text) -> beamtalk_white_space:trim_left(Text).

-spec trimRight(binary()) -> binary().
trimRight(Text) -> beamtalk_white_space:trim_right(Text).

-spec isDigit(binary()) -> boolean().
isDigit(<<C, Rest/binary>>) when C >= $0, C =< $9 -> Rest =:= <<>> orelse isDigit(Rest);
isDigit(_) -> false.

-spec isAlpha(binary()) -> boolean().
isAlpha(<<C, Rest/binary>>) when C >= $a, C =< $z; C >= $A, C =< $Z -> Rest =:= <<>> orelse isAlpha(Rest);
isAlpha(_) -> false.

%%% Searching

-spec 'includes:'(binary(), term()) -> boolean().
'includes:'(Text, C) when is_integer(C) ->
    beamtalk_graphemes:is_scalar(C) andalso 'includes:'(Text, <<C/utf8>>);
'includes:'(Text, Item) when is_binary(Item), Item =/= <<>> ->
    case binary:match(Text, Item) of
        nomatch -> false;
        {Start, _} -> has_grapheme(Item, Text, Start)
    end;
'includes:'(_Text, _Other) ->
    false.

%% Its bytes first occur at `Start', where they may be only a part of a grapheme, or several.
has_grapheme(Item, Text, Start) ->
    Index = index_at(Text, Start),
    'at:'(Text, Index) =:= Item orelse has_grapheme(Item, beamtalk_graphemes:next('drop:'(Text, Index))).

has_grapheme(Item, {Grapheme, Rest}) -> Grapheme =:= Item orelse has_grapheme(Item, beamtalk_graphemes:next(Rest));
has_grapheme(_Item, done) -> false.

-spec 'includesSubstring:'(binary(), term()) -> boolean().
'includesSubstring:'(_Text, <<>>) -> true;
'includesSubstring:'(Text, Part) -> binary:match(Text, string(Part, 'includesSubstring:')) =/= nomatch.

-spec 'startsWith:'(binary(), term()) -> boolean().
'startsWith:'(Text, Prefix) ->
    Size = byte_size(string(Prefix, 'startsWith:')),
    Size =< byte_size(Text) andalso binary_part(Text, 0, Size) =:= Prefix.

-spec 'endsWith:'(binary(), term()) -> boolean().
'endsWith:'(Text, Suffix) ->
    Size = byte_size(string(Suffix, 'endsWith:')),
    Size =< byte_size(Text) andalso binary_part(Text, byte_size(Text), -Size) =:= Suffix.

-spec 'indexOf:'(binary(), term()) -> pos_integer() | nil.
'indexOf:'(_Text, <<>>) ->
    nil;
'indexOf:'(Text, Part) ->
    case binary:match(Text, string(Part, 'indexOf:')) of
        nomatch -> nil;
        {Start, _} -> index_at(Text, Start)
    end.

%% Of the grapheme that holds the byte at this offset.
index_at(Text, Offset) ->
    case Text of
        <<_:Offset/binary, C/utf8, _/binary>> -> size(binary_part(Text, 0, Offset + byte_size(<<C/utf8>>)));
        _InsideACharacter -> index_at(Text, Offset - 1)
    end.

string(Text, _Selector) when is_binary(Text) -> Text;
string(Other, Selector) -> beamtalk_argument:refuse(string, Other, {'String', Selector}).

%%% Splitting and replacing

-spec 'split:'(binary(), binary() | [binary()]) -> [binary()].
'split:'(Text, Separator) -> binary:split(Text, Separator, [global]).

-spec lines(binary()) -> [binary()].
lines(Text) ->
    case lists:reverse(binary:split(Text, [<<"\r\n">>, <<"\n">>], [global])) of
        [<<>> | [_ | _] = Ended] -> lists:reverse(Ended);
        All -> lists:reverse(All)
    end.

-spec words(binary()) -> [binary()].
words(Text) -> beamtalk_white_space:words(Text).

-spec 'replaceAll:with:'(binary(), binary(), term()) -> binary().
'replaceAll:with:'(Text, Old, New) ->
    beamtalk_capacity:joined(lists:join(string(New, 'replaceAll:with:'), binary:split(Text, Old, [global]))).

-spec 'replaceFirst:with:'(binary(), binary(), term()) -> binary().
'replaceFirst:with:'(Text, Old, New) -> binary:replace(Text, Old, string(New, 'replaceFirst:with:')).

%%% Conversion

-spec asInteger(binary()) -> integer().
asInteger(Text) ->
    try
        binary_to_integer(Text)
    catch
        error:badarg -> unreadable(Text, asInteger, " is not an Integer")
    end.

-spec asFloat(binary()) -> float().
asFloat(Text) ->
    case beamtalk_decimal:read_float(Text) of
        {ok, Float} -> Float;
        error -> unreadable(Text, asFloat, " is not a number that a Float can hold")
    end.

-spec unreadable(binary(), atom(), string()) -> no_return().
unreadable(Text, Selector, Problem) ->
    Error = beamtalk_error:new(argument_error, 'String', Selector, <<"Nothing may stand around the number.">>),
    beamtalk_error:raise(beamtalk_error:with_message(Error, [beamtalk_refusal:quoted(Text), Problem])).

-spec asAtom(binary()) -> atom().
asAtom(Text) -> beamtalk_capacity:symbol(Text).

-spec printString(binary()) -> binary().
printString(Text) -> <<(as_written(Text, <<$">>))/binary, $">>.

%% A backslash that starts no escape stays single, so that a pattern prints as it was typed.
as_written(<<$\\, Next, Rest/binary>>, Done) when
    Next =/= $n, Next =/= $t, Next =/= $r, Next =/= $\\, Next =/= ${, Next =/= $}, Next =/= $", Next =/= $\r
->
    as_written(Rest, <<Done/binary, $\\, Next>>);
as_written(<<$\\, Rest/binary>>, Done) -> as_written(Rest, <<Done/binary, "\\\\">>);
as_written(<<${, Rest/binary>>, Done) -> as_written(Rest, <<Done/binary, "\\{">>);
as_written(<<$\r, Rest/binary>>, Done) -> as_written(Rest, <<Done/binary, "\\r">>);
as_written(<<$", Rest/binary>>, Done) -> as_written(Rest, <<Done/binary, $", $">>);
as_written(<<Byte, Rest/binary>>, Done) -> as_written(Rest, <<Done/binary, Byte>>);
as_written(<<>>, Done) -> Done.

-spec urlEncoded(binary()) -> unicode:chardata().
urlEncoded(Text) -> uri_string:quote(Text).

-spec urlDecoded(binary()) -> binary().
urlDecoded(Text) ->
    try
        <<_/binary>> = unicode:characters_to_binary(unescape(Text, <<>>))
    catch
        error:_ ->
            Hint = <<"Each % takes two hex digits, and the bytes that they stand for must be UTF-8.">>,
            beamtalk_error:raise(parse_error, 'String', urlDecoded, Hint)
    end.

unescape(<<$%, Hex:2/binary, Rest/binary>>, Bytes) -> unescape(Rest, <<Bytes/binary, (binary:decode_hex(Hex))/binary>>);
unescape(<<Byte, Rest/binary>>, Bytes) -> unescape(Rest, <<Bytes/binary, Byte>>);
unescape(<<>>, Bytes) -> Bytes.

%%% Regular expressions

-spec 'matchesRegex:'(binary(), term()) -> boolean().
'matchesRegex:'(Text, Pattern) -> beamtalk_regex:matches(Text, Pattern).

-spec 'matchesRegex:options:'(binary(), term(), term()) -> boolean().
'matchesRegex:options:'(Text, Pattern, Options) -> beamtalk_regex:matches(Text, Pattern, Options).

-spec 'firstMatch:'(binary(), term()) -> binary() | nil.
'firstMatch:'(Text, Pattern) -> beamtalk_regex:first_match(Text, Pattern).

-spec 'allMatches:'(binary(), term()) -> [binary()].
'allMatches:'(Text, Pattern) -> beamtalk_regex:all_matches(Text, Pattern).

-spec 'replaceRegex:with:'(binary(), term(), term()) -> binary().
'replaceRegex:with:'(Text, Pattern, New) -> beamtalk_regex:replace_first(Text, Pattern, New).

-spec 'replaceAllRegex:with:'(binary(), term(), term()) -> binary().
'replaceAllRegex:with:'(Text, Pattern, New) -> beamtalk_regex:replace_all(Text, Pattern, New).

-spec 'splitRegex:'(binary(), term()) -> [binary()].
'splitRegex:'(Text, Pattern) -> beamtalk_regex:split(Text, Pattern).
