%% @doc The primitives of Character, whose receivers are code points.
-module(beamtalk_character_primitives).

-export(['class value:'/2, asString/1, printString/1, uppercase/1, lowercase/1]).

-spec 'class value:'(tuple(), term()) -> char().
'class value:'(_Class, CodePoint) -> beamtalk_graphemes:scalar(CodePoint, 'Character', 'value:').

-spec asString(char()) -> binary().
asString(C) -> <<C/utf8>>.

-spec printString(char()) -> binary().
printString(C) -> <<$$, C/utf8>>.

-spec uppercase(char()) -> char().
uppercase(C) -> hd(string:uppercase([C])).

-spec lowercase(char()) -> char().
lowercase(C) -> hd(string:lowercase([C])).
