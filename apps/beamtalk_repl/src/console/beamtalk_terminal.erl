%% @doc The NIFs of the crate `beamtalk_terminal': the line editor, and the Ctrl-C signal, which Erlang cannot catch.
-module(beamtalk_terminal).

-export([is_terminal/1, is_interactive/0, catch_interrupts/1, release_interrupts/0]).
-export([open/3, read/2, peek/1, echo/3, write/3, remember/2, offer/3, run/2]).
-export_type([terminal/0]).
-on_load(load/0).

-type terminal() :: reference().

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_repl), "beamtalk_terminal"), 0).

-spec is_terminal(stdout | stderr) -> boolean().
is_terminal(_Stream) -> erlang:nif_error(not_loaded).

%% @doc Whether the standard input is a terminal.
-spec is_interactive() -> boolean().
is_interactive() -> erlang:nif_error(not_loaded).

%% @doc Until `release_interrupts/0', Ctrl-C sends `interrupt' to `Pid' and does nothing else.
-spec catch_interrupts(pid()) -> ok.
catch_interrupts(_Pid) -> erlang:nif_error(not_loaded).

-spec release_interrupts() -> ok.
release_interrupts() -> erlang:nif_error(not_loaded).

%% @doc Takes the standard input. What is read goes to `Reader' as `{input, Text | eof | interrupted | none}'. For Tab,
%% `Completer' gets `{complete, TextBeforeCursor}' and must call `offer/3'.
-spec open(Reader :: pid(), Completer :: pid(), HistoryFile :: binary() | nil) -> terminal().
open(_Reader, _Completer, _HistoryFile) -> erlang:nif_error(not_loaded).

-spec read(terminal(), Prompt :: binary()) -> ok.
read(_Terminal, _Prompt) -> erlang:nif_error(not_loaded).

%% @doc Reads a line only if it is waiting already, and leaves it off the screen.
-spec peek(terminal()) -> ok.
peek(_Terminal) -> erlang:nif_error(not_loaded).

%% @doc Shows a line that `peek/1' read.
-spec echo(terminal(), Prompt :: binary(), Line :: binary()) -> ok.
echo(_Terminal, _Prompt, _Line) -> erlang:nif_error(not_loaded).

%% @doc While a line is being edited, the text goes above it.
-spec write(terminal(), stdout | stderr, binary()) -> ok | error.
write(_Terminal, _Stream, _Text) -> erlang:nif_error(not_loaded).

-spec remember(terminal(), Input :: binary()) -> ok.
remember(_Terminal, _Input) -> erlang:nif_error(not_loaded).

-spec offer(terminal(), Word :: binary(), Completions :: [binary()]) -> ok.
offer(_Terminal, _Word, _Completions) -> erlang:nif_error(not_loaded).

%% @doc Runs a shell command on this terminal, with the file as its last argument, and answers its status.
-spec run(Command :: binary(), File :: binary()) -> integer().
run(_Command, _File) -> erlang:nif_error(not_loaded).
