%% @doc Writes and reads the fields of a date and time by a pattern such as `yyyy-MM-dd HH:mm'.
-module(beamtalk_date_pattern).

-export([write/2, read/2]).
-export_type([fields/0]).

-define(LETTERS, "yMdHms").

%% Year, month, day, hour, minute and second.
-type fields() :: [non_neg_integer()].

-spec write(fields(), binary()) -> binary().
write(Fields, Pattern) ->
    Values = by_letter(Fields),
    iolist_to_binary([written(Token, Values) || Token <- tokens(binary_to_list(Pattern))]).

written({$y, 2}, #{$y := Year}) -> padded(Year rem 100, 2);
written({Letter, Width}, Values) -> padded(maps:get(Letter, Values), Width);
written(Literal, _Values) -> Literal.

padded(Number, Width) -> string:pad(integer_to_list(Number), Width, leading, $0).

%% @doc The whole text must fit. The fields may be out of range.
-spec read(binary(), binary()) -> {ok, fields()} | error.
read(Text, Pattern) -> read(binary_to_list(Text), tokens(binary_to_list(Pattern)), by_letter([0, 1, 1, 0, 0, 0])).

read([], [], Values) ->
    {ok, [maps:get(Letter, Values) || Letter <- ?LETTERS]};
read(Text, [{Letter, _} = Field | Tokens], Values) ->
    {Fewest, Most, Base} = digits(Field),
    case lists:takewhile(fun(Byte) -> Byte >= $0 andalso Byte =< $9 end, lists:sublist(Text, Most)) of
        Digits when length(Digits) >= Fewest ->
            read(lists:nthtail(length(Digits), Text), Tokens, Values#{Letter := Base + list_to_integer(Digits)});
        _ ->
            error
    end;
read([Literal | Text], [Literal | Tokens], Values) ->
    read(Text, Tokens, Values);
read(_Text, _Tokens, _Values) ->
    error.

%% The fewest and the most digits that a field takes, and what is added to their value.
digits({$y, 1}) -> {1, 9, 0};
digits({$y, 2}) -> {2, 2, 2000};
digits({_, 1}) -> {1, 2, 0};
digits({_, Width}) -> {Width, Width, 0}.

%% A run of a field's letter becomes `{Letter, Width}'; any other byte stands for itself.
tokens([]) ->
    [];
tokens([Byte | Rest] = Pattern) ->
    case lists:member(Byte, ?LETTERS) of
        true ->
            {Run, After} = lists:splitwith(fun(Next) -> Next =:= Byte end, Pattern),
            [{Byte, length(Run)} | tokens(After)];
        false ->
            [Byte | tokens(Rest)]
    end.

by_letter(Fields) -> maps:from_list(lists:zip(?LETTERS, Fields)).
