%% @doc Does something again whenever a source file is saved, added or deleted.
-module(beamtalk_cli_watch).

-export([forever/2]).

-define(PAUSE_MS, 200).

-spec forever(Folders :: [string()], fun(() -> term())) -> no_return().
forever(Folders, Work) ->
    Before = contents(Folders),
    case beamtalk_build_diagnostic:catching(Work) of
        {error, Diagnostics} -> beamtalk_cli_output:diagnostics(Diagnostics);
        _Status -> ok
    end,
    beamtalk_cli_output:line("Waiting for a change. Ctrl-C ends it."),
    await_change(Folders, Before),
    forever(Folders, Work).

await_change(Folders, Before) ->
    timer:sleep(?PAUSE_MS),
    case contents(Folders) of
        Before -> await_change(Folders, Before);
        _Changed -> ok
    end.

%% Not the files' times, which are in whole seconds.
contents(Folders) ->
    Patterns = ["**/*.bt", "**/*.erl", "**/*.hrl"],
    Find = fun() -> lists:append([beamtalk_build_files:find(Folder, Each) || Folder <- Folders, Each <- Patterns]) end,
    case beamtalk_build_diagnostic:catching(Find) of
        {error, _} = Unreadable -> Unreadable;
        Files -> [{File, file:read_file(File)} || File <- Files]
    end.
