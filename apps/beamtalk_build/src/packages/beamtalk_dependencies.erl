%% @doc Finds, and if need be fetches, every package that a package depends on.
-module(beamtalk_dependencies).

-export([resolve/3]).

-record(walk, {
    root :: string(),
    out :: string() | none,
    report :: fun(({fetching, binary()}) -> term()),
    locked :: beamtalk_lock:t(),
    pins = #{} :: beamtalk_lock:t(),
    origins = #{} :: #{binary() => {beamtalk_package_manifest:origin(), WantedBy :: binary()}},
    found = [] :: [beamtalk_package_manifest:t()]
}).

%% @doc Answers the manifests, each after those of its dependencies, and the pins if they differ from the lock file's.
%% Git dependencies that are not in the package's `_build' yet are cloned under `Out', or with `none' left out.
-spec resolve(string(), string() | none, fun(({fetching, binary()}) -> term())) ->
    {[beamtalk_package_manifest:t()], unchanged | beamtalk_lock:t()}.
resolve(Root, Out, Report) ->
    Locked = beamtalk_lock:read(Root),
    Start = #walk{root = Root, out = Out, report = Report, locked = Locked},
    #walk{found = Found, pins = Pins} = visit(beamtalk_package_manifest:read(Root, Root), [], Start),
    {lists:reverse(Found), if Pins =:= Locked -> unchanged; true -> Pins end}.

visit(#{name := Name, dependencies := Dependencies} = Manifest, Above, Walk) ->
    Follow = fun(Dependency, SoFar) -> follow(Dependency, Manifest, Above ++ [Name], SoFar) end,
    Done = lists:foldl(Follow, Walk, Dependencies),
    Done#walk{found = [Manifest | Done#walk.found]}.

follow({Name, Origin}, #{name := Parent} = Manifest, Chain, #walk{origins = Origins} = Walk) ->
    lists:member(Name, Chain) andalso
        refuse(Name, Manifest, ["is in a dependency cycle: ", lists:join(" -> ", Chain ++ [Name])]),
    case Origins of
        #{Name := {Origin, _}} ->
            Walk;
        #{Name := {Other, WantedBy}} ->
            refuse(Name, Manifest, ["is ", describe(Origin), " here, but ", describe(Other), " for ", WantedBy]);
        #{} ->
            case locate(Name, Origin, Manifest, Walk) of
                {Folder, Located} ->
                    Own = read(Name, Folder, Manifest, Walk),
                    visit(Own, Chain, Located#walk{origins = Origins#{Name => {Origin, Parent}}});
                absent ->
                    Walk
            end
    end.

read(Name, Folder, Parent, #walk{root = Root}) ->
    filelib:is_regular(filename:join(Folder, "beamtalk.toml")) orelse
        refuse(Name, Parent, ["has no beamtalk.toml in ", beamtalk_build_files:text(Folder)]),
    case beamtalk_package_manifest:read(Folder, Root) of
        #{name := Name} = Manifest -> Manifest;
        #{name := Other} -> refuse(Name, Parent, ["is a package that calls itself '", Other, "'"])
    end.

locate(_Name, {path, Folder}, _Parent, Walk) ->
    {Folder, Walk};
locate(Name, {git, _, _}, _Parent, #walk{root = Root, out = none} = Walk) ->
    case filelib:is_dir(kept(Root, Name)) of
        true -> {kept(Root, Name), Walk};
        false -> absent
    end;
locate(Name, {git, _, _} = Git, Parent, #walk{root = Root, out = Out, locked = Locked, pins = Pins} = Walk) ->
    Kept = kept(Root, Name),
    Fresh = filename:join([Out, "deps", binary_to_list(Name)]),
    {Folder, Commit} =
        case {maps:find({Name, Git}, Locked), beamtalk_git:head(Kept)} of
            {{ok, Pinned}, Pinned} -> {Kept, Pinned};
            {{ok, Pinned}, _} -> {Fresh, fetch(Name, setelement(3, Git, {rev, Pinned}), Fresh, Parent, Walk)};
            {error, _} -> {Fresh, fetch(Name, Git, Fresh, Parent, Walk)}
        end,
    {Folder, Walk#walk{pins = Pins#{{Name, Git} => Commit}}}.

kept(Root, Name) -> filename:join([Root, "_build", "deps", binary_to_list(Name)]).

fetch(Name, {git, Url, Reference}, Folder, #{root := From} = Parent, #walk{report = Report}) ->
    Report({fetching, Name}),
    case beamtalk_git:fetch(Url, Reference, From, Folder) of
        {ok, Commit} -> Commit;
        {error, Why} -> refuse(Name, Parent, ["cannot be fetched from ", Url, ": ", Why])
    end.

describe({path, Folder}) -> beamtalk_build_files:text(Folder);
describe({git, Url, {Kind, Reference}}) -> [Url, " at ", atom_to_list(Kind), " ", Reference].

-spec refuse(binary(), beamtalk_package_manifest:t(), unicode:chardata()) -> no_return().
refuse(Name, #{document := Toml}, Why) ->
    beamtalk_toml:refuse([<<"dependencies">>, Name], Toml, ["Dependency '", Name, "' ", Why]).
