%% @doc Installs built packages and remembers which are installed.
%%
%% A built package has an index, the module `bt@NAME', that holds the manifests of all its files. Installing from it
%% loads none of the package's code.
-module(beamtalk_packages).

-export([install_found/0, read_index/1, install/1, register/1, all/0, find/1, at/1, root_supervisor/1]).
-export_type([package/0, index/0]).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-type package() :: #{name := binary() | nil, dependencies := [binary()], atom() => term()}.
-type index() :: {package(), Manifests :: [binary()]}.

%% @doc Installs the library, and then every application on the code path that has classes.
-spec install_found() -> ok.
install_found() ->
    _ = persistent_term:erase(?MODULE),
    case install([read_index(<<"stdlib">>)]) of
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

-spec read_index(binary()) -> index().
read_index(Name) -> (binary_to_atom(<<"bt@", Name/binary>>)):index().

-spec install([index()]) -> ok | {error, #beamtalk_error{}}.
install([]) ->
    ok;
install(Indexes) ->
    Manifests = [located(binary_to_term(Bytes), Package) || {Package, Files} <- Indexes, Bytes <- Files],
    case beamtalk_loader:install_all(Manifests) of
        ok -> register([Package || {Package, _} <- Indexes]);
        {error, _} = Error -> Error
    end.

located(Manifest, #{name := <<"stdlib">>}) -> Manifest;
located(#{file := File} = Manifest, #{base := Base}) -> Manifest#{path => filename:join(Base, File)}.

%% @doc Records packages whose classes the caller installs.
-spec register([package()]) -> ok.
register(Packages) ->
    Named = [{Name, Package} || #{name := Name} = Package <- Packages, Name =/= nil],
    persistent_term:put(?MODULE, maps:merge(all(), maps:from_list(Named))).

-spec all() -> #{binary() => package()}.
all() -> persistent_term:get(?MODULE, #{}).

-spec find(binary()) -> {ok, package()} | none.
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
