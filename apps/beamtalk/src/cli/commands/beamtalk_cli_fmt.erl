%% @doc The command `fmt'.
-module(beamtalk_cli_fmt).
-behaviour(beamtalk_cli_command).

-include_lib("kernel/include/file.hrl").

-export([describe/0, run/2]).

-define(CHUNK_BYTES, 65536).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH...]",
        operands => {0, infinity},
        summary => "Lay out source files in the standard way",
        details => "Each PATH is a .bt file or a folder, by default the current one. '-' formats stdin to stdout.",
        options => [
            {check, ["--check"], flag, "Write nothing; print a diff, and fail, for each file that would change"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([], Options) ->
    run(["."], Options);
run(["-"], Options) ->
    ok = io:setopts(standard_io, [binary, {encoding, latin1}]),
    Text = read_input([]),
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    finish(format(stdin, <<"<stdin>">>, Text), Options);
run(Operands, Options) ->
    Files = lists:uniq(lists:flatmap(fun files/1, Operands)),
    lists:max([0 | [finish(Outcome, Options) || Outcome <- beamtalk_build_jobs:map(fun format/1, Files)]]).

read_input(Chunks) ->
    case file:read(standard_io, ?CHUNK_BYTES) of
        {ok, Chunk} -> read_input([Chunks, Chunk]);
        eof -> iolist_to_binary(Chunks);
        {error, Reason} -> beamtalk_build_diagnostic:stop(["Cannot read stdin: ", file:format_error(Reason)])
    end.

files("-") ->
    beamtalk_cli_command:wrong_usage("fmt", "'-' cannot be given with other paths");
files(Given) ->
    case {file:read_file_info(Given), filename:extension(Given)} of
        {{ok, #file_info{type = directory}}, _} ->
            below(filename:join([Given]));
        {{ok, _}, ".bt"} ->
            [Given];
        {{ok, _}, _} ->
            beamtalk_cli_output:line(["Skipped ", Given, ": only .bt files are formatted"]),
            [];
        {{error, Reason}, _} ->
            beamtalk_cli_command:wrong_usage("fmt", ["Path not found: ", Given, " (", file:format_error(Reason), ")"])
    end.

%% A link to a folder is not followed: it may lead out of the project, or in a circle.
below(Folder) ->
    Entry = fun(Name) ->
        Path = case Folder of "." -> Name; _ -> filename:join(Folder, Name) end,
        case file:read_link_info(Path) of
            {ok, #file_info{type = directory}} -> below(Path);
            _ -> [Path || filename:extension(Name) =:= ".bt", filelib:is_regular(Path)]
        end
    end,
    case file:list_dir(Folder) of
        {ok, Names} -> lists:flatmap(Entry, [Name || Name <- lists:sort(Names), Name =/= "_build", hd(Name) =/= $.]);
        {error, Reason} -> beamtalk_build_diagnostic:stop(["Cannot read ", Folder, ": ", file:format_error(Reason)])
    end.

format(Path) ->
    Name = beamtalk_build_files:text(Path),
    beamtalk_build_diagnostic:catching(fun() -> format(file, Name, beamtalk_build_files:read(Path)) end).

format(Origin, Name, Old) ->
    case beamtalk_syntax:format(Old, Name) of
        {ok, New} -> {Origin, Name, Old, New};
        {error, _} = Refusal -> Refusal
    end.

finish({error, Diagnostics}, _Options) ->
    beamtalk_cli_output:diagnostics(Diagnostics),
    1;
finish({_Origin, _Name, Same, Same}, #{check := true}) ->
    0;
finish({_Origin, Name, Old, New}, #{check := true}) ->
    io:put_chars(beamtalk_syntax:unified_diff(Old, New, Name)),
    1;
finish({stdin, _Name, _Old, New}, #{}) ->
    io:put_chars(New),
    0;
finish({file, _Name, Same, Same}, #{}) ->
    0;
finish({file, Name, Old, New}, #{} = Options) ->
    case beamtalk_build_diagnostic:catching(fun() -> beamtalk_cli_rewrite:file(Name, Old, New) end) of
        ok ->
            beamtalk_cli_output:line(["Formatted ", Name]),
            0;
        Refusal ->
            finish(Refusal, Options)
    end.
