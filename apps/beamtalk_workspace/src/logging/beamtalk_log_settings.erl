%% @doc Where a workspace's log goes, and in what format.
%%
%% With a log file, every event goes there. Without one, Beamtalk's own events go to standard error, and not to
%% OTP's default handler.
-module(beamtalk_log_settings).

-export([start/1, stop/0, file/0, format/0, set_format/1]).
-export_type([format/0]).

-type format() :: json | text.

-define(HANDLER, beamtalk_workspace).
-define(APPLICATION, beamtalk_workspace).
-define(ROTATION, #{max_no_bytes => 5 * 1024 * 1024, max_no_files => 3}).

-spec start(file:filename_all() | none) -> ok.
start(File) ->
    lower_default_level(),
    beamtalk_logger:show_by_default(false),
    case File =/= none andalso logger:add_handler(?HANDLER, logger_std_h, file_handler(File)) of
        ok -> ok;
        _NoFileOrReadOnly -> _ = logger:add_handler(?HANDLER, logger_std_h, console_handler())
    end,
    ok.

-spec stop() -> ok.
stop() ->
    _ = logger:remove_handler(?HANDLER),
    beamtalk_logger:show_by_default(true),
    beamtalk_log_filter:set(beamtalk_log_filter:level(), []).

%% A workspace logs from `info' up, unless someone has chosen a level. Other handlers get no more than before.
lower_default_level() ->
    case beamtalk_log_filter:level() of
        notice ->
            Unlimited = [Id || #{id := Id, level := all} <- logger:get_handler_config()],
            _ = [logger:set_handler_config(Id, level, notice) || Id <- Unlimited],
            beamtalk_log_filter:set(info, beamtalk_log_filter:targets());
        _ ->
            ok
    end.

file_handler(File) ->
    #{config => maps:put(file, unicode:characters_to_list(File), ?ROTATION), formatter => formatter(format())}.

console_handler() ->
    #{
        config => #{type => standard_error},
        filter_default => stop,
        filters => [{beamtalk, {fun logger_filters:domain/2, {log, sub, [beamtalk]}}}],
        formatter => {logger_formatter, #{template => [level, ": ", msg, "\n"]}}
    }.

-spec file() -> file:filename() | none.
file() ->
    case logger:get_handler_config(?HANDLER) of
        {ok, #{config := #{file := File}}} -> File;
        _ -> none
    end.

-spec format() -> format().
format() -> application:get_env(?APPLICATION, log_format, json).

-spec set_format(format()) -> ok.
set_format(Format) ->
    application:set_env(?APPLICATION, log_format, Format),
    case file() of
        none -> ok;
        _ -> ok = logger:set_handler_config(?HANDLER, formatter, formatter(Format))
    end.

formatter(json) -> {beamtalk_log_json, #{}};
formatter(text) -> {logger_formatter, #{}}.
