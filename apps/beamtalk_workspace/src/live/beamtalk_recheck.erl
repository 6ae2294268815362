%% @doc What the type checker finds in the running system. No change waits for it: it compares two snapshots, in the
%% process of whoever asks.
-module(beamtalk_recheck).
-behaviour(beamtalk_commit).

-export([create_table/0, committed/1, watch/0, news/1, statements/2, image/0, precheck/2, summary/1]).
-export_type([watch/0, report/0, finding/0]).

-opaque watch() :: {Typed :: non_neg_integer(), beamtalk_live_types:snapshot()}.
%% `class' and `selector' say where it is. The second is nil for a class's header or field.
-type finding() :: #{class := atom(), side := beamtalk_class:side(), selector := atom(), atom() => term()}.
%% `dependents' were looked at because of the `causes', and `affected' of them have findings.
-type report() :: #{
    checked := non_neg_integer(),
    findings := [finding()],
    causes => [binary()],
    dependents => non_neg_integer(),
    affected => non_neg_integer(),
    left => non_neg_integer()
}.

-define(INPUT, <<"input">>).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    true = ets:insert(?MODULE, {typed, 0}),
    ok.

%% @doc Counts the changes that are made at a prompt, and not by a program.
-spec committed(beamtalk_commit:event()) -> ok.
committed(_Event) ->
    _ = ets:update_counter(?MODULE, typed, case beamtalk_change_queue:author() of human -> 1; _ -> 0 end),
    ok.

-spec watch() -> watch().
watch() -> {typed(), beamtalk_live_types:current()}.

typed() -> ets:lookup_element(?MODULE, typed, 2).

%% @doc What is newly found since `watch/0', unless only programs have made changes.
-spec news(watch()) -> report().
news({Typed, Before}) ->
    case typed() of
        Typed ->
            #{checked => 0, findings => []};
        _More ->
            After = beamtalk_live_types:current(),
            compare(Before, beamtalk_live_types:checker(After), beamtalk_live_types:changes(Before, After))
    end.

%% @doc Of an input that defines nothing, with the compiler's options for it.
-spec statements(binary(), map()) -> [beamtalk_diagnostic:t()].
statements(Text, Options) ->
    Checker = beamtalk_live_types:with_text(beamtalk_live_types:current(), ?INPUT, {Text, Options}),
    with_levels(lists:append(beamtalk_types:findings(Checker, [?INPUT]))).

-spec image() -> report().
image() ->
    Names = lists:map(fun beamtalk_live_types:name/1, beamtalk_live_types:rows()),
    Checker = beamtalk_live_types:checker(beamtalk_live_types:current()),
    report(lists:zip(Names, beamtalk_types:findings(Checker, Names))).

%% @doc What a patch would newly draw. Nothing is installed.
-spec precheck(beamtalk_method_id:id(), Source :: term()) -> report().
precheck({Class, Side, Selector} = Id, Source) ->
    beamtalk_patch:with_source(Id, Source, 'precheckCompile:source:', fun(_Module, Method) ->
        Before = beamtalk_live_types:current(),
        compare(Before, beamtalk_live_types:with_method(Before, Method), [{method, Class, Side, Selector}])
    end).

compare(Before, After, Rows) ->
    Names = lists:map(fun beamtalk_live_types:name/1, Rows),
    #{checked := Checked} = Outcome = beamtalk_types:recheck(beamtalk_live_types:checker(Before), After, Rows, Names),
    Dependents = [with_levels(Findings) || {_Name, Findings, true} <- Checked],
    Counts = Outcome#{dependents => length(Dependents), affected => length([Some || [_ | _] = Some <- Dependents])},
    maps:merge(Counts, report([{Name, Findings} || {Name, Findings, _IsDependent} <- Checked])).

report(Checked) ->
    Rows = [{beamtalk_live_types:row(Name), Findings} || {Name, Findings} <- Checked],
    #{
        checked => length([Row || {{method, _, _, _} = Row, _} <- Rows]),
        findings => with_levels([placed(Finding, Row) || {Row, Findings} <- Rows, Finding <- Findings])
    }.

placed(Finding, {method, Class, Side, Selector}) -> Finding#{class => Class, side => Side, selector => Selector};
placed(Finding, {class, Class}) -> Finding#{class => Class, side => instance, selector => nil}.

%% Those of the workspace's package. Here even an error is only reported.
with_levels([]) ->
    [];
with_levels(Findings) ->
    Read = fun(Root) -> beamtalk_build_diagnostic:catching(fun() -> beamtalk_package_manifest:read(Root, Root) end) end,
    case [Read(beamtalk_build_files:path(Root)) || #{root := Root} <- [beamtalk_workspace:package()]] of
        [#{levels := Levels}] -> beamtalk_build_diagnostic:with_levels(Findings, Levels);
        _ -> Findings
    end.

%% @doc A report as the Dictionary that a program gets.
-spec summary(report()) -> #{checked | stale := non_neg_integer(), findings := [map()]}.
summary(#{checked := Checked, findings := Findings}) ->
    Stale = lists:usort([{Class, Side, S} || #{class := Class, side := Side, selector := S} <- Findings, S =/= nil]),
    Entry = fun(#{code := Code, class := Class} = Finding) ->
        (maps:with([severity, message, selector, line], Finding))#{
            code => case Code of nil -> nil; _ -> binary_to_atom(Code) end,
            class => beamtalk_namespace:spelling(Class)
        }
    end,
    #{checked => Checked, stale => length(Stale), findings => lists:map(Entry, Findings)}.
