%% @doc The type checker's pass of a build. Inference crosses files, so a unit is checked whole, unless nothing that it
%% can see has changed. That keeps the findings of an incremental build those of a clean one.
-module(beamtalk_build_findings).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([start/2, await/1, checker/2]).
-export_type([pending/0]).

-opaque pending() :: erpc:request_id() | none.

%% @doc It runs beside the compiler.
-spec start(map(), map()) -> pending().
start(#{is_judged := true} = Unit, Context) ->
    Needed =
        {maps:with([scanned, cache, mode, levels], Unit), maps:with([world, version, force, seen, packages], Context)},
    erpc:send_request(node(), fun() -> findings(Needed) end);
start(_Unit, _Context) ->
    none.

%% @doc By file, at the levels that the package gives them.
-spec await(pending()) -> #{binary() => [beamtalk_diagnostic:t()]}.
await(none) -> #{};
await(Request) -> erpc:receive_response(Request).

-spec checker(map(), map()) -> beamtalk_types:t().
checker(Unit, Context) -> checker(Unit, Context, #{}).

findings({#{scanned := Sources, cache := Cache, mode := Mode} = Unit, #{version := Version} = Context}) ->
    Path = Cache ++ ".types",
    Digest = digest(Sources, Context),
    Last =
        case Context of
            #{force := true} -> #{};
            #{} -> beamtalk_build_cache:read(Path, Version)
        end,
    Known = maps:get(specs, Last, #{}),
    Found =
        case maps:get(digest, Last, none) =:= Digest andalso beamtalk_types:still_hold(Known) of
            true ->
                map_get(findings, Last);
            false ->
                Checker = checker(Unit, Context, Known),
                Files = lists:sort([File || #{file := File} <- Sources]),
                Fresh = maps:from_list(lists:zip(Files, beamtalk_types:findings(Checker, Files))),
                remember(
                    Mode,
                    Path,
                    Version,
                    #{digest => Digest, findings => Fresh, specs => beamtalk_types:known_specs(Checker)}
                ),
                Fresh
        end,
    maps:map(fun(_File, Each) -> beamtalk_build_diagnostic:with_levels(Each, maps:get(levels, Unit, #{})) end, Found).

remember(build, Path, Version, Entries) -> beamtalk_build_cache:write(Path, Version, Entries);
remember(check, _Path, _Version, _Entries) -> ok.

digest(Sources, #{seen := Seen}) ->
    Parts = fun
        ({built, _Package, Manifests}) -> Manifests;
        ({sources, Each}) ->
            [[Hash, term_to_binary(Options, [deterministic])] || #{hash := Hash, options := Options} <- Each]
    end,
    erlang:md5(lists:map(Parts, Seen ++ [{sources, Sources}])).

checker(#{scanned := Sources}, #{world := World, seen := Seen, packages := Packages}, Known) ->
    Texts = lists:append([texts(Each, Packages) || Each <- Seen ++ [{sources, Sources}]]),
    beamtalk_types:update(beamtalk_types:new(Known), World, Texts).

texts({sources, Sources}, _Packages) ->
    lists:keysort(1, [{File, {Text, Options}} || #{file := File, text := Text, options := Options} <- Sources]);
%% The library annotates everything, so its bodies would add nothing.
texts({built, ?LIBRARY, _Manifests}, _Packages) ->
    [];
texts({built, Package, Manifests}, Packages) ->
    lists:append([manifest_texts(binary_to_term(Manifest), Package, Packages) || Manifest <- Manifests]).

manifest_texts(#{file := File, classes := Classes, extensions := Extensions}, Package, Packages) ->
    Text = fun(Name, Source, Input) ->
        Names = beamtalk_namespace:options(beamtalk_syntax:class_names(Source), Package, Packages),
        {
            iolist_to_binary(io_lib:format("~w", [Name])),
            {Source, Names#{file => File, package => Package, input => Input}}
        }
    end,
    [Text(Name, beamtalk_types:declaration_text(Class), file) || #{name := Name} = Class <- Classes] ++
        [
            Text({Class, Side, Selector}, beamtalk_types:method_text(Method), {method, Class, Side})
         || #{class := Class, side := Side, selector := Selector} = Method <-
                Extensions ++ [Own || #{methods := Methods} <- Classes, Own <- Methods]
        ].
