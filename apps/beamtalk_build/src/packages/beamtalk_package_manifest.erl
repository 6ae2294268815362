%% @doc Reads and checks a `beamtalk.toml'.
-module(beamtalk_package_manifest).

-export([read/2, check_name/1]).
-export_type([t/0, origin/0, git/0]).

-type git() :: {git, Url :: binary(), {tag | branch | rev, binary()}}.
-type origin() :: {path, string()} | git().
-type t() :: #{
    name := binary(),
    version := binary(),
    description := binary(),
    licenses := [binary()],
    strict := boolean(),
    supervisor => binary(),
    dependencies := [{binary(), origin()}],
    levels := beamtalk_build_diagnostic:levels(),
    root := string(),
    document := beamtalk_toml:document(),
    warnings := [beamtalk_build_diagnostic:t()]
}.

-define(RESERVED,
    "beamtalk stdlib kernel runtime workspace compiler common_test crypto dialyzer eunit inets mnesia observer "
    "public_key sasl ssh ssl tools xmerl beamtalk_build beamtalk_compiler beamtalk_runtime beamtalk_stdlib "
    "beamtalk_repl beamtalk_workspace"
).

%% @doc Stops the build at the first fault. Diagnostics give paths from `Base'.
-spec read(string(), string()) -> t().
read(Root, Base) ->
    Toml = beamtalk_toml:read(filename:join(Root, "beamtalk.toml"), Base),
    refuse_unsupported(Toml),
    Manifest = #{
        name => name([<<"package">>, <<"name">>], value("package.name", string, required, Toml), Toml),
        version => version(Toml),
        description => value("package.description", string, <<>>, Toml),
        licenses => value("package.licenses", strings, [], Toml),
        strict => value("package.strict-deps", boolean, false, Toml),
        dependencies => [dependency(Name, Root, Toml) || Name <- keys("dependencies", Toml)],
        levels => maps:from_list([level(Category, Toml) || Category <- keys("diagnostics", Toml)]),
        root => Root,
        document => Toml,
        warnings => unknown_keys(Toml)
    },
    case value("application", table, none, Toml) of
        none -> Manifest;
        _ -> Manifest#{supervisor => value("application.supervisor", string, required, Toml)}
    end.

-spec check_name(binary()) -> ok | {error, unicode:chardata()}.
check_name(Name) ->
    Invalid = ["Invalid package name '", Name, "': "],
    case {matches(Name, "[a-z][a-z0-9_]{0,63}"), lists:member(binary_to_list(Name), string:lexemes(?RESERVED, " "))} of
        {true, false} -> ok;
        {true, true} -> {error, [Invalid, "it is reserved"]};
        {false, _} -> {error, [Invalid, "use 1 to 64 of a-z, 0-9 and _, starting with a letter"]}
    end.

name(Keys, Name, Toml) ->
    case check_name(Name) of
        ok -> Name;
        {error, Message} -> beamtalk_toml:refuse(Keys, Toml, Message)
    end.

version(Toml) ->
    Version = value("package.version", string, required, Toml),
    matches(Version, "\\d+\\.\\d+\\.\\d+") orelse
        beamtalk_toml:refuse(path("package.version"), Toml, ["Invalid version '", Version, "': use major.minor.patch"]),
    Version.

refuse_unsupported(Toml) ->
    keys("registry", Toml) =:= [] orelse
        beamtalk_toml:refuse([<<"registry">>], Toml, "The package registry is not supported: use path or git"),
    case keys("native.dependencies", Toml) of
        [] ->
            ok;
        [Name | _] ->
            Message = ["hex dependencies are not supported: to use '", Name, "', build the package with rebar3"],
            beamtalk_toml:refuse(path("native.dependencies") ++ [Name], Toml, Message)
    end.

