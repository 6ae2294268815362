%% @doc The command `build'.
-module(beamtalk_cli_build).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Compile a package into an OTP application",
        details => "PATH is a package, by default the current one, or a file, which goes to build/ beside it.",
        options => [
            {force, ["--force"], flag, "Compile unchanged files too"},
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors),
            beamtalk_cli_command:option(primitives),
            {escript, ["--escript"], flag, "Also pack it into one executable that needs only Erlang"},
            {entry, ["--entry"], "'CLASS SELECTOR'", "The message that the executable sends, as 'run' would"},
            {output, ["-o", "--output"], "FILE", "The executable, by default named after the package"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    Target = beamtalk_cli_target:of_operands(Operands),
    Entry = entry(Target, Options),
    Settings = (maps:with([force, primitives], Options))#{report => fun beamtalk_cli_output:progress/1},
    case build(Target, Settings) of
        {ok, #{diagnostics := Diagnostics, units := Results}} ->
            Status = beamtalk_cli_report:print(Diagnostics, Options),
            say_if_unchanged(Status, Results),
            case Status =:= 0 andalso Entry =/= none of
                true -> pack([Name || #{package := #{name := Name}} <- Results], Entry, Options);
                false -> Status
            end;
        {error, Diagnostics} ->
            beamtalk_cli_report:print(Diagnostics, Options)
    end.

entry({package, _}, #{escript := true, entry := Text}) ->
    case string:lexemes(Text, " ") of
        [Class, Selector] ->
            case beamtalk_cli_program:entry(Class, Selector) of
                {ok, Entry} -> Entry;
                {error, Why} -> beamtalk_cli_command:wrong_usage("build", Why)
            end;
        _ ->
            beamtalk_cli_command:wrong_usage("build", "--entry needs a class and a selector, as in 'Main main:'")
    end;
entry(_Target, Options) when is_map_key(escript, Options); is_map_key(entry, Options); is_map_key(output, Options) ->
    beamtalk_cli_command:wrong_usage("build", "an executable needs a package, --escript and --entry 'CLASS SELECTOR'");
entry(_Target, _Options) ->
    none.

pack(Packages, Entry, Options) ->
    File = maps:get(output, Options, binary_to_list(lists:last(Packages))),
    beamtalk_cli_system:start(beamtalk_stdlib),
    check_entry(Entry),
    beamtalk_escript:write(beamtalk_build_files:absolute(File), Packages, Entry),
    beamtalk_cli_output:line(["Wrote ", File]),
    0.

check_entry({Written, Selector, _Takes} = Entry) ->
    Class = beamtalk_cli_program:receiver(Entry),
    case beamtalk_method:find(beamtalk_class:name(Class), class, 'doesNotUnderstand:args:') of
        #{side := class} -> true;
        _ -> beamtalk_dispatch:responds_to(Class, Selector)
    end orelse beamtalk_build_diagnostic:stop([Written, " has no class method '", atom_to_list(Selector), "'"]).

build({package, Root}, Settings) ->
    beamtalk_project:build(Root, Settings);
build({files, Root, Folder, _Files}, Settings) when Root =/= none, Folder =/= none ->
    beamtalk_project:build(Root, Settings);
build({files, Root, Folder, [First | _] = Files}, Settings) ->
    Beside = case Folder of none -> filename:dirname(First); _ -> Folder end,
    Apart = Settings#{extra => Files, only_into => filename:join(Beside, "build")},
    beamtalk_build_files:with_temporary(fun(Out) -> beamtalk_project:build(Root, Apart#{out => Out}) end).

say_if_unchanged(Status, Results) ->
    #{manifests := Own} = lists:last(Results),
    Files = beamtalk_repl_reports:count(length(Own), "file"),
    case [File || #{compiled := Compiled} <- Results, File <- Compiled] of
        [] when Status =:= 0 -> beamtalk_cli_output:line(["All ", Files, " unchanged — nothing to compile"]);
        _ -> ok
    end.
