%% @doc The command `lint'.
-module(beamtalk_cli_lint).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

%% The findings whose fixes leave a program's meaning as it was, or mend it for certain.
-define(FIXED, [final_return, inspect_text, needless_parens, needless_period]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{options := Options} = Check = beamtalk_cli_check:describe(),
    Check#{
        summary := "Report what check does, and matters of style",
        details := "PATH is a package with its tests, a folder or a file. A warning or a finding makes it fail.",
        options := [{fix, ["--fix"], flag, "Rewrite the files, where a finding has a certain fix"} | Options]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    beamtalk_cli_report:print(diagnostics(Operands, Options#{lints => true}, []), Options#{lints => true}).

%% A fix can uncover another, and each leaves less to fix.
diagnostics(Operands, Options, Fixed) ->
    {Base, Found} = beamtalk_cli_check:diagnostics(Operands, Options),
    Fixes = [
        {File, Edits}
     || is_map_key(fix, Options),
        #{file := File, category := Category, fixes := [#{edits := Edits}]} <- Found,
        lists:member(Category, ?FIXED)
    ],
    case maps:groups_from_list(fun({File, _}) -> File end, fun({_, Edits}) -> Edits end, Fixes) of
        None when map_size(None) =:= 0 ->
            [beamtalk_cli_output:line(["Fixed ", File]) || File <- lists:usort(Fixed)],
            Found;
        ByFile ->
            maps:foreach(fun(File, Edits) -> fix(filename:join(Base, File), lists:append(Edits)) end, ByFile),
            diagnostics(Operands, Options, maps:keys(ByFile) ++ Fixed)
    end.

fix(Path, Edits) ->
    Old = beamtalk_build_files:read(beamtalk_build_files:path(Path)),
    beamtalk_cli_rewrite:file(Path, Old, beamtalk_syntax:edited(Old, Edits)).
