%% @doc Reports what `rebar3 compile' would of a project's Beamtalk files, and writes nothing in it.
-module(beamtalk_rebar3_check).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([run/3]).

-type options() :: #{out := string(), lints => boolean(), primitives => boolean(), atom() => term()}.

%% @doc For the files under `Path'. Tests are left out unless they are asked for, by that or by `lints'.
-spec run(Root :: string(), Path :: string(), options()) -> [beamtalk_build_diagnostic:t()].
run(Root, Path, Options) ->
    case beamtalk_source_tree:read({rebar3, Root}) of
        #{problems := [], parts := Parts} = Contents ->
            Names = lists:uniq([Name || #{package := #{name := Name}} = Part <- Parts, is_wanted(Part, Path, Options)]),
            Found = lists:append([application(Name, Contents, {Root, Path}, Options) || Name <- Names]),
            [Each || #{file := File} = Each <- Found, File =:= nil orelse is_under(filename:join(Root, File), Path)];
        #{problems := Problems} ->
            Problems
    end.

is_under(File, Path) -> beamtalk_build_files:is_under(beamtalk_build_files:absolute(File), Path).

is_wanted(#{role := Role, files := Files, folders := Folders}, Path, Options) ->
    IsAsked = Role =:= sources orelse maps:get(lints, Options, false) orelse
        lists:any(fun(Each) -> is_under(Path, Each) end, Folders),
    Role =/= dependency andalso IsAsked andalso lists:any(fun(File) -> is_under(File, Path) end, Files).

application(Name, #{parts := Parts, erlang := Erlang}, {Root, Path}, Options) ->
    Used = beamtalk_namespace:dependencies(
        Name, maps:from_list([{N, Package} || #{package := #{name := N} = Package} <- Parts])
    ),
    Lent = [Part || #{package := #{name := N}, role := Role} = Part <- Parts, Role =/= tests, lists:member(N, Used)],
    Own = [
        Part
     || #{package := #{name := N}, role := Role} = Part <- Parts,
        N =:= Name,
        Role =:= sources orelse is_wanted(Part, Path, Options)
    ],
    Units = [unit(Part, outline, Root, Options) || Part <- Lent] ++ [unit(Part, check, Root, Options) || Part <- Own],
    Named = [Module || #{files := Files} <- Own, File <- Files, Module <- erlang_modules(File)],
    Native = maps:from_list([{binary_to_atom(Module), unbuilt} || Module <- Named, is_map_key(Module, Erlang)]),
    Results = beamtalk_builder:build(Units, #{built => [beamtalk_packages:read_index(?LIBRARY)], native => Native}),
    lists:append([Diagnostics || #{diagnostics := Diagnostics} <- Results]).

erlang_modules(File) -> map_get(erlang_modules, beamtalk_syntax:survey(beamtalk_build_files:read(File))).

unit(#{package := #{name := Name} = Package, files := Files}, Mode, Root, #{out := Out} = Options) ->
    (maps:with([lints, primitives], Options))#{
        package => Package,
        sources => Files,
        prefix => <<"bt@", Name/binary>>,
        folder => Root,
        base => Root,
        ebin => Out,
        cache => filename:join(Out, "beamtalk.cache"),
        mode => Mode
    }.
