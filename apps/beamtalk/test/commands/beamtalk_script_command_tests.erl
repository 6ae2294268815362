%% @doc Programs without a package, and packages without Beamtalk.
-module(beamtalk_script_command_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [says/3, manifest/1]).

programs_test_() -> beamtalk_test_package:tests([fun a_script/1, fun crashes_are_logged_once/1, fun an_executable/1]).

a_script(Folder) ->
    Script = [
        "#!/usr/bin/env beamtalk\r\n"
        "Value subclass: Guest\r\n  field: name = \"\"\r\n\r\n"
        "Actor subclass: Door\r\n  greet: guest => Transcript show: \"Hello, {guest name}\"; cr\r\n\r\n"
        "door := Door spawn\r\n"
        "Program arguments do: [:name | door greet: (Guest name: name)]\r\n"
        "Program exit: Program arguments size"
    ],
    beamtalk_test_command:write(
        Folder, [{"greet", Script}, {"fails.bt", "1 + 1\n3 fly\n"}, {"broken.bt", "1\n2 + ]\n"}]
    ),
    says(["./greet", "Ada", "--help"], Folder, #{status => 2, out => "Hello, Ada\nHello, --help\n"}),
    says(["check", "greet"], Folder, #{lacks => ["warning"]}),
    says(["fails.bt"], Folder, #{status => 1, err_has => ["does not understand 'fly'", "fails.bt:2"]}),
    says(["broken.bt"], Folder, #{status => 1, err_has => ["broken.bt:2:5"]}),
    says(["absent.bt"], Folder, #{status => 1, err_has => ["Cannot read absent.bt"]}).

crashes_are_logged_once(Folder) ->
    Script =
        "Actor subclass: Vase\n  class crashesOnError => true\n  drop => self error: \"cracked\"\n"
        "  class supervisionPolicy => #temporary\n"
        "DynamicSupervisor subclass: Shelf\n  class childClass => Vase\n"
        "shelf := Shelf supervise unwrap\n"
        "vase := shelf startChild unwrap. vase drop!\n"
        "[shelf count > 0] whileTrue: [Timer sleep: 1]\n"
        "shelf startChild unwrap stop: #sold\n"
        "[shelf count > 0] whileTrue: [Timer sleep: 1]\n"
        "vase := Vase spawn. Erlang erlang unlink: vase pid. vase stop: #lost\n",
    beamtalk_test_command:write(Folder, [{"vase.bt", Script}]),
    says(["check", "vase.bt"], Folder, #{}),
    {_, _, Log} = says(["vase.bt"], Folder, #{}),
    ?assertEqual(
        <<
            "error: An actor ends, since Vase>>drop failed: cracked\n  at Vase>>drop (vase.bt:3)\n"
            "error: Shelf has lost its child 'Vase', which ended with the reason sold\n"
            "error: An actor of Vase stops with the reason lost\n"
        >>,
        Log
    ).

an_executable(Folder) ->
    Main =
        "Object subclass: Main\n  class main: words =>\n"
        "    words isEmpty ifTrue: [words fly]\n"
        "    Console printLine: \"{Program commandName} {Erlang helper twice: words}\"\n    Program exit: 3\n",
    Helper = "-module(helper).\n-export([twice/1]).\ntwice(List) -> List ++ List.\n",
    Files = [{"beamtalk.toml", manifest("shop")}, {"src/Main.bt", Main}, {"native/helper.erl", Helper}],
    beamtalk_test_command:write(Folder, Files),
    says(["build", "--escript"], Folder, #{status => 2, err_has => ["--entry"]}),
    says(["build", "--escript", "--entry", "Mane main:"], Folder, #{status => 1, err_has => ["'Mane' not found"]}),
    says(["build", "--escript", "--entry", "Main main"], Folder, #{status => 1, err_has => ["no class method 'main'"]}),
    says(["build", "--escript", "--entry", "Main main:", "-o", "out/till"], Folder, #{}),
    [ok = file:del_dir_r(filename:join(Folder, Gone)) || Gone <- ["_build", "src"]],
    Port = open_port({spawn_executable, filename:join(Folder, "out/till")}, [{args, ["-x"]}, {line, 80}, exit_status]),
    ?assertEqual({data, {eol, "till #(\"-x\", \"-x\")"}}, receive {Port, Line} -> Line end),
    ?assertEqual({exit_status, 3}, receive {Port, Status} -> Status end),
    Failing = open_port({spawn_executable, filename:join(Folder, "out/till")}, [{line, 80}, stderr_to_stdout]),
    ?assertEqual({data, {eol, "Error: List does not understand 'fly'"}}, receive {Failing, Report} -> Report end).
