%% @doc Works out what may come next in an unfinished expression, from its literals, the variables' current values and
%% declared return types. The text rarely parses, so this reads it token by token and never fails.
-module(beamtalk_receiver).

-export([at_end/2]).
-export_type([type/0]).

-type type() :: {instance | class, Class :: atom()} | {erlang, Module :: binary()} | unknown.

%% One expression in progress. `operand' is `none' where one must start, `binary' waits for its right side, `keyword'
%% for its arguments, and `cascade' is the receiver of the last message.
-record(expression, {
    operand = none :: type() | none,
    binary = none :: {type(), Operator :: binary()} | none,
    keyword = none :: {type(), Keywords :: binary()} | none,
    cascade = unknown :: type()
}).

-define(TOKEN,
    "//.*|\"(?:\\\\.|[^\"\\\\]|\"\")*+\"?|\\$\\\\?.|#[(\\[{]|#'[^']*'|#[\\w:]*|-?\\d+(?:\\.\\d+)?\\w*|"
    "[A-Za-z_][\\w@]*(?::(?![=:]))?|:=|::|[-+*/<>=~%&?\\\\]+|\\S"
).

%% @doc `{keywords, Type, Typed}' stands for the rest of a keyword message that is under way.
-spec at_end(Code :: binary(), Variables :: #{atom() => term()}) ->
    operand | type | {receivers, [type() | {keywords, type(), binary()}]}.
at_end(Code, Variables) ->
    Tokens = tokens(Code),
    case lists:reverse(Tokens) of
        [Last | _] when Last =:= <<"::">>; Last =:= <<"->">> ->
            type;
        [<<First, _/binary>> = Last | _] when First =:= $"; First =:= $/; First =:= $# ->
            case is_unfinished(Last) of
                true -> {receivers, []};
                false -> next(read(Tokens, Variables))
            end;
        _ ->
            next(read(Tokens, Variables))
    end.

tokens(Code) ->
    case re:run(Code, ?TOKEN, [global, unicode, {capture, first, binary}]) of
        {match, Tokens} -> lists:append(Tokens);
        nomatch -> []
    end.

%% The cursor is inside a comment, a string or a Symbol.
is_unfinished(<<"//", _/binary>>) -> true;
is_unfinished(<<"\"", _/binary>> = String) -> beamtalk_compiler:is_incomplete(String) =:= open;
is_unfinished(Token) -> Token =:= <<"#">>.

read(Tokens, Variables) ->
    {Expression, _Outer} = lists:foldl(fun(Token, Acc) -> step(Token, Acc, Variables) end, {#expression{}, []}, Tokens),
    Expression.

next(#expression{operand = none}) ->
    operand;
next(#expression{operand = Operand, keyword = none} = Expression) ->
    {receivers, [Operand, value(Expression)]};
next(#expression{operand = Operand, keyword = {Receiver, Keywords}} = Expression) ->
    {receivers, [Operand, value(Expression), {keywords, Receiver, Keywords}]}.

step(Open, {Expression, Outer}, _) when
    Open =:= <<"(">>; Open =:= <<"[">>; Open =:= <<"{">>; Open =:= <<"#(">>; Open =:= <<"#[">>; Open =:= <<"#{">>
->
    {#expression{}, [{Open, Expression} | Outer]};
step(Close, {Inner, [{Open, Expression} | Outer]}, _) when Close =:= <<")">>; Close =:= <<"]">>; Close =:= <<"}">> ->
    {Expression#expression{operand = bracketed(Open, Inner)}, Outer};
step(Token, {Expression, Outer}, Variables) ->
    {advance(kind(Token), Token, Expression, Variables), Outer}.

bracketed(<<"(">>, Inner) -> value(Inner);
bracketed(<<"[">>, _) -> {instance, 'Block'};
bracketed(<<"#(">>, _) -> {instance, 'List'};
bracketed(<<"#[">>, _) -> {instance, 'Array'};
bracketed(<<"#{">>, _) -> {instance, 'Dictionary'};
bracketed(<<"{">>, _) -> unknown.

kind(Token) ->
    Kinds = [
        {"^\"", {literal, 'String'}},
        {"^#", {literal, 'Symbol'}},
        {"^\\$", {literal, 'Character'}},
        {"^-?\\d+(\\.|[eE])", {literal, 'Float'}},
        {"^-?\\d", {literal, 'Integer'}},
        {"^\\w.*:$", keyword},
        {"^\\w", word},
        {"^;", cascade},
        {"^(?!=>)[-+*/<>=~%&?\\\\]", operator},
        {"", separator}
    ],
    hd([Kind || {Pattern, Kind} <- Kinds, re:run(Token, Pattern) =/= nomatch]).

advance({literal, Class}, _Token, Expression, _) ->
    Expression#expression{operand = {instance, Class}};
advance(word, Name, #expression{operand = none} = Expression, Variables) ->
    Expression#expression{operand = named(Name, Variables)};
advance(word, Selector, #expression{operand = Receiver, binary = none, keyword = none} = Expression, _) ->
    Expression#expression{operand = answer(Receiver, Selector), cascade = Receiver};
advance(word, Selector, #expression{operand = Receiver} = Expression, _) ->
    Expression#expression{operand = answer(Receiver, Selector)};
advance(operator, Operator, Expression, _) ->
    Expression#expression{operand = none, binary = {binary_value(Expression), Operator}};
advance(keyword, Keyword, #expression{keyword = none} = Expression, _) ->
    Receiver = binary_value(Expression),
    #expression{keyword = {Receiver, Keyword}, cascade = Receiver};
advance(keyword, Keyword, #expression{keyword = {Receiver, Keywords}}, _) ->
    #expression{keyword = {Receiver, <<Keywords/binary, Keyword/binary>>}, cascade = Receiver};
advance(cascade, _Token, #expression{cascade = Receiver}, _) ->
    #expression{operand = Receiver, cascade = Receiver};
advance(separator, _Token, _Expression, _) ->
    #expression{}.

value(#expression{keyword = {Receiver, Selector}}) -> answer(Receiver, Selector);
value(Expression) -> binary_value(Expression).

binary_value(#expression{binary = {Receiver, Operator}}) -> answer(Receiver, Operator);
binary_value(#expression{operand = none}) -> unknown;
binary_value(#expression{operand = Operand}) -> Operand.

named(Text, Variables) ->
    Known = maps:merge(Variables, #{nil => nil, true => true, false => false}),
    case {beamtalk_vocabulary:existing(Text), beamtalk_vocabulary:class(Text)} of
        {{ok, Name}, _} when is_map_key(Name, Known) -> type_of(map_get(Name, Known));
        {_, {ok, Class}} -> {class, Class};
        _ -> unknown
    end.

type_of(Value) ->
    case beamtalk_class:is_class(Value) andalso beamtalk_class:side(Value) of
        instance -> {class, beamtalk_class:name(Value)};
        _ -> {instance, beamtalk_object:class_name(Value)}
    end.

answer({class, 'Erlang'}, Module) ->
    {erlang, Module};
answer({instance, Class}, <<"class">>) ->
    {class, Class};
answer({class, _}, <<"class">>) ->
    {instance, 'Metaclass'};
answer({Side, Class}, Text) when Side =/= erlang ->
    Types = [
        declared(Type, Class)
     || {ok, Selector} <- [beamtalk_vocabulary:existing(Text)],
        #{return_type := <<_/binary>> = Type} <- [beamtalk_method:find(Class, Side, Selector)]
    ],
    hd(Types ++ [unknown]);
answer(_Unknown, _Selector) ->
    unknown.

%% A union tells no one class, and type arguments do not change the selectors.
declared(Type, Receiver) ->
    case re:replace(Type, "\\(.*\\)$", "", [{return, binary}]) of
        <<"Self">> -> {instance, Receiver};
        <<"Self class">> -> {class, Receiver};
        <<"Nil">> -> {instance, 'UndefinedObject'};
        Name -> hd([{instance, Class} || {ok, Class} <- [beamtalk_vocabulary:class(Name)]] ++ [unknown])
    end.
