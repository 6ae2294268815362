%% @doc The REPL's `:commands': their names, their arguments, and the action that each asks of the engine.
-module(beamtalk_repl_commands).

-export([action/2, parse/1, names/0, failure/2]).

-type action() :: beamtalk_repl_engine:action().

%% Each command with its other names, its arguments and its line in `:help'.
commands() ->
    [
        {help, ["h", "?"], "[Class [class] [selector]]", "this list, or the page of a class or a method"},
        {bindings, ["b"], "", "list the session's variables"},
        {clear, [], "", "forget them"},
        {inspect, ["i"], "expression", "show an object as a tree"},
        {actors, [], "", "list the running actors, with their names, mailboxes and memory"},
        {top, [], "", "list the busiest actors by class"},
        {tree, [], "", "draw the supervisors and their children"},
        {trace, [], "[Class [class] >> selector]", "print a method's next 100 calls, or list the traces"},
        {untrace, [], "[Class [class] >> selector]", "end that trace, or all of this prompt's"},
        {profile, [], "input", "run it, and show the time and calls of each method"},
        {edit, ["e"], "Class [class] >> selector", "open a method in $EDITOR, and patch it when it is saved"},
        {load, ["l"], "path", "load a file, or every .bt file under a folder"},
        {reload, ["r"], "[Class]", "repeat the last :load, or load a class's file again"},
        {sync, ["s"], "", "load the package's new and changed files"},
        {unload, [], "Class", "remove a class from the running system"},
        {test, ["t"], "[Class]", "sync, then run every test or those of one class"},
        {recheck, [], "image", "check the types of every loaded method"},
        {changes, [], "[diff]", "show the changes that are not on disk, or a patch of them for git apply"},
        {dirty, [], "", "show which methods they touch"},
        {history, [], "Class [class] >> selector", "list the versions of a method"},
        {undo, [], "", "take back the last change"},
        {flush, [], "[filter]", "write the changes to their files"},
        {'flush-destructive', [], "[filter]", "the same, and delete the files of removed classes"},
        {recover, [], "[discard]", "apply, or forget, the changes that an earlier run did not flush"},
        {nodes, [], "", "list this node and those that it is connected to"},
        {deploy, [], "[node ...]", "give this node's changes to all the others, or to those"},
        {drift, [], "", "show the methods that differ between the nodes"},
        {'remove-method', [], "Class [class] selector", "remove a method"},
        {'remove-class', [], "Class", "remove a class, after asking"},
        {'show-codegen', ["sc"], "[--ir] expression | Class [class] >> selector", "show the Core Erlang or ThreadedIr"},
        {interrupt, ["int"], "", "stop the running evaluation, as Ctrl-C does"},
        {exit, ["quit", "q"], "", "leave, as Ctrl-D does"}
    ] ++ beamtalk_debug_commands:all().

%% @doc Every command's full name, with its colon.
-spec names() -> [binary()].
names() -> [<<":", (atom_to_binary(Name))/binary>> || {Name, _, _, _} <- commands()].

%% @doc Splits a line into the command, or the word that is none, and the rest.
-spec parse(binary()) -> {atom() | binary(), Argument :: binary()}.
parse(Line) ->
    {match, [Word, Argument]} = re:run(Line, "^:([^ \t]*)[ \t]*(.*?)[ \t]*$", [dotall, {capture, [1, 2], binary}]),
    Typed = binary_to_list(Word),
    case [Name || {Name, Others, _, _} <- commands(), lists:member(Typed, [atom_to_list(Name) | Others])] of
        [Name] -> {Name, Argument};
        [] -> {Word, Argument}
    end.

-spec action(binary(), Session :: pid()) -> action().
action(Line, Session) ->
    {Command, Argument} = parse(Line),
    action(Command, Argument, Session).

action(help, Topic, Session) ->
    help(with_class_of_variable(words(Topic), Session));
action(bindings, <<>>, Session) ->
    Names = lists:sort(maps:keys(beamtalk_session:variables(Session))),
    {answer, beamtalk_repl_reports:listing([["  ", atom_to_binary(Name)] || Name <- Names], "No bindings.")};
action(clear, <<>>, Session) ->
    ok = beamtalk_session:clear(Session),
    {answer, "Bindings cleared."};
action(actors, <<>>, _Session) ->
    {run, fun beamtalk_process_reports:actors/0};
action(top, <<>>, _Session) ->
    {run, fun beamtalk_process_reports:top/0};
action(tree, <<>>, _Session) ->
    {run, fun beamtalk_process_reports:tree/0};
action(inspect, <<_, _/binary>> = Source, Session) ->
    {run, fun() -> beamtalk_object_report:tree(value_of(beamtalk_session:eval(Session, Source))) end};
action(profile, <<_, _/binary>> = Source, Session) ->
    {run, fun() -> profile(Source, Session) end};
action(trace, <<>>, _Session) ->
    {run, fun beamtalk_call_trace:traced/0};
action(trace, Method, _Session) ->
    with_method(trace, Method, fun beamtalk_call_trace:start/3);
action(untrace, <<>>, Session) ->
    {run, fun() -> beamtalk_call_trace:stop_all(Session) end};
action(untrace, Method, _Session) ->
    with_method(untrace, Method, fun beamtalk_call_trace:stop/3);
action(edit, Method, _Session) ->
    case with_method(edit, Method, fun(Class, Side, Selector) -> {Class, Side, Selector} end) of
        {run, Find} -> {edit, Find};
        Usage -> Usage
    end;
action(load, <<_, _/binary>> = Path, _Session) ->
    {load, from_home(unquoted(Path))};
action(reload, <<>>, _Session) ->
    reload;
action(reload, Class, _Session) ->
    {run, fun() -> send(class(Class), reload, []) end};
action(sync, <<>>, _Session) ->
    {run, fun() -> beamtalk_repl_reports:sync(beamtalk_sync:sync()) end};
action(unload, <<_, _/binary>> = Class, _Session) ->
    unload(Class, beamtalk_vocabulary:class(Class));
action(test, Class, _Session) ->
    {run, fun() -> test(Class) end};
action(recheck, Scope, _Session) when Scope =:= <<"image">>; Scope =:= <<>> ->
    {run, fun beamtalk_repl_findings:image/0};
action(changes, <<>>, _Session) ->
    {eval, "Workspace changes"};
action(changes, <<"diff">>, _Session) ->
    {run, fun() -> beamtalk_repl_reports:patch(beamtalk_flush:diff()) end};
action(dirty, <<>>, _Session) ->
    {eval, "Workspace changes dirtyMethods"};
action(history, Method, _Session) ->
    with_method(history, Method, fun beamtalk_repl_reports:history/3);
action(undo, <<>>, _Session) ->
    {run, fun() -> beamtalk_repl_reports:undo(beamtalk_history:undo()) end};
action(flush, <<>>, _Session) ->
    {eval, "Workspace flush"};
action(flush, Filter, _Session) ->
    {eval, ["Workspace flush: (", Filter, ")"]};
action('flush-destructive', Filter, _Session) ->
    {confirm, "Flush, and delete the files of removed classes?", {eval, destructive_flush(Filter)}};
action(recover, <<>>, _Session) ->
    {run, fun() -> beamtalk_repl_reports:recovery(beamtalk_recovery:replay()) end};
action(recover, <<"discard">>, _Session) ->
    {run, fun discard_unflushed/0};
action(nodes, <<>>, _Session) ->
    {run, fun beamtalk_cluster_reports:nodes/0};
action(deploy, Nodes, _Session) ->
    {run, fun() -> beamtalk_cluster_reports:deploy(words(Nodes)) end};
action(drift, <<>>, _Session) ->
    {run, fun beamtalk_cluster_reports:drift/0};
action('remove-method', Method, _Session) ->
    with_method('remove-method', Method, fun remove_method/3);
action('remove-class', <<_, _/binary>> = Class, _Session) ->
    Remove = fun() -> send(class(Class), removeFromSystem, []) end,
    {confirm, ["Remove the class ", Class, " and stop its actors?"], {run, Remove}};
action('show-codegen', Argument, Session) ->
    show_codegen(Argument, Session);
action(interrupt, <<>>, Session) ->
    ok = beamtalk_session:interrupt(Session),
    {answer, "Interrupt sent."};
action(exit, <<>>, _Session) ->
    exit;
action(Word, _Argument, _Session) when is_binary(Word) ->
    Meant = beamtalk_syntax:nearest(<<":", Word/binary>>, names()),
    Hint = [[["Did you mean ", Meant, "? "] || Meant =/= nil], "Type :help for the list of commands."],
    {fail, exception(runtime_error, ["Unknown command :", Word], Hint)};
action(Command, _WrongArgument, _Session) ->
    case lists:keymember(Command, 1, beamtalk_debug_commands:all()) of
        true ->
            failure(
                unsupported,
                [":", atom_to_binary(Command), " works only at a prompt. Elsewhere, use the class Debugger"]
            );
        false -> usage(Command)
    end.

-spec failure(Kind :: atom(), Message :: iodata()) -> action().
failure(Kind, Message) -> {fail, exception(Kind, Message, undefined)}.

exception(Kind, Message, Hint) ->
    Error = beamtalk_error:new(Kind, undefined, undefined, Hint),
    beamtalk_exception:wrap(beamtalk_error:with_message(Error, iolist_to_binary(Message))).

usage(Command) ->
    {_, _, Arguments, _} = lists:keyfind(Command, 1, commands()),
    {answer, string:trim(["Usage: :", atom_to_list(Command), " ", Arguments])}.

%% `:help Workspace' and `:help counter' ask about the class of what the name holds.
with_class_of_variable([Name | Words], Session) ->
    Variables = maps:merge(beamtalk_vocabulary:globals(), beamtalk_session:variables(Session)),
    case {beamtalk_vocabulary:class(Name), beamtalk_vocabulary:existing(Name)} of
        {error, {ok, Key}} when is_map_key(Key, Variables) ->
            [atom_to_binary(beamtalk_namespace:spelling(beamtalk_object:class_name(map_get(Key, Variables)))) | Words];
        _ ->
            [Name | Words]
    end;
