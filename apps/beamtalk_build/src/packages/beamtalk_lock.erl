%% @doc `beamtalk.lock', which pins the commit of each git dependency.
-module(beamtalk_lock).

-export([read/1, write/2]).
-export_type([t/0]).

-define(KINDS, #{<<"tag">> => tag, <<"branch">> => branch, <<"rev">> => rev}).

-type t() :: #{{Name :: binary(), beamtalk_package_manifest:git()} => Commit :: binary()}.

-spec read(string()) -> t().
read(Root) ->
    case filelib:is_regular(path(Root)) of
        true -> pins(beamtalk_toml:read(path(Root), Root));
        false -> #{}
    end.

pins(Toml) ->
    try
        case beamtalk_toml:get([<<"package">>], Toml) of
            undefined -> #{};
            Entries -> maps:from_list(lists:map(fun pin/1, Entries))
        end
    catch
        error:_Malformed ->
            Message = "beamtalk.lock is damaged: restore it, or delete it to pin the dependencies again",
            beamtalk_toml:refuse([<<"package">>], Toml, Message)
    end.

pin(#{<<"name">> := Name, <<"url">> := Url, <<"reference">> := Written, <<"sha">> := Commit}) ->
    [Kind, Reference] = binary:split(Written, <<":">>),
    {match, _} = re:run(Commit, "\\A[0-9a-f]{40,64}\\z"),
    {{Name, {git, Url, {maps:get(Kind, ?KINDS), Reference}}}, Commit}.

-spec write(string(), t()) -> ok.
write(Root, Pins) ->
    Heading = "# Written by beamtalk. Commit it; delete an entry to move that dependency on.\n",
    beamtalk_build_files:write(path(Root), [Heading | lists:map(fun entry/1, lists:sort(maps:to_list(Pins)))]).

entry({{Name, {git, Url, {Kind, Reference}}}, Commit}) ->
    Written = <<(atom_to_binary(Kind))/binary, ":", Reference/binary>>,
    Fields = [{"name", Name}, {"url", Url}, {"reference", Written}, {"sha", Commit}],
    ["\n[[package]]\n", [[Key, " = ", beamtalk_toml:quote(Value), "\n"] || {Key, Value} <- Fields]].

path(Root) -> filename:join(Root, "beamtalk.lock").
