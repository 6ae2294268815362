%% @doc The log file of a package's workspace. Only the command line opens one: any other node has a log of its own.
-module(beamtalk_log_settings).

-export([open/0, lossless/1, file/0, format/0, set_format/1]).
-export_type([format/0]).

-type format() :: json | text.

-define(HANDLER, beamtalk_workspace).
-define(APPLICATION, beamtalk_workspace).
-define(ROTATION, #{max_no_bytes => 5 * 1024 * 1024, max_no_files => 3}).
-define(NEVER, (1 bsl 59)).

%% @doc Does nothing outside a package, or in one that cannot be written to.
-spec open() -> ok.
open() ->
    Root = beamtalk_workspace:package_root(),
    case Root =/= none andalso beamtalk_paths:make_state_folder(Root) of
        {ok, Folder} ->
            File = unicode:characters_to_list(filename:join(Folder, <<"workspace.log">>)),
            Handler = #{config => lossless(maps:put(file, File, ?ROTATION)), formatter => formatter(format())},
            _ = logger:add_handler(?HANDLER, logger_std_h, Handler),
            ok;
        _NoPackageOrReadOnly ->
            ok
    end.

%% @doc Under load, OTP's handlers drop events. With this configuration, whoever logs waits for them instead.
-spec lossless(map()) -> map().
lossless(Config) ->
    Config#{sync_mode_qlen => 0, drop_mode_qlen => ?NEVER, flush_qlen => ?NEVER, burst_limit_enable => false}.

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
