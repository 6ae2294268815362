%% @doc What the prompt says of types: about an input before it runs, and about what it changed once it is answered.
-module(beamtalk_repl_findings).

-export([of_input/2, of_changes/2, image/0, line/1]).

-import(beamtalk_repl_reports, [count/2]).

%% @doc A definition is checked only after it is installed, so that no patch waits.
-spec of_input(binary(), Session :: pid()) -> [unicode:chardata()].
of_input(<<":", _/binary>>, _Session) ->
    [];
of_input(Input, Session) ->
    Check = fun() -> beamtalk_input:findings(Input) end,
    case beamtalk_syntax:opening(Input) =:= statement andalso beamtalk_session:run(Session, Check) of
        #{result := {ok, Findings}} -> lists:map(fun line/1, Findings);
        _ -> []
    end.

%% @doc Without the findings that the reply has shown already, as those of a package's build.
-spec of_changes(beamtalk_recheck:watch(), Shown :: [beamtalk_diagnostic:t()]) -> [unicode:chardata()].
of_changes(Watch, Shown) ->
    #{findings := All} = Report = beamtalk_recheck:news(Watch),
    Said = maps:from_keys([Message || #{message := Message} <- Shown], true),
    Findings = [Finding || #{message := Message} = Finding <- All, not is_map_key(Message, Said)],
    [heading(Report) || Findings =/= [], map_get(affected, Report) > 0] ++
        lists:map(fun line/1, Findings) ++
        [
            [count(Left, "more sender"), " not checked: `:recheck image` checks everything"]
         || #{left := Left} <- [Report], Left > 0
        ].

heading(#{causes := Causes, dependents := Dependents, affected := Affected}) ->
    Subject = case Causes of [_, _, _, _ | _] -> count(length(Causes), "definition"); _ -> lists:join(", ", Causes) end,
    [Subject, " changed: ", count(Dependents, "sender"), " checked, ", integer_to_binary(Affected), " affected"].

-spec image() -> binary().
image() ->
    #{findings := Findings} = Report = beamtalk_recheck:image(),
    #{checked := Checked, stale := Stale} = beamtalk_recheck:summary(Report),
    Totals = [count(Checked, "method"), " checked, ", integer_to_binary(Stale), " with findings"],
    unicode:characters_to_binary(lists:join("\n", lists:map(fun line/1, Findings) ++ [Totals])).

%% @doc With its method, and its place if that is in a file.
-spec line(beamtalk_diagnostic:t() | beamtalk_recheck:finding()) -> unicode:chardata().
line(#{severity := Severity, code := Code, message := Message, help := Help, file := File, line := Line} = Finding) ->
    Place = [[File, ":", integer_to_binary(Line)] || is_binary(File), filename:extension(File) =:= <<".bt">>],
    Where = [[" (", lists:join(", ", Parts), ")"] || [_ | _] = Parts <- [owner(Finding) ++ Place]],
    [
        atom_to_binary(Severity),
        [["[", Code, "]"] || Code =/= nil],
        ": ",
        Message,
        Where,
        [["\n  Hint: ", Help] || Help =/= nil]
    ].

owner(#{class := Class, selector := nil}) ->
    [beamtalk_class_name:text(Class)];
owner(#{class := Class, side := Side, selector := Selector}) ->
    [beamtalk_method_id:describe({Class, Side, Selector})];
owner(#{}) ->
    [].
