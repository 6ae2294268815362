%% @doc The sources that a flush writes to: the workspace's own or, under `--remsh', those on the side of the prompt.
-module(beamtalk_checkout).

-export([offer/0, offered/0, current/0, root/1, place/2, call/4]).
-export([find_files/2]).
-export_type([checkout/0]).

-type checkout() :: own | {node(), Root :: binary()}.
-type entry() :: beamtalk_change_log:entry().

%% In milliseconds. The node takes no other change meanwhile.
-define(PATIENCE, 30000).

%% @doc On the side of the prompt: the package or rebar3 project around the current folder.
-spec offer() -> ok.
offer() -> application:set_env(beamtalk_workspace, checkout, around(beamtalk_paths:absolute("."))).

%% An umbrella's applications may each have a `rebar.config', and the lock file is beside the project's.
around(Folder) ->
    Folders = [
        filename:join(lists:sublist(Parts, Count))
     || Parts <- [filename:split(Folder)], Count <- lists:seq(length(Parts), 1, -1)
    ],
    Having = fun(Names) -> [Each || Each <- Folders, Name <- Names, filelib:is_regular(filename:join(Each, Name))] end,
    hd(Having(["beamtalk.toml", "rebar.lock"]) ++ Having(["rebar.config"]) ++ [none]).

-spec offered() -> binary() | none.
offered() -> application:get_env(beamtalk_workspace, checkout, none).

%% @doc That of the calling process, whose output goes to the prompt that it works for.
-spec current() -> checkout().
current() ->
    Node = node(group_leader()),
    Own = beamtalk_workspace:root(),
    case Node =/= node() andalso beamtalk_node:ask(Node, ?MODULE, offered, []) of
        {ok, Root} when is_binary(Root), Root =/= Own -> {Node, Root};
        _ -> own
    end.

-spec root(checkout()) -> binary() | none.
root(own) -> beamtalk_workspace:root();
root({_Node, Root}) -> Root.

%% @doc Parts the entries that have a file in the checkout, which each gets as its `target', from the others.
-spec place(checkout(), [entry()]) -> {Placed :: [entry()], Others :: [entry()]}.
place(own, Entries) ->
    {Placed, Others} = lists:partition(fun(#{flushable := IsFlushable}) -> IsFlushable end, Entries),
    {[Entry#{target => File} || #{file := File} = Entry <- Placed], Others};
place({_Node, Root} = Checkout, Entries) ->
    New = [File || #{kind := 'new-class', file := File} <- Entries],
    Wanted = [{lists:member(File, New), names(Entry)} || #{file := File} = Entry <- Entries],
    Found = lists:zip(Entries, call(Checkout, ?MODULE, find_files, [Root, Wanted])),
    {[Entry#{target => File} || {Entry, File} <- Found, File =/= none], [Entry || {Entry, none} <- Found]}.

%% The file's name within the project that it was built in. A dependency's is under `_build'.
names(#{file := nil}) ->
    [];
names(#{kind := 'remove-class', base := nil}) ->
    [];
names(#{file := File}) ->
    Bases = [beamtalk_paths:text(Base) || #{base := Base} <- maps:values(beamtalk_packages:all())],
    [
        Name
     || Base <- lists:usort([beamtalk_workspace:root() | Bases]) -- [none],
        Name <- [beamtalk_paths:relative(File, Base)],
        Name =/= File,
        not lists:member(<<"_build">>, filename:split(Name))
    ].

-spec find_files(Root :: binary(), [{IsNew :: boolean(), Names :: [binary()]}]) -> [binary() | none].
find_files(Root, Wanted) ->
    [
        hd(
            [Path || Name <- Names, Path <- [filename:join(Root, Name)], IsNew orelse filelib:is_regular(Path)] ++
                [none]
        )
     || {IsNew, Names} <- Wanted
    ].

%% @doc Applies a function where the files are.
-spec call(checkout(), module(), atom(), [term()]) -> term().
call(own, Module, Function, Args) ->
    apply(Module, Function, Args);
call({Node, _Root}, Module, Function, Args) ->
    try
        erpc:call(Node, Module, Function, Args, ?PATIENCE)
    catch
        error:{exception, Reason, Stack} -> erlang:raise(error, Reason, Stack);
        error:{erpc, _} ->
            beamtalk_workspace_error:raise(flush_io_error, "The prompt that has the checkout does not answer")
    end.
