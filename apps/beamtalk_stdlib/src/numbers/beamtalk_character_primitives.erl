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
uppercase(C) -> only(string:uppercase([C]), C).

-spec lowercase(char()) -> char().
lowercase(C) -> only(string:lowercase([C]), C).

%% A character whose other case is several has none of its own.
only([Other], _C) -> Other;
only(_Several, C) -> C.
