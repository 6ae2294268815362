%% @doc The primitives of String. The receiver is always valid UTF-8.
-module(beamtalk_string_primitives).

-compile({no_auto_import, [size/1]}).

-export(['class fromCodePoint:'/2, 'class fromCodePoints:'/2, 'class fromIolist:'/2]).
-export([size/1, 'at:'/2, first/1, last/1, 'take:'/2, 'drop:'/2, 'repeat:'/2, asList/1, 'do:'/2]).
-export([uppercase/1, lowercase/1, trim/1, trimLeft/1, trimRight/1, isDigit/1, isAlpha/1]).
-export(['includes:'/2, 'includesSubstring:'/2, 'startsWith:'/2, 'endsWith:'/2, 'indexOf:'/2]).
-export(['split:'/2, lines/1, words/1, 'replaceAll:with:'/3, 'replaceFirst:with:'/3]).
-export([asInteger/1, asFloat/1, asAtom/1, asCharlist/1, printString/1, urlEncoded/1, urlDecoded/1]).
-export(['matchesRegex:'/2, 'matchesRegex:options:'/3, 'firstMatch:'/2, 'allMatches:'/2]).
-export(['replaceRegex:with:'/3, 'replaceAllRegex:with:'/3, 'splitRegex:'/2]).

-define(IS_BLANK(C), (C =:= $\s orelse (C >= $\t andalso C =< $\r))).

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
        <<_/binary>> = unicode:characters_to_binary(iolist_to_binary(List))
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
'repeat:'(Text, Count) -> binary:copy(Text, Count).

%%% Graphemes

-spec size(binary()) -> non_neg_integer().
size(Text) -> beamtalk_graphemes:count(Text).

-spec 'at:'(binary(), term()) -> binary().
'at:'(Text, Index) when is_integer(Index), Index >= 1 ->
    {_, Rest} = beamtalk_graphemes:split(Text, Index - 1),
    case beamtalk_graphemes:next(Rest) of
        {Grapheme, _} -> Grapheme;
        done -> beamtalk_refusal:element('String', Index, size(Text))
    end;
'at:'(Text, Index) ->
    beamtalk_refusal:element('String', Index, size(Text)).

-spec first(binary()) -> binary().
first(<<>>) -> beamtalk_refusal:empty('String', first);
first(Text) -> 'at:'(Text, 1).

-spec last(binary()) -> binary().
last(<<>>) -> beamtalk_refusal:empty('String', last);
last(Text) -> 'drop:'(Text, size(Text) - 1).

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

-spec uppercase(binary()) -> unicode:chardata().
uppercase(Text) -> string:uppercase(Text).

-spec lowercase(binary()) -> unicode:chardata().
lowercase(Text) -> string:lowercase(Text).

-spec trim(binary()) -> binary().
trim(Text) -> trimRight(trimLeft(Text)).

%% Between two ASCII characters OTP's tables of graphemes are not needed, and they cost twenty times as much.
-spec trimLeft(binary()) -> binary().
trimLeft(<<C, Rest/binary>>) when ?IS_BLANK(C), binary_part(Rest, 0, 1) < <<128>> -> trimLeft(Rest);
trimLeft(<<C, _/binary>> = Text) when C < 128, not ?IS_BLANK(C) -> Text;
trimLeft(Text) -> trimmed(Text, leading).

-spec trimRight(binary()) -> binary().
trimRight(Text) ->
    Size = byte_size(Text),
    case Text of
        <<_:(Size - 2)/binary, Before, C>> when ?IS_BLANK(C), Before < 128 -> trimRight(binary_part(Text, 0, Size - 1));
        <<_:(Size - 1)/binary, C>> when C < 128, not ?IS_BLANK(C) -> Text;
        _ -> trimmed(Text, trailing)
    end.

trimmed(Text, Ends) -> <<_/binary>> = unicode:characters_to_binary(string:trim(Text, Ends)).

-spec isDigit(binary()) -> boolean().
isDigit(<<C, Rest/binary>>) when C >= $0, C =< $9 -> Rest =:= <<>> orelse isDigit(Rest);
isDigit(_) -> false.

-spec isAlpha(binary()) -> boolean().
isAlpha(<<C, Rest/binary>>) when C >= $a, C =< $z; C >= $A, C =< $Z -> Rest =:= <<>> orelse isAlpha(Rest);
isAlpha(_) -> false.

%%% Searching

-spec 'includes:'(binary(), term()) -> boolean().
'includes:'(Text, Item) ->
    is_binary(Item) andalso beamtalk_graphemes:index_of(Text, Item) =/= nil andalso size(Item) =:= 1.

-spec 'includesSubstring:'(binary(), term()) -> boolean().
'includesSubstring:'(_Text, <<>>) -> true;
'includesSubstring:'(Text, Part) -> binary:match(Text, string(Part, 'includesSubstring:')) =/= nomatch.

-spec 'startsWith:'(binary(), term()) -> boolean().
'startsWith:'(Text, Prefix) ->
    binary:longest_common_prefix([Text, string(Prefix, 'startsWith:')]) =:= byte_size(Prefix).

-spec 'endsWith:'(binary(), term()) -> boolean().
'endsWith:'(Text, Suffix) ->
    binary:longest_common_suffix([Text, string(Suffix, 'endsWith:')]) =:= byte_size(Suffix).

-spec 'indexOf:'(binary(), term()) -> pos_integer() | nil.
'indexOf:'(Text, Part) -> beamtalk_graphemes:index_of(Text, string(Part, 'indexOf:')).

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
words(Text) -> binary:split(trim(Text), [<<" ">>, <<"\t">>, <<"\n">>, <<"\r">>], [global, trim_all]).

-spec 'replaceAll:with:'(binary(), binary(), term()) -> binary().
'replaceAll:with:'(Text, Old, New) -> binary:replace(Text, Old, string(New, 'replaceAll:with:'), [global]).

-spec 'replaceFirst:with:'(binary(), binary(), term()) -> binary().
'replaceFirst:with:'(Text, Old, New) -> binary:replace(Text, Old, string(New, 'replaceFirst:with:')).

%%% Conversion

-spec asInteger(binary()) -> integer().
asInteger(Text) -> binary_to_integer(Text).

%% The VM also takes a comma for the point, and stops reading at a NUL.
-spec asFloat(binary()) -> float().
asFloat(Text) ->
    case binary:match(Text, [<<",">>, <<0>>]) of
        nomatch -> binary_to_float(Text);
        _ -> error(badarg)
    end.

-spec asAtom(binary()) -> atom().
asAtom(Text) -> binary_to_atom(Text).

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
