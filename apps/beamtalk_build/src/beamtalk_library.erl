%% @doc Builds the class library into `beamtalk_stdlib'. `scripts/build-library' runs it.
-module(beamtalk_library).

-export([main/0]).

%% @doc With BEAMTALK_KEEP_GOING set, errors do not fail the build, and their files keep their last good code.
-spec main() -> no_return().
main() ->
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    [Root] = init:get_plain_arguments(),
    Diagnostics =
        case beamtalk_build_diagnostic:catching(fun() -> build(Root) end) of
            {ok, Result} -> beamtalk_builder:news(Result);
            {error, Errors} -> Errors
        end,
    [io:format("~ts~n~n", [Rendered]) || #{rendered := Rendered} <- Diagnostics],
    case lists:usort([File || #{severity := error, file := File} <- Diagnostics]) of
        [] ->
            halt(0);
        Files ->
            io:format("The class library has errors in:~n~ts", [[io_lib:format("  ~ts~n", [File]) || File <- Files]]),
            halt(case os:getenv("BEAMTALK_KEEP_GOING") of false -> 1; _ -> 0 end)
    end.

build(Root) ->
    Folder = filename:join(Root, "stdlib"),
    Ebin = filename:dirname(code:which(beamtalk_packages)),
    Source = filename:join(Root, "apps/beamtalk_stdlib/src/beamtalk_stdlib.app.src"),
    {ok, [{application, _, Keys}]} = file:consult(Source),
    Unit = #{
        package => #{
            name => <<"stdlib">>,
            version => list_to_binary(proplists:get_value(vsn, Keys)),
            description => list_to_binary(proplists:get_value(description, Keys)),
            dependencies => []
        },
        sources => beamtalk_build_files:find(Folder, "**/*.bt"),
        prefix => <<"bt@stdlib">>,
        folder => Folder,
        base => Root,
        ebin => Ebin,
        cache => filename:join(filename:dirname(Ebin), ".rebar3/beamtalk.cache"),
        mode => build,
        index => true,
        prune => true,
        primitives => true
    },
    [Result] = beamtalk_builder:build([Unit], #{built => [], report => fun report/1}),
    {ok, Result}.

report({compiling, _Package, Stale, _All}) when Stale > 0 ->
    io:format("Compiling ~b of the library's files~n", [Stale]);
report(_Event) ->
    ok.
