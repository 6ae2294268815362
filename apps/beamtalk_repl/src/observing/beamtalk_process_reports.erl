%% @doc What `:actors', `:top' and `:tree' print. None of them sends an actor a message.
-module(beamtalk_process_reports).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([actors/0, top/0, tree/0]).

%% How long `:top' watches, in milliseconds, and how many classes and actors of each it lists.
-define(SAMPLE, 500).
-define(TOP_CLASSES, 10).
-define(TOP_ACTORS, 3).

-spec actors() -> binary().
actors() ->
    Lines = [
        [
            class(Sample),
            " (",
            pid_to_list(Pid),
            ")",
            name(Sample),
            "  mailbox ",
            integer_to_list(Queue),
            "  ",
            size_text(Bytes)
        ]
     || #{pid := Pid, message_queue_len := Queue, memory := Bytes} = Sample <- samples()
    ],
    beamtalk_repl_reports:listing(Lines, "No actors").

-spec top() -> binary().
top() ->
    Before = maps:from_list([{Pid, Reductions} || #{pid := Pid, reductions := Reductions} <- samples()]),
    timer:sleep(?SAMPLE),
    Work = [
        Sample#{reductions := Now - maps:get(Pid, Before, 0)}
     || #{pid := Pid, reductions := Now} = Sample <- samples()
    ],
    Classes = [sum(Class, Own) || {Class, Own} <- maps:to_list(maps:groups_from_list(fun class/1, Work))],
    case lists:flatmap(fun class_rows/1, busiest(Classes, ?TOP_CLASSES)) of
        [] -> <<"No actors">>;
        Rows -> beamtalk_columns:table([["class", "actors", "reductions/s", "mailbox", "memory"] | Rows])
    end.

sum(Class, Samples) ->
    Total = fun(Key) -> {Key, lists:sum([map_get(Key, Sample) || Sample <- Samples])} end,
    (maps:from_list(lists:map(Total, [reductions, message_queue_len, memory])))#{title => Class, actors => Samples}.

busiest(Samples, Count) ->
    Load =
        fun(#{reductions := Reductions, message_queue_len := Queue, memory := Bytes}) -> {Reductions, Queue, Bytes} end,
    lists:sublist(lists:sort(fun(A, B) -> Load(A) >= Load(B) end, Samples), Count).

class_rows(#{title := Class, actors := Actors} = Total) ->
    Each = [
        row(["  ", pid_to_list(Pid), name(Actor)], "", Actor)
     || #{pid := Pid} = Actor <- busiest(Actors, ?TOP_ACTORS)
    ],
    [row(Class, integer_to_list(length(Actors)), Total) | Each].

row(Title, Count, #{reductions := Reductions, message_queue_len := Queue, memory := Bytes}) ->
    [Title, Count, integer_to_list(Reductions * 1000 div ?SAMPLE), integer_to_list(Queue), size_text(Bytes)].

samples() ->
    {ok, Workspace} = beamtalk_globals:find('Workspace'),
    [
        (maps:from_list(Items))#{pid => Pid, class => Class}
     || #beamtalk_object{class = Class, address = Pid} <- beamtalk_dispatch:send(Workspace, actors, []),
        [_ | _] = Items <- [process_info(Pid, [registered_name, message_queue_len, memory, reductions])]
    ].

class(#{class := Class}) -> beamtalk_class_name:text(Class).

name(#{registered_name := []}) -> "";
name(#{registered_name := Name}) -> [" #", atom_to_binary(Name)].

size_text(Bytes) when Bytes < 1024 * 1024 -> io_lib:format("~.1f KiB", [Bytes / 1024]);
size_text(Bytes) -> io_lib:format("~.1f MiB", [Bytes / (1024 * 1024)]).

-spec tree() -> binary().
tree() ->
    Below = maps:groups_from_list(
        fun(#{'$details' := #{parent := Parent}}) -> Parent end, beamtalk_process_navigation:default()
    ),
    Lines = [
        Line
     || Root <- maps:get(nil, Below, []), Line <- [title(Root) | branches(Root, "", maps:remove(nil, Below))]
    ],
    beamtalk_repl_reports:listing(Lines, "No supervisors").

branches(#{pid := Pid}, Margin, Below) ->
    Children = maps:get(Pid, Below, []),
    lists:append([
        branch(Child, Index =:= length(Children), Margin, Below)
     || {Index, Child} <- lists:enumerate(Children)
    ]).

branch(Node, true, Margin, Below) -> [[Margin, <<"└─ "/utf8>>, title(Node)] | branches(Node, [Margin, "   "], Below)];
branch(Node, false, Margin, Below) ->
    [[Margin, <<"├─ "/utf8>>, title(Node)] | branches(Node, [Margin, <<"│  "/utf8>>], Below)].

title(#{pid := nil}) ->
    "(restarting)";
title(#{pid := Pid, behaviourClass := Class, registeredName := Name, childCount := Count, '$details' := Details}) ->
    Words =
        [beamtalk_print:element(Class) || Class =/= nil] ++
            [[$#, atom_to_binary(Name)] || Name =/= nil] ++
            [pid_to_list(Pid)] ++
            [atom_to_binary(Strategy) || #{strategy := Strategy} <- [Details]] ++
            [["(", integer_to_list(Count), " children)"] || #{truncated := true} <- [Details]],
    lists:join(" ", Words).
