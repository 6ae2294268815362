%% @doc Builds the Beamtalk files of an application in a rebar3 project, for the plugin. The application is a package
%% with no manifest: it sees the classes of the applications that it depends on.
-module(beamtalk_rebar3).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([build/1]).

-type application() :: #{
    name := binary(),
    %% Those of its .app.src file.
    keys := [{atom(), term()}],
    uses := [binary()],
    folder := string(),
    sources := [string()],
    tests := [string()],
    ebin := string(),
    %% The applications that the project tells `rebar3 shell' not to reload.
    spared => [atom()],
    warn := fun((unicode:chardata()) -> term())
}.

%% @doc Inside `rebar3 shell', also brings the changed classes into the running system.
-spec build(application()) -> ok | error.
build(#{name := Name, ebin := Ebin, warn := Warn} = Application) ->
    beamtalk_shell_reload:take_over(binary_to_atom(Name), Ebin, maps:get(spared, Application, [])),
    {_, Diagnostics} = beamtalk_build_diagnostic:catching(fun() -> {ok, diagnostics(Application)} end),
    lists:foreach(fun(Each) -> Warn([beamtalk_diagnostic:render(Each, place_first), $\n]) end, Diagnostics),
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true -> error;
        false -> ok
    end.

diagnostics(#{name := Name, uses := Uses, sources := Sources, tests := Tests} = Application) ->
    %% A dependency's files are compiled before the hook that builds the library.
    _ = beamtalk_packages:is_built(?LIBRARY) orelse beamtalk_library:build(),
    Dependencies = lists:usort(lists:filter(fun beamtalk_packages:is_built/1, Uses)),
    Package = (package(Application, Dependencies))#{erlang_specs => erlang_specs(Application)},
    Units = [unit(<<"bt@", Name/binary>>, Sources, Package, Application)] ++
        [unit(<<"bt_test@", Name/binary>>, Tests, Package, Application) || Tests =/= []],
    Options = #{built => indexes([?LIBRARY | Dependencies], #{}), types => not is_fetched(Application)},
    [Own | _] = Results = beamtalk_builder:build(Units, Options),
    Tests =/= [] andalso write_test_module(Application),
    News = lists:flatmap(fun beamtalk_builder:news/1, Results),
    case is_running() andalso not beamtalk_build_diagnostic:has_errors(News) of
        true -> News ++ beamtalk_install:install([Own], changed);
        false -> News
    end.

%% A dependency is built where it was fetched to, while a project's own sources lie outside the folder of its beams.
is_fetched(#{folder := Folder, ebin := Ebin}) ->
    beamtalk_build_files:is_under(
        beamtalk_build_files:absolute(Folder), filename:dirname(beamtalk_build_files:absolute(Ebin))
    ).

package(#{name := Name, keys := Keys, folder := Folder}, Dependencies) ->
    #{
        name => Name,
        version => text(proplists:get_value(vsn, Keys)),
        description => text(proplists:get_value(description, Keys)),
        dependencies => Dependencies,
        root => beamtalk_build_files:text(beamtalk_build_files:absolute(Folder))
    }.

%% Those of every application in the project, its dependencies and its checkouts, since a release may hold any of them
%% and a patch may call it. rebar3 has compiled their Erlang by now.
erlang_specs(#{ebin := Ebin}) ->
    Profile = filename:dirname(filename:dirname(filename:dirname(Ebin))),
    Folders = [filename:join(Profile, Folder) || Folder <- filelib:wildcard("{checkouts,lib}/*/ebin", Profile)],
    %% A dependency that is a part of a repository has its beams deeper down.
    Deeper = [Folder || Folder <- code:get_path(), lists:prefix(Profile, Folder)],
    Beams = beamtalk_build_specs:beams_in(lists:uniq(Folders ++ Deeper)),
    term_to_binary(
        beamtalk_build_specs:collect(Beams, filename:join(Profile, "beamtalk_specs.cache")), [deterministic]
    ).

%% A version may be an instruction to rebar3, such as `git'.
text(Value) when is_list(Value) -> unicode:characters_to_binary(Value);
text(_Other) -> <<>>.

unit(Prefix, [First | _] = Folders, Package, #{folder := Folder, ebin := Ebin}) ->
    #{
        package => Package,
        sources => beamtalk_build_files:sources(Folder, Folders),
        prefix => Prefix,
        folder => beamtalk_build_files:absolute(First),
        base => beamtalk_build_files:absolute("."),
        ebin => Ebin,
        cache => filename:join([filename:dirname(Ebin), ".rebar3", binary_to_list(Prefix) ++ ".cache"]),
        mode => build,
        index => true,
        prune => true,
        %% Code that is replaced, by `r3:do' or an upgrade, stays loaded for what still runs it.
        versioned => true
    }.

indexes([], Found) ->
    maps:values(Found);
indexes([Name | Rest], Found) when is_map_key(Name, Found) ->
    indexes(Rest, Found);
indexes([Name | Rest], Found) ->
    {#{dependencies := More}, _Manifests} = Index = beamtalk_packages:read_index(Name),
    indexes(More ++ Rest, Found#{Name => Index}).

%% EUnit asks every module of an application for its tests, and this one answers with the TestCase classes.
write_test_module(#{name := Name, ebin := Ebin}) ->
    Module = binary_to_atom(<<Name/binary, "_bt_tests">>),
    Tests = cerl:c_call(cerl:c_atom(beamtalk_eunit), cerl:c_atom(application), [cerl:abstract(Name)]),
    Beam = beamtalk_generated_module:beam(Module, beamtalk_test_, Tests),
    beamtalk_build_files:write(filename:join(Ebin, atom_to_list(Module) ++ ".beam"), Beam).

is_running() -> lists:keymember(beamtalk_workspace, 1, application:which_applications()).
