%% @doc The command `new'.
-module(beamtalk_cli_new).
-behaviour(beamtalk_cli_command).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "NAME",
        operands => {1, 1},
        summary => "Make a package",
        details => "NAME has 1 to 64 of a-z, 0-9 and _, and starts with a letter.",
        options => [{app, ["--app"], flag, "Make an application, with a supervisor and a Main class"}]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([Name], Options) ->
    case beamtalk_package_manifest:check_name(unicode:characters_to_binary(Name)) of
        ok -> ok;
        {error, Why} -> beamtalk_build_diagnostic:stop(Why)
    end,
    Kind = case Options of #{app := true} -> "application"; #{} -> "library" end,
    Class = class_name(Name),
    case file:make_dir(Name) of
        ok -> ok;
        {error, eexist} -> beamtalk_build_diagnostic:stop(["Directory '", Name, "' already exists"]);
        {error, Reason} -> beamtalk_build_diagnostic:stop(["Cannot make '", Name, "': ", file:format_error(Reason)])
    end,
    Steps = steps(Kind, Class),
    Common = [{".gitignore", "/_build/\n"}, {"README.md", ["# ", Name, "\n\nA Beamtalk ", Kind, ".\n\n", Steps]}],
    [write(filename:join(Name, File), iolist_to_binary(Text)) || {File, Text} <- Common ++ files(Kind, Name, Class)],
    io:put_chars(["Created ", Kind, " package '", Name, "'\n\nNext steps:\n\n    cd ", Name, "\n", Steps]),
    0.

%% Where a source's lines break depends on the length of the package's name.
write(Path, Text) ->
    {ok, Final} =
        case filename:extension(Path) of
            ".bt" -> beamtalk_syntax:format(Text, beamtalk_build_files:text(Path));
            _ -> {ok, Text}
        end,
    beamtalk_build_files:write(Path, Final).

%% A first class should not hide one of the library's, so `json' gets `JsonLibrary'.
class_name(Name) ->
    Class = lists:flatten([string:titlecase(Word) || Word <- string:lexemes(Name, "_")]),
    {#{names := Library}, _Manifests} = beamtalk_packages:read_index(?LIBRARY),
    case is_map_key(list_to_binary(Class), Library) orelse Class =:= "Self" of
        true -> Class ++ "Library";
        false -> Class
    end.

steps(Kind, Class) ->
    Try = case Kind of "application" -> "run Main run"; "library" -> ["eval '", Class, " greet'"] end,
    [["    beamtalk ", Step, "\n"] || Step <- ["test", Try, "repl"]].

files("library", Name, Class) ->
    [
        {"beamtalk.toml", manifest(Name, [])},
        {"src/" ++ Class ++ ".bt", ["/// The entry point of ", Name, ".\nObject subclass: ", Class, "\n", greet(Name)]},
        {"test/" ++ Class ++ "Test.bt", test(Name, Class)}
    ];
files("application", Name, Class) ->
    Supervisor = Class ++ "AppSup",
    [
        {"beamtalk.toml", manifest(Name, ["[application]\nsupervisor = \"", Supervisor, "\"\n\n"])},
        {"src/" ++ Supervisor ++ ".bt", [
            ["/// The root of the supervision tree of ", Name, ".\nSupervisor subclass: ", Supervisor, "\n"],
            "  /// The actors and supervisors to start, in order.\n  class children -> List => #()\n"
        ]},
        {"src/Main.bt", [
            ["/// The entry point of ", Name, ".\nObject subclass: Main\n", greet(Name), "\n"],
            "  /// Run it with `beamtalk run Main run`.\n  class run => Console printLine: self greet\n"
        ]},
        {"test/MainTest.bt", test(Name, "Main")}
    ].

manifest(Name, Tables) -> ["[package]\nname = \"", Name, "\"\nversion = \"0.1.0\"\n\n", Tables, "[dependencies]\n"].

greet(Name) -> ["  /// Answers a greeting.\n  class greet -> String => ", greeting(Name), "\n"].

test(Name, Class) ->
    Assertion = ["self assert: ", Class, " greet equals: ", greeting(Name)],
    ["TestCase subclass: ", Class, "Test\n  testGreet => ", Assertion, "\n"].

greeting(Name) -> ["\"Hello from ", Name, "!\""].
