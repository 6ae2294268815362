%% @doc What the command line says on stderr: messages, diagnostics and the progress of a build.
-module(beamtalk_cli_output).

-export([line/1, error/1, diagnostics/1, progress/1, has_color/0]).

-compile({no_auto_import, [error/1]}).

%% @doc If stderr cannot be written, there is nowhere to say so.
-spec line(unicode:chardata()) -> ok.
line(Text) ->
    _ = io:request(standard_error, {put_chars, unicode, [Text, $\n]}),
    ok.

-spec error(unicode:chardata()) -> ok.
error(Message) -> line([in_red("error"), ": ", Message]).

-spec diagnostics([beamtalk_build_diagnostic:t()]) -> ok.
diagnostics(Diagnostics) -> lists:foreach(fun diagnostic/1, Diagnostics).

diagnostic(Diagnostic) ->
    Style = case has_color() of true -> colored; false -> full end,
    line([beamtalk_diagnostic:render(Diagnostic, Style), $\n]).

%% @doc Shows an event of a build. The running count is for terminals only.
-spec progress(beamtalk_builder:event() | {fetching, binary()}) -> ok.
progress({fetching, Name}) ->
    line(["Fetching ", Name]);
progress({compiling, _Package, 0, _All}) ->
    ok;
progress({compiling, #{name := Name}, Stale, _All}) ->
    line(["Compiling ", beamtalk_repl_reports:count(Stale, "file"), [[" (", Name, ")"] || Name =/= nil]]);
progress({compiled, Done, Stale}) ->
    case is_terminal() of
        true when Done < Stale -> io:format(standard_error, "\r  ~b of ~b", [Done, Stale]);
        true -> io:put_chars(standard_error, "\r\e[K");
        false -> ok
    end.

-spec has_color() -> boolean().
has_color() -> is_terminal() andalso os:getenv("NO_COLOR", "") =:= "" andalso os:getenv("TERM") =/= "dumb".

is_terminal() -> init:get_argument(stderr_is_terminal) =/= error.

in_red(Text) ->
    case has_color() of
        true -> ["\e[1;31m", Text, "\e[0m"];
        false -> Text
    end.
