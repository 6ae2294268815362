%% @doc Reads the text of a `.btscript' file into its steps.
-module(beamtalk_script).

-export([parse/1]).
-export_type([step/0]).

-type line() :: pos_integer().
-type step() ::
    {load, line(), Path :: binary()}
    | {load_error, line(), Path :: binary(), Expected :: binary()}
    | {assertion, line(), Input :: binary(), Expected :: binary()}
    | {fault, line(), Text :: binary(), Problem :: binary()}.

%% @doc The steps in the order to run them: the loads, the loads that must fail, then the rest as written.
-spec parse(binary()) -> [step()].
parse(Text) ->
    Lines = lists:enumerate(lines(Text)),
    case [Number || {Number, Line} <- Lines, unicode:characters_to_binary(Line) =/= Line] of
        [] -> in_running_order(steps([{Number, trim(Line)} || {Number, Line} <- Lines]));
        [Number | _] -> [{fault, Number, <<>>, <<"the file is not valid UTF-8">>}]
    end.

lines(<<16#FEFF/utf8, Text/binary>>) -> lines(Text);
lines(Text) -> binary:split(Text, [<<"\r\n">>, <<"\n">>, <<"\r">>], [global]).

trim(Text) -> string:trim(Text).

in_running_order(Steps) ->
    Rank = fun(Step) -> maps:get(element(1, Step), #{load => 1, load_error => 2}, 3) end,
    [Step || {_, Step} <- lists:keysort(1, [{Rank(Step), Step} || Step <- Steps])].

steps([]) ->
    [];
steps([{_, <<>>} | Lines]) ->
    steps(Lines);
steps([{Number, <<"//", Comment/binary>>} | Lines]) ->
    directive(Number, trim(Comment)) ++ steps(Lines);
steps([{Number, First} | Lines]) ->
    {Input, Rest} = input(First, Lines),
    case expectation(Rest) of
        {ok, Expected} -> [{assertion, Number, Input, Expected} | steps(tl(Rest))];
        none -> [{fault, Number, Input, <<"no `// =>` line follows this input, so it was not run">>} | steps(Rest)]
    end.

directive(Number, <<"@load-error", Rest/binary>> = Text) ->
    case string:split(Rest, "=>") of
        [Path, Expected] -> [{load_error, Number, trim(Path), trim(Expected)}];
        [_] -> [{fault, Number, Text, <<"the form is `// @load-error path => text`">>}]
    end;
directive(Number, <<"@load", Space, Path/binary>>) when Space =:= $\s; Space =:= $\t ->
    [{load, Number, trim(Path)}];
directive(_Number, _Comment) ->
    [].

input(Text, [{_, <<"//", _/binary>>} | _] = Lines) ->
    {Text, Lines};
input(Text, [{_, <<_, _/binary>> = Next} | Rest] = Lines) ->
    case binary:first(Text) =/= $: andalso beamtalk_compiler:is_incomplete(Text) of
        false -> {Text, Lines};
        _ -> input(beamtalk_repl_input:extend(Text, Next), Rest)
    end;
input(Text, Lines) ->
    {Text, Lines}.

expectation([{_, <<"// =>", Expected/binary>>} | _]) -> {ok, trim(Expected)};
expectation(_) -> none.
