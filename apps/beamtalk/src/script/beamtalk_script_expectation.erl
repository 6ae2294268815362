%% @doc Decides whether the reply to an input meets the text after its `// =>'.
-module(beamtalk_script_expectation).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([check/2, matches/2]).

%% @doc If it does not, says what happened instead. A value in the reply is a list of its texts.
-spec check(binary(), beamtalk_repl_engine:reply()) -> ok | {got, binary()}.
check(Expected, Reply) ->
    case meets(Expected, Reply) of
        true -> ok;
        false -> {got, iolist_to_binary(got(Expected, Reply))}
    end.

meets(<<"ERROR:", Part/binary>>, #{result := Result}) ->
    case Result of
        {error, Exception} -> is_error(string:trim(Part), beamtalk_exception:error_of(Exception));
        _ -> false
    end;
meets(<<"WARNING:", Part/binary>>, #{result := {ok, _}, warnings := Warnings}) ->
    warns(string:trim(Part), Warnings);
meets(<<"NO-WARNING:", Part/binary>>, #{result := {ok, _}, warnings := Warnings}) ->
    not warns(string:trim(Part), Warnings);
meets(<<"INCLUDES:", Item/binary>>, #{result := {ok, [Text | _]}}) ->
    lists:member(string:trim(Item), [string:trim(Each) || Each <- binary:split(Text, <<",">>, [global])]);
meets(Expected, #{result := {ok, Texts}}) ->
    Patterns = [Expected, unescaped(Expected)],
    lists:any(fun({Pattern, Text}) -> matches(Pattern, Text) end, [{P, T} || P <- Patterns, T <- Texts]);
meets(_Expected, _Failed) ->
    false.

is_error(Part, #beamtalk_error{kind = Kind, hint = Hint, details = Details} = Error) ->
    Names = [atom_to_binary(Name) || Name <- [Kind | maps:values(maps:with([reason], Details))], is_atom(Name)],
    Diagnosed = lists:flatmap(fun wording/1, beamtalk_workspace_error:diagnostics(Error)),
    Texts = [beamtalk_error:format(Error), Hint | Diagnosed],
    lists:member(Part, Names) orelse any_contains(Texts, Part).

warns(Part, Warnings) -> any_contains(lists:flatmap(fun wording/1, Warnings), Part).

wording(Diagnostic) -> maps:values(maps:with([message, help], Diagnostic)).

any_contains(Texts, Part) ->
    Contains = fun(Text) -> Part =:= <<>> orelse binary:match(Text, Part) =/= nomatch end,
    lists:any(Contains, lists:filter(fun is_binary/1, Texts)).

unescaped(<<"\\n", Rest/binary>>) -> <<"\n", (unescaped(Rest))/binary>>;
unescaped(<<"\\t", Rest/binary>>) -> <<"\t", (unescaped(Rest))/binary>>;
unescaped(<<"\\", Byte, Rest/binary>>) when Byte =:= $\\; Byte =:= $" -> <<Byte, (unescaped(Rest))/binary>>;
unescaped(<<Byte, Rest/binary>>) -> <<Byte, (unescaped(Rest))/binary>>;
unescaped(<<>>) -> <<>>.

%% @doc Whether the whole of `Text' fits `Pattern', where `_' is any text unless it is inside a word.
-spec matches(Pattern :: binary(), Text :: binary()) -> boolean().
matches(Text, Text) ->
    true;
matches(<<>>, _Text) ->
    false;
matches(Pattern, Text) ->
    [First | Pieces] = re:split(Pattern, "(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"),
    case Text of
        <<First:(byte_size(First))/binary, Rest/binary>> when Pieces =/= [] -> follows(Pieces, Rest);
        _ -> false
    end.

%% Each piece comes after a wildcard, so its first occurrence is always the best choice.
follows([Last], Text) ->
    binary:longest_common_suffix([Last, Text]) =:= byte_size(Last);
follows([<<>> | Pieces], Text) ->
    follows(Pieces, Text);
follows([Piece | Pieces], Text) ->
    case binary:split(Text, Piece) of
        [_, Rest] -> follows(Pieces, Rest);
        [_] -> false
    end.

got(<<"WARNING:", _/binary>>, #{result := {ok, _}, warnings := []}) ->
    "no warning";
got(Expected, #{result := {ok, [Text | _]}, warnings := Warnings}) ->
    case re:run(Expected, "^(NO-)?WARNING:") of
        {match, _} -> lists:join("\n", [["WARNING: ", Message] || #{message := Message} <- Warnings]);
        nomatch -> Text
    end;
got(_Expected, #{result := {error, Exception}}) ->
    #beamtalk_error{kind = Kind} = beamtalk_exception:error_of(Exception),
    ["ERROR: ", atom_to_binary(Kind), "\n", beamtalk_error_report:format(Exception)];
got(_Expected, #{result := timeout}) ->
    "no answer within the time limit";
got(_Expected, #{result := interrupted}) ->
    "an interrupt".
