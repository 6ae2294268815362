%% @doc Lays out the build of a package: which files are compiled together, and where their beams go.
-module(beamtalk_project_plan).

-export([make/2, native/1]).
-export_type([options/0]).

-type options() :: #{
    %% Where to write in place of `_build'. The package's own folder is then left untouched.
    out => string(),
    mode => build | check,
    force => boolean(),
    types => boolean(),
    primitives => boolean(),
    %% Whether the package's own sources count their statements. It needs an `out' that no other build uses.
    cover => boolean(),
    lints => boolean(),
    report => fun((beamtalk_builder:event() | {fetching, binary()}) -> term()),
    %% Files that see the package's classes without being part of its application, such as its tests.
    extra => [string()],
    %% Takes only the extra files, whose beams go straight into this folder.
    only_into => string() | none,
    %% How the extra files are read.
    input => file | script,
    native_tests => boolean()
}.
-type native() :: {Owner :: binary() | tests, Folder :: string(), beamtalk_native_build:place()}.
-type plan() :: #{
    manifests := [beamtalk_package_manifest:t()],
    units := [beamtalk_builder:unit()],
    native := [native()]
}.

%% @doc Also fetches git dependencies and pins them.
-spec make(string() | none, options()) -> plan().
make(none, #{out := Out} = Options) ->
    Package = #{name => nil, dependencies => []},
    Unit = extra_unit(Package, #{}, beamtalk_build_files:absolute("."), Out, Options),
    #{manifests => [], units => [Unit], native => []};
make(Root, #{out := Out} = Options) ->
    {Manifests, _Pins} = resolve(Root, Out, Options),
    plan(Root, Manifests, Out, Options);
make(Root, Options) ->
    Out = filename:join(Root, "_build"),
    {Manifests, Pins} = resolve(Root, Out, Options),
    Pins =:= unchanged orelse beamtalk_lock:write(Root, Pins),
    plan(Root, Manifests, Out, Options).

resolve(Root, Out, Options) ->
    beamtalk_dependencies:resolve(Root, Out, maps:get(report, Options, fun(_Event) -> ok end)).

plan(Root, Manifests, Out, Options) ->
    #{levels := Levels} = Own = lists:last(Manifests),
    Units = [unit(Manifest, Root, Out, Options) || Manifest <- Manifests],
    Extra = [extra_unit(package(Own), Levels, Root, Out, Options) || maps:get(extra, Options, []) =/= []],
    Native = [
        {Name, filename:join(Folder, "native"), Place#{application => application(Name, Out)}}
     || #{name := Name, root := Folder} = Manifest <- Manifests,
        Place <- [place(Folder, Root, output(Manifest, Root, Out), Options)]
    ],
    NativeTests = [
        {tests, filename:join(Root, "native/test"), place(Root, Root, filename:join(Out, "test"), Options)}
     || maps:get(native_tests, Options, false)
    ],
    #{manifests => Manifests, units => Units ++ Extra, native => Native ++ NativeTests}.

%% @doc The package's own Erlang code.
-spec native(string()) -> {string(), beamtalk_native_build:place()}.
native(Root) -> {filename:join(Root, "native"), place(Root, Root, filename:join(Root, "_build/dev"), #{})}.

place(Folder, Root, Output, Options) ->
    #{
        native => filename:join(Folder, "native"),
        base => Root,
        ebin => filename:join(Output, "ebin"),
        force => maps:get(force, Options, false)
    }.

application(Name, Out) -> filename:join([Out, "lib", binary_to_list(Name)]).

output(#{root := Root}, Root, Out) -> filename:join(Out, "dev");
output(#{name := Name}, _Root, Out) -> filename:join([Out, "deps", binary_to_list(Name)]).

unit(#{name := Name, root := Folder, levels := Levels} = Manifest, Root, Out, Options) ->
    {Mode, Apart} =
        case Options of
            #{only_into := _, extra := Extra} -> {outline, Extra};
            #{} -> {maps:get(mode, Options, build), []}
        end,
    Output = output(Manifest, Root, Out),
    #{
        package => package(Manifest),
        sources => beamtalk_build_files:sources(Folder, ["src"]) -- Apart,
        prefix => <<"bt@", Name/binary>>,
        folder => filename:join(Folder, "src"),
        base => Root,
        ebin => filename:join(Output, "ebin"),
        cache => filename:join(Output, "beamtalk.cache"),
        mode => Mode,
        index => true,
        prune => true,
        cover => Folder =:= Root andalso maps:get(cover, Options, false),
        primitives => maps:get(primitives, Options, false),
        lints => maps:get(lints, Options, false),
        levels => Levels
    }.

extra_unit(Package, Levels, Root, Out, #{extra := Files} = Options) ->
    Place =
        case Options of
            #{only_into := Ebin} -> #{prefix => <<"bt">>, folder => filename:dirname(hd(Files)), ebin => Ebin};
            #{} -> #{prefix => <<"bt_test">>, folder => Root, ebin => filename:join(Out, "test/ebin"), partial => true}
        end,
    Place#{
        package => Package,
        sources => Files,
        input => maps:get(input, Options, file),
        base => Root,
        cache => filename:join(Out, "test/beamtalk.cache"),
        mode => maps:get(mode, Options, build),
        primitives => maps:get(primitives, Options, false),
        lints => maps:get(lints, Options, false),
        levels => Levels
    }.

package(#{root := Root, dependencies := Dependencies} = Manifest) ->
    Kept = maps:with([name, version, description, licenses, strict, supervisor], Manifest),
    Kept#{root => beamtalk_build_files:text(Root), dependencies => [Name || {Name, _Origin} <- Dependencies]}.