with_class_of_variable([], _Session) ->
    [].

help([]) ->
    {answer, beamtalk_repl_reports:commands(commands())};
help([<<"Erlang">>, Module]) ->
    {run, fun() -> beamtalk_erlang_help:module_page(Module) end};
help([<<"Erlang">>, Module, Function]) ->
    {run, fun() -> beamtalk_erlang_help:function_page(Module, Function) end};
help([Class]) ->
    {run, fun() -> beamtalk_help:class_page(Class) end};
help([Class, <<"class">>]) ->
    {run, fun() -> beamtalk_help:class_page(behaviour(beamtalk_vocabulary:fetch_class(Class), class)) end};
help(Words) ->
    case method_named(Words) of
        {Class, Side, Selector} ->
            Owner = fun() -> behaviour(beamtalk_vocabulary:fetch_class(Class), Side) end,
            {run, fun() -> beamtalk_help:method_page(Owner(), Selector) end};
        error ->
            usage(help)
    end.

profile(Source, Session) ->
    {Outcome, Table} = beamtalk_profile:measure(self(), fun() -> beamtalk_session:eval(Session, Source) end),
    iolist_to_binary([beamtalk_display:value(value_of(Outcome)), "\n", Table]).

value_of(#{result := Result, warnings := Warnings}) ->
    beamtalk_warnings:report(Warnings),
    case Result of
        {ok, Value} -> Value;
        {error, Exception} -> erlang:error(Exception)
    end.

unload(Class, {ok, Name}) ->
    {run, fun() ->
        nil = send(beamtalk_class:object(Name), removeFromSystem, []),
        <<"Class '", Class/binary, "' removed from system">>
    end};
unload(Class, error) ->
    failure(class_not_found, ["Class not found: ", Class]).

%% Outside a package there is nothing to sync, and the tests are those that were loaded by hand.
test(Class) ->
    case beamtalk_workspace:source_roots() of
        [_ | _] -> check_synced(beamtalk_sync:sync([<<"src">>, <<"test">>]));
        [] -> ok
    end,
    {ok, Workspace} = beamtalk_globals:find('Workspace'),
    case Class of
        <<>> -> send(Workspace, test, []);
        _ -> send(Workspace, 'test:', [class(Class)])
    end.

%% Tests of code that failed to load would pass or fail for the old code.
check_synced(#{errors := []}) -> ok;
check_synced(Sync) -> beamtalk_exception:raise(exception(compile_error, beamtalk_repl_reports:sync(Sync), undefined)).

destructive_flush(<<>>) -> "Workspace flushIncludingDestructive";
destructive_flush(Filter) -> ["Workspace flush: (", Filter, ") confirmDestructive: true"].

discard_unflushed() ->
    beamtalk_repl_reports:discarded(beamtalk_recovery:discard()).

remove_method(Class, Side, Selector) ->
    send(behaviour(Class, Side), 'removeSelector:', [Selector]).

show_codegen(Argument, Session) ->
    {match, [Flag, Subject]} = re:run(Argument, "^(?:(--ir|--core)(?:\\s+|$))?(.*)", [{capture, [1, 2], binary}]),
    Form = maps:get(Flag, #{<<"--ir">> => ir}, core),
    case re:run(Subject, "^[\\w@]+(\\s+class)?\\s*>>\\s*\\S+$") of
        {match, _} -> with_method('show-codegen', Subject, fun(C, Side, S) -> method_code(Form, C, Side, S) end);
        nomatch when Subject =:= <<>> -> usage('show-codegen');
        nomatch -> expression_code(beamtalk_session:emit(Session, Form, Subject))
    end.

method_code(Form, Class, Side, Selector) -> string:trim(beamtalk_patch:emit(Form, Class, Side, Selector)).

expression_code({ok, Text}) -> {answer, string:trim(Text)};
expression_code({error, Exception}) -> {fail, Exception}.

%% A selector becomes an atom here as it would in typed code.
with_method(Command, Text, Fun) ->
    case method_named(words(binary:replace(Text, <<">>">>, <<" >> ">>))) of
        {Class, Side, Selector} ->
            {run, fun() -> Fun(beamtalk_vocabulary:fetch_class(Class), Side, binary_to_atom(Selector)) end};
        error ->
            usage(Command)
    end.

method_named([Class, <<"class">>, <<">>">>, Selector]) -> {Class, class, selector(Selector)};
method_named([Class, <<">>">>, Selector]) -> {Class, instance, selector(Selector)};
method_named([Class, <<"class">>, Selector]) -> {Class, class, selector(Selector)};
method_named([Class, Selector]) -> {Class, instance, selector(Selector)};
method_named(_) -> error.

selector(<<"#", Selector/binary>>) -> Selector;
selector(Selector) -> Selector.

class(Text) -> beamtalk_class:object(beamtalk_vocabulary:fetch_class(Text)).

behaviour(Class, Side) -> beamtalk_class:fetch(beamtalk_class:key(Class, Side)).

send(Receiver, Selector, Args) -> beamtalk_dispatch:send(Receiver, Selector, Args).

words(Text) -> binary:split(Text, [<<" ">>, <<"\t">>], [global, trim_all]).

unquoted(Path) -> re:replace(Path, "^([\"'])(.*)\\1$", "\\2", [{return, binary}]).

from_home(<<"~/", Path/binary>>) -> unicode:characters_to_binary([os:getenv("HOME", "~"), "/", Path]);
from_home(Path) -> Path.
