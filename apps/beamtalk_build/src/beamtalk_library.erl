%% @doc Builds the class library into `beamtalk_stdlib', from the repository that the application came in.
%%
%% The workspace's classes are a part of the library that goes into its application, and so is left out with it.
-module(beamtalk_library).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([main/0, build/0, sources/1]).

-define(CLASSES, "stdlib").
-define(WORKSPACE_CLASSES, "apps/beamtalk_workspace/classes/workspace").
-define(WORKSPACE_PART, "stdlib@workspace").

%% @doc For `scripts/build-library'.
-spec main() -> no_return().
main() ->
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    [Root] = init:get_plain_arguments(),
    {_, Diagnostics} = beamtalk_build_diagnostic:catching(fun() -> {ok, build(Root)} end),
    [io:format("~ts~n~n", [beamtalk_diagnostic:render(Each, full)]) || Each <- Diagnostics],
    case lists:usort([File || #{severity := error, file := File} <- Diagnostics]) of
        [] ->
            halt(0);
        Files ->
            io:format("The class library has errors in:~n~ts", [[io_lib:format("  ~ts~n", [File]) || File <- Files]]),
            halt(1)
    end.

%% @doc For a dependency, which is built in place in its clone.
-spec build() -> [beamtalk_build_diagnostic:t()].
build() -> build(beamtalk_build_files:absolute(filename:join(ebin(), "../../.."))).

%% @doc Its files, in a copy of the repository or of a release.
-spec sources(string()) -> [string()].
sources(Root) -> beamtalk_build_files:sources(Root, [?CLASSES, ?WORKSPACE_CLASSES]).

build(Root) ->
    Folder = filename:join(Root, ?CLASSES),
    Source = filename:join(Root, "apps/beamtalk_stdlib/src/beamtalk_stdlib.app.src"),
    {ok, [{application, _, Keys}]} = file:consult(Source),
    Unit = #{
        package => #{
            name => ?LIBRARY,
            version => list_to_binary(proplists:get_value(vsn, Keys)),
            description => list_to_binary(proplists:get_value(description, Keys)),
            dependencies => [],
            parts => [<<?WORKSPACE_PART>>],
            erlang_specs => term_to_binary(erlang_specs(), [deterministic])
        },
        sources => beamtalk_build_files:find(Folder, "**/*.bt"),
        prefix => <<"bt@stdlib">>,
        folder => Folder,
        base => Root,
        ebin => ebin(),
        cache => cache("beamtalk.cache"),
        mode => build,
        index => true,
        prune => true,
        primitives => true
    },
    Parts = workspace_part(Unit, Root),
    [_ | Built] =
        Results = beamtalk_builder:build([Unit | Parts], #{built => [], types => false, report => fun report/1}),
    lists:foreach(fun write_index/1, lists:zip(Parts, Built)),
    lists:flatmap(fun beamtalk_builder:news/1, Results).

workspace_part(Library, Root) ->
    Folder = filename:join(Root, ?WORKSPACE_CLASSES),
    [
        Library#{
            sources := beamtalk_build_files:find(Folder, "*.bt"),
            prefix := <<"bt@", ?WORKSPACE_PART>>,
            folder := Folder,
            ebin := filename:dirname(Beam),
            cache := cache("workspace.cache"),
            index := false
        }
     || [_ | _] = Beam <- [code:where_is_file("beamtalk_workspace.beam")]
    ].

%% The index of a part is only its names and manifests.
write_index({#{prefix := Prefix, ebin := Ebin}, #{package := #{names := Names}, manifests := Manifests}}) ->
    Beam = beamtalk_generated_module:beam(binary_to_atom(Prefix), index, cerl:abstract({Names, Manifests})),
    Path = filename:join(Ebin, binary_to_list(Prefix) ++ ".beam"),
    case file:read_file(Path) of
        {ok, Beam} -> ok;
        _ -> beamtalk_build_files:write(Path, Beam)
    end.

%% Those of all OTP, since a patch may call any of it, and those of the Erlang that the library itself calls.
erlang_specs() ->
    Otp = [Folder || Folder <- code:get_path(), lists:prefix(code:lib_dir(), Folder)],
    Own = [ebin(), filename:dirname(code:which(beamtalk_ffi))],
    beamtalk_build_specs:collect(beamtalk_build_specs:beams_in(Own ++ Otp), cache("specs.cache")).

cache(Name) -> filename:join([filename:dirname(ebin()), ".rebar3", Name]).

ebin() -> filename:dirname(code:which(beamtalk_packages)).

report({compiling, _Package, Stale, _All}) when Stale > 0 ->
    io:format("Compiling ~b of the library's files~n", [Stale]);
report(_Event) ->
    ok.
