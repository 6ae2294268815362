-module(beamtalk_build_specs_tests).

-include_lib("eunit/include/eunit.hrl").

stripped_module_answers_alike_test() ->
    in_folder(fun(Folder) ->
        Beam = compile(Folder, specs_stripped, "-spec f() -> string(). f() -> \"hi\"."),
        store(Folder),
        {ok, _} = beam_lib:strip(Beam),
        ?assertEqual(<<"hi">>, call(specs_stripped))
    end).

reloaded_module_is_followed_test() ->
    in_folder(fun(Folder) ->
        compile(Folder, specs_reloaded, "-spec f() -> string(). f() -> \"hi\"."),
        store(Folder),
        ?assertEqual(<<"hi">>, call(specs_reloaded)),
        compile(Folder, specs_reloaded, "-spec f() -> [byte()]. f() -> \"ho\"."),
        {module, _} = code:load_file(specs_reloaded),
        ?assertEqual("ho", call(specs_reloaded))
    end).

change_to_a_remote_type_is_followed_test() ->
    in_folder(fun(Folder) ->
        Define =
            fun(Type) -> compile(Folder, specs_types, ["-export_type([t/0]). -type t() :: ", Type, ". f() -> 1."]) end,
        Define("string()"),
        compile(Folder, specs_user, "-spec f() -> specs_types:t(). f() -> \"hi\"."),
        store(Folder),
        ?assertEqual(<<"hi">>, call(specs_user)),
        Define("[byte()]"),
        store(Folder),
        ?assertEqual("hi", call(specs_user))
    end).

in_folder(Test) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        true = code:add_patha(Folder),
        try Test(Folder) after code:del_path(Folder) end
    end).

compile(Folder, Module, Body) ->
    Path = filename:join(Folder, atom_to_list(Module)),
    ok = file:write_file(Path ++ ".erl", ["-module(", atom_to_list(Module), "). -export([f/0]). ", Body, "\n"]),
    {ok, Module} = compile:file(Path, [debug_info, report, {outdir, Folder}]),
    Path ++ ".beam".

store(Folder) ->
    Stored = beamtalk_build_specs:collect(beamtalk_build_specs:beams_in([Folder]), filename:join(Folder, "cache")),
    beamtalk_conversion_table:add(?MODULE, Stored).

call(Module) -> beamtalk_ffi:call(Module, f, []).
