%% @doc The commands that run code: `repl', `eval' and `run'.
-module(beamtalk_cli_run).

-export([repl/2, eval/2, run/2]).

-define(LOG_LEVELS, ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]).

-spec repl([], map()) -> beamtalk_cli:status().
repl([], #{remsh := Name} = Options) ->
    Node = connect(Name, Options),
    beamtalk_cli:start_system(),
    beamtalk_repl:run((color(Options))#{node => Node});
repl([], #{cookie := _}) ->
    beamtalk_cli_arguments:wrong_usage("repl", "--cookie goes with --remsh");
repl([], Options) ->
    Level = maps:get(log_level, Options, none),
    lists:member(Level, [none | ?LOG_LEVELS]) orelse
        beamtalk_cli_arguments:wrong_usage("repl", ["--log-level is one of ", lists:join(", ", ?LOG_LEVELS)]),
    beamtalk_cli:start_system(),
    Level =:= none orelse logger:set_primary_config(level, list_to_atom(Level)),
    case load_package() of
        {ok, Name} -> start_application(Name);
        none -> ok;
        failed -> beamtalk_cli_output:line("The package did not build, so the prompt starts without it.")
    end,
    beamtalk_repl:run(color(Options)).

color(#{no_color := true}) -> #{color => false};
color(#{}) -> #{}.

start_application(Name) ->
    case application:ensure_all_started(binary_to_atom(Name)) of
        {ok, _} -> ok;
        {error, {_, {Reason, {beamtalk_package_app, start, _}}}} -> not_started(Name, Reason);
        {error, Reason} -> not_started(Name, Reason)
    end.

not_started(Name, Why) when is_binary(Why) ->
    beamtalk_cli_output:error(["The application ", Name, " did not start: ", Why]);
not_started(Name, Reason) ->
    not_started(Name, beamtalk_exception:format(beamtalk_exception:from_reason(Reason))).

%% We connect out, and listen on nothing.
connect(Name, Options) ->
    {Node, Host} =
        case string:split(Name, "@") of
            [_, Given] ->
                {list_to_atom(Name), Given};
            [_] ->
                {ok, Own} = inet:gethostname(),
                {list_to_atom(Name ++ "@" ++ Own), Own}
        end,
    Domain = case lists:member($., Host) of true -> longnames; false -> shortnames end,
    Self = list_to_atom(lists:concat(["beamtalk_", os:getpid(), "_", os:system_time(second), "@", Host])),
    Started = net_kernel:start(Self, #{name_domain => Domain, dist_listen => false, hidden => true}),
    element(1, Started) =:= ok orelse beamtalk_cli:fail(["Cannot start Erlang distribution to reach ", Name]),
    [erlang:set_cookie(Node, list_to_atom(Cookie)) || #{cookie := Cookie} <- [Options]],
    net_kernel:connect_node(Node) =:= true orelse
        beamtalk_cli:fail(["Cannot connect to ", atom_to_list(Node), ". Is it running, and is the cookie its own?"]),
    Node.

-spec eval([string()], map()) -> beamtalk_cli:status().
eval([Source], _Options) ->
    beamtalk_cli:start_system(),
    case load_package() of
        failed -> 1;
        _ -> beamtalk_repl:eval(unicode:characters_to_binary(Source), #{color => beamtalk_cli_output:has_color()})
    end.

load_package() ->
    case beamtalk_project:find(".") of
        {ok, Root} -> load(Root);
        none -> none
    end.

load(Root) ->
    case beamtalk_project:load(Root, #{report => fun beamtalk_cli_output:progress/1}) of
        {ok, #{name := Name, warnings := Warnings}} ->
            beamtalk_cli_output:diagnostics(Warnings),
            {ok, Name};
        {error, Diagnostics} ->
            1 = beamtalk_cli_build:report(Diagnostics, #{}),
            failed
    end.

-spec run([string()], map()) -> beamtalk_cli:status().
run(Operands, _Options) when Operands =:= []; Operands =:= ["."] ->
    Root = beamtalk_cli_build:package("."),
    case beamtalk_build_diagnostic:catching(fun() -> beamtalk_package_manifest:read(Root, Root) end) of
        #{supervisor := _} ->
            Instead = "'beamtalk repl' starts the [application], and 'beamtalk run CLASS SELECTOR' runs a method",
            beamtalk_cli_arguments:wrong_usage("run", ["background workspaces are not supported: ", Instead]);
        #{} ->
            beamtalk_cli:fail("No entry point defined. Name one: beamtalk run CLASS SELECTOR");
        {error, Diagnostics} ->
            beamtalk_cli_build:report(Diagnostics, #{})
    end;
run([_Class], _Options) ->
    beamtalk_cli_arguments:wrong_usage("run", "run needs CLASS SELECTOR [ARGS...]");
run([Class, Selector | Words], _Options) ->
    Arguments = arguments(Selector, Words),
    Root = beamtalk_cli_build:package("."),
    _ = logger:remove_handler(default),
    beamtalk_cli:start_system(),
    beamtalk_cli_output:line("Building..."),
    case load(Root) of
        {ok, _Name} ->
            Receiver = class(Class, Root),
            beamtalk_cli_output:line(["Running ", Class, ">>", Selector, "..."]),
            send(Receiver, list_to_atom(Selector), Arguments);
        failed ->
            1
    end.

arguments(Selector, Words) ->
    case re:run(Selector, "\\A[[:alpha:]_]\\w{0,250}(:?)\\z", [unicode, {capture, [1], list}]) of
        {match, [":"]} ->
            [lists:map(fun unicode:characters_to_binary/1, Words)];
        {match, [""]} when Words =:= [] ->
            [];
        {match, [""]} ->
            Why = ["the unary selector '", Selector, "' takes no arguments; '", Selector, ":' would get them"],
            beamtalk_cli_arguments:wrong_usage("run", Why);
        nomatch ->
            beamtalk_cli_arguments:wrong_usage("run", ["'", Selector, "' is not a unary selector or one keyword"])
    end.

class(Written, Root) ->
    Name = list_to_atom(lists:sublist(Written, 255)),
    #{class_names := Names} = beamtalk_project:compile_options(Root, atom_to_binary(Name)),
    case beamtalk_class:find(maps:get(Name, Names, Name)) of
        {ok, Class} -> Class;
        error -> beamtalk_cli:fail(["class '", Written, "' not found"])
    end.

send(Receiver, Selector, Arguments) ->
    beamtalk_program:own_node(),
    beamtalk_exception:keep_deep_stacks(),
    try beamtalk_dispatch:send(Receiver, Selector, Arguments) of
        _Ignored -> 0
    catch
        Class:Reason:Stack ->
            beamtalk_cli_output:line(beamtalk_error_report:format({Class, Reason, Stack})),
            1
    end.