dependency(Name, Root, Toml) ->
    Keys = [<<"dependencies">>, name([<<"dependencies">>, Name], Name, Toml)],
    Given = beamtalk_toml:get(Keys, Toml),
    case has_nul(Given) orelse origin(Given) of
        true -> beamtalk_toml:refuse(Keys, Toml, ["Dependency '", Name, "' has a NUL character"]);
        {path, Path} -> {Name, {path, beamtalk_build_files:absolute(filename:absname(Path, Root))}};
        {git, _, _} = Git -> {Name, Git};
        {error, Why} -> beamtalk_toml:refuse(Keys, Toml, ["Dependency '", Name, "' ", Why])
    end.

%% The system would take it for the end of the text.
has_nul(#{} = Table) -> lists:any(fun has_nul/1, maps:values(Table));
has_nul(Value) -> is_binary(Value) andalso binary:match(Value, <<0>>) =/= nomatch.

origin(Version) when is_binary(Version) ->
    {error, "names a version, and the package registry is not supported: give a path or a git address"};
origin(#{<<"path">> := Path} = Table) when is_binary(Path), map_size(Table) =:= 1 ->
    {path, Path};
origin(#{<<"git">> := Url} = Table) when is_binary(Url) ->
    case maps:to_list(maps:remove(<<"git">>, Table)) of
        [{<<"tag">>, Tag}] when is_binary(Tag) -> {git, Url, {tag, Tag}};
        [{<<"branch">>, Branch}] when is_binary(Branch) -> {git, Url, {branch, Branch}};
        [{<<"rev">>, Commit}] when is_binary(Commit) -> {git, Url, {rev, Commit}};
        _ -> {error, "needs exactly one of tag, branch and rev beside git, as a string, and nothing else"}
    end;
origin(_Other) ->
    {error, "must be { path = \"...\" } or { git = \"...\", tag = \"...\" }"}.

level(Category, Toml) ->
    Keys = [<<"diagnostics">>, Category],
    Levels = #{<<"off">> => off, <<"lint">> => lint, <<"hint">> => hint, <<"warn">> => warning, <<"error">> => error},
    case maps:find(beamtalk_toml:get(Keys, Toml), Levels) of
        {ok, Level} ->
            {binary:replace(Category, <<"-">>, <<"_">>, [global]), Level};
        error ->
            Choices = " must be \"off\", \"lint\", \"hint\", \"warn\" or \"error\"",
            beamtalk_toml:refuse(Keys, Toml, ["diagnostics.", Category, Choices])
    end.

unknown_keys(Toml) ->
    Known = [
        {"", "package dependencies application native diagnostics registry"},
        {"package", "name version description licenses strict-deps"},
        {"application", "supervisor"},
        {"native", "dependencies"}
    ],
    [
        beamtalk_build_diagnostic:new(warning, beamtalk_toml:place(Keys, Toml), ["Unknown key ", lists:join(".", Keys)])
     || {Table, Names} <- Known,
        Key <- keys(Table, Toml) -- string:lexemes(list_to_binary(Names), " "),
        Keys <- [path(Table) ++ [Key]]
    ].

keys(Table, Toml) -> lists:sort(maps:keys(value(Table, table, #{}, Toml))).

value(Dotted, Type, Default, Toml) ->
    case {beamtalk_toml:get(path(Dotted), Toml), Type} of
        {undefined, _} when Default =:= required -> beamtalk_toml:refuse(path(Dotted), Toml, [Dotted, " is missing"]);
        {undefined, _} -> Default;
        {Value, _} ->
            {Holds, Wanted} = type(Type, Value),
            Holds orelse beamtalk_toml:refuse(path(Dotted), Toml, [Dotted, " must be ", Wanted]),
            Value
    end.

type(string, Value) -> {is_binary(Value), "a string"};
type(strings, Value) -> {is_list(Value) andalso lists:all(fun is_binary/1, Value), "an array of strings"};
type(boolean, Value) -> {is_boolean(Value), "true or false"};
type(table, Value) -> {is_map(Value), "a table"}.

path(Dotted) -> string:lexemes(list_to_binary(Dotted), ".").

matches(Text, Pattern) -> re:run(Text, ["\\A", Pattern, "\\z"], [{capture, none}]) =:= match.
