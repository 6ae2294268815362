%% @doc Builds the class library into `beamtalk_stdlib', from the repository that the application came in.
-module(beamtalk_library).

-export([main/0, build/0]).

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

build(Root) ->
    Folder = filename:join(Root, "stdlib"),
    Source = filename:join(Root, "apps/beamtalk_stdlib/src/beamtalk_stdlib.app.src"),
    {ok, [{application, _, Keys}]} = file:consult(Source),
    Unit = #{
        package => #{
            name => <<"stdlib">>,
            version => list_to_binary(proplists:get_value(vsn, Keys)),
            description => list_to_binary(proplists:get_value(description, Keys)),
            dependencies => [],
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
    [Result] = beamtalk_builder:build([Unit], #{built => [], report => fun report/1}),
    beamtalk_builder:news(Result).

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
