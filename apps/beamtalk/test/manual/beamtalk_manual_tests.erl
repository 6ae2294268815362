%% @doc Runs the examples of the README and the manual. `docs/contributing.md' says what each kind of block means.
-module(beamtalk_manual_tests).

-include_lib("eunit/include/eunit.hrl").

-export([run_steps/2]).

-define(PAGE_TIME_LIMIT_S, 600).

pages_test_() ->
    Pages = [{Page, blocks(Page)} || Page <- ["README.md" | filelib:wildcard("docs/**/*.md")]],
    [
        {Page, {timeout, ?PAGE_TIME_LIMIT_S, fun() -> Run(Page, Steps) end}}
     || {Page, Blocks} <- Pages,
        {Read, Run} <- [{fun prompt_steps/1, fun at_prompt/2}, {fun beamtalk_manual_console:steps/1, fun in_shell/2}],
        [_ | _] = Steps <- [lists:flatmap(Read, Blocks)]
    ].

links_lead_to_files_test() ->
    Broken = [
        {Page, Target}
     || Page <- ["README.md" | filelib:wildcard("docs/**/*.md")],
        {match, Links} <- [re:run(read(Page), "\\]\\(([\\w./-]+)(?:#[\\w-]*)?\\)", [global, {capture, [1], list}])],
        [Target] <- Links,
        not filelib:is_file(filename:join(filename:dirname(Page), Target))
    ],
    ?assertEqual([], Broken).

%% Each fenced block, as the words after its opening fence, the number of its first line, and its lines.
blocks(Page) -> fenced(lists:enumerate(binary:split(read(Page), <<"\n">>, [global]))).

fenced([{Number, <<"```", Label/binary>>} | Rest]) ->
    {Inside, [_Fence | After]} = lists:splitwith(fun({_, Line}) -> Line =/= <<"```">> end, Rest),
    [{string:lexemes(Label, " "), Number + 1, [Line || {_, Line} <- Inside]} | fenced(After)];
fenced([_Prose | Rest]) ->
    fenced(Rest);
fenced([]) ->
    [].

prompt_steps({[<<"beamtalk-script">>], First, Lines}) ->
    beamtalk_script:parse(iolist_to_binary([lists:duplicate(First - 1, $\n) | lists:join($\n, Lines)]));
prompt_steps({[<<"beamtalk">>], First, Lines}) ->
    [{assertion, First, iolist_to_binary(lists:join($\n, Lines)), <<"_">>}];
prompt_steps(_Other) ->
    [].

%% In a VM of its own, because pages use the same class names for different things.
at_prompt(Page, Steps) ->
    Libraries = [filename:absname(Folder) || Folder <- code:get_path(), string:find(Folder, "beamtalk") =/= nomatch],
    Path = [filename:dirname(code:which(?MODULE)) | Libraries],
    {ok, Peer, _Node} = peer:start_link(#{connection => standard_io, args => ["+fnu", "-pa" | Path]}),
    try
        assert_none(peer:call(Peer, ?MODULE, run_steps, [Page, Steps], infinity))
    after
        peer:stop(Peer)
    end.

run_steps(Page, Steps) ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Scratch = beamtalk_script_run:open_scratch_workspace(),
    try beamtalk_script_run:parsed(Steps, Page, #{warnings => hide}) of
        #{failures := []} -> [];
        Result -> beamtalk_script_runner:format_failures(Result)
    after
        beamtalk_script_run:close_scratch_workspace(Scratch)
    end.

in_shell(Page, Steps) -> assert_none(beamtalk_manual_console:run(Page, Steps)).

%% EUnit shortens the reason of a failure, so the report goes to the terminal.
assert_none([]) ->
    ok;
assert_none(Report) ->
    io:put_chars(user, Report),
    error(examples_failed).

read(Page) -> beamtalk_build_files:read(Page).
