%% @doc Installs built packages and remembers which are installed.
%%
%% A built package has an index, the module `bt@NAME', that holds the manifests of all its files. Installing the
%% library from its index loads none of its code.
-module(beamtalk_packages).

-export([install_found/0, is_built/1, read_index/1, read_test_index/1, install/1, manifests/1, register/1]).
-export([all/0, find/1, at/1, root_supervisor/1]).
-export_type([package/0, index/0]).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-type package() :: #{name := binary() | nil, dependencies := [binary()], atom() => term()}.
-type index() :: {package(), Manifests :: [binary()]}.

%% @doc Installs the library, and then every application on the code path that has classes.
-spec install_found() -> ok.
install_found() ->
    _ = persistent_term:erase(?MODULE),
    case install([read_index(?LIBRARY)]) of
        ok -> ok;
        {error, Broken} -> logger:error("The class library did not install: ~ts", [beamtalk_error:format(Broken)])
    end,
    case install([read_index(Name) || Name <- lists:usort(lists:flatmap(fun indexed/1, code:get_path()))]) of
        ok -> ok;
        {error, Error} -> logger:error("Some Beamtalk classes did not install: ~ts", [beamtalk_error:format(Error)])
    end.

%% An application's beams are in `NAME/ebin', or in a release in `NAME-VERSION/ebin'.
indexed(Ebin) ->
    [Name | _] = string:split(filename:basename(filename:dirname(Ebin)), "-"),
    case erl_prim_loader:read_file_info(filename:join(Ebin, "bt@" ++ Name ++ ".beam")) of
        {ok, _} -> [list_to_binary(Name)];
        error -> []
    end.

%% @doc Whether the package's index is on the code path.
-spec is_built(binary()) -> boolean().
is_built(Name) -> code:which(binary_to_atom(<<"bt@", Name/binary>>)) =/= non_existing.

%% @doc A package may have `parts' that lie in other applications, and counts those that are on the code path.
-spec read_index(binary()) -> index().
read_index(Name) ->
    {#{names := Own} = Package, Manifests} = index(<<"bt@", Name/binary>>),
    Parts = [index(<<"bt@", Part/binary>>) || Part <- maps:get(parts, Package, []), is_built(Part)],
    {Names, More} = lists:unzip(Parts),
    {Package#{names := lists:foldl(fun maps:merge/2, Own, Names)}, lists:append([Manifests | More])}.

%% @doc The index of the tests of an application in a rebar3 project.
-spec read_test_index(binary()) -> index().
read_test_index(Name) -> index(<<"bt_test@", Name/binary>>).

index(Name) ->
    Module = binary_to_atom(Name),
    forget_if_rebuilt(Module),
    Module:index().

%% @doc Installs packages that are not running yet, all or none.
-spec install([index()]) -> ok | {error, #beamtalk_error{}}.
install([]) ->
    ok;
install(Indexes) ->
    Decoded = [{Package, manifests(Index)} || {Package, _} = Index <- Indexes],
    Manifests = lists:append([Own || {_, Own} <- Decoded]),
    [forget_if_rebuilt(Module) || #{module := Module} <- Manifests],
    %% Once loaded, the code is safe from a later build, which replaces or deletes beams.
    Programs = [Manifest || #{path := _} = Manifest <- Manifests],
    _ = code:ensure_modules_loaded([M || #{module := M} <- Programs] ++ beamtalk_preload:library_modules(Programs)),
    case beamtalk_workspace_api:define(Manifests) of
        ok -> remember(Decoded);
        {error, _} = Error -> Error
    end.

%% Code from before the applications were restarted would not match the manifests of a later build.
forget_if_rebuilt(Module) ->
    erlang:module_loaded(Module) andalso code:module_status(Module) =:= modified andalso
        begin
            _ = code:purge(Module),
            code:delete(Module)
        end.

%% @doc Each with the `path' of its source, unless it is the library's, which is never edited in place.
-spec manifests(index()) -> [beamtalk_manifest:t()].
manifests({#{name := ?LIBRARY}, Encoded}) ->
    lists:map(fun erlang:binary_to_term/1, Encoded);
manifests({#{base := Base}, Encoded}) ->
    [
        Manifest#{path => Path, source_file => Path}
     || Bytes <- Encoded, #{file := File} = Manifest <- [binary_to_term(Bytes)], Path <- [filename:join(Base, File)]
    ].

%% @doc Records packages whose classes the caller installs.
-spec register([index()]) -> ok.
register(Indexes) -> remember([{Package, manifests(Index)} || {Package, _} = Index <- Indexes]).

remember(Decoded) ->
    [
        beamtalk_conversion_table:add({package, Name}, binary_to_term(Specs))
     || {#{name := Name, erlang_specs := Specs}, _} <- Decoded
    ],
    Named = [{Name, Package#{files => files(Own)}} || {#{name := Name} = Package, Own} <- Decoded, Name =/= nil],
    persistent_term:put(?MODULE, maps:merge(all(), maps:from_list(Named))).

files(Manifests) ->
    maps:from_list([
        {File, (maps:with([module, path, source_hash], Manifest))#{
            classes => [Name || #{name := Name} <- Classes],
            extensions => [{Class, Side, Selector} || #{class := Class, side := Side, selector := Selector} <- Methods]
        }}
     || #{file := File, classes := Classes, extensions := Methods} = Manifest <- Manifests
    ]).

-spec all() -> #{binary() => package()}.
all() -> persistent_term:get(?MODULE, #{}).

-spec find(binary() | nil) -> {ok, package()} | none.
find(Name) ->
    case all() of
        #{Name := Package} -> {ok, Package};
        #{} -> none
    end.

%% @doc The installed package whose folder has this absolute path.
-spec at(file:filename_all()) -> {ok, package()} | none.
at(Root) ->
    Wanted = filename:join(Root, <<>>),
    case [Package || #{root := Own} = Package <- maps:values(all()), Own =:= Wanted] of
        [Package | _] -> {ok, Package};
        [] -> none
    end.

%% @doc The supervisor that a package's `[application]' names, if it is running.
-spec root_supervisor(binary()) -> {ok, pid()} | none.
root_supervisor(Name) ->
    case application:get_env(binary_to_atom(Name), root_supervisor) of
        {ok, Pid} -> {ok, Pid};
        undefined -> none
    end.
