%% @doc The first pass of a build: reads each source, names its module and finds what it declares.
-module(beamtalk_build_sources).

-export([scan/2, facts/3, declared/1]).
-export_type([source/0, outline/0]).

-type outline() :: #{facts := [beamtalk_build_facts:fact()], words := [binary()], lines := #{atom() => pos_integer()}}.
-type source() :: #{file := binary(), module := module(), text := binary(), hash := binary(), outline := outline()}.

-define(LONGEST_MODULE_NAME, 200).

-spec scan(beamtalk_builder:unit(), beamtalk_build_cache:entries()) -> [source()].
scan(#{sources := Paths, base := Base} = Unit, Entries) ->
    Read = fun({Path, Module}) ->
        File = beamtalk_build_files:text(beamtalk_build_files:relative(Path, Base)),
        Text = beamtalk_build_files:read(Path),
        {#{file => File, module => Module, text => Text, hash => erlang:md5(Text)}, maps:get(File, Entries, none)}
    end,
    Options = options(Unit),
    Outline = fun({Source, Entry}) -> Source#{outline => outline(Source, Entry, Options)} end,
    beamtalk_build_jobs:map(Outline, lists:map(Read, lists:zip(Paths, modules(Unit)))).

outline(#{hash := Hash}, #{hash := Hash, outline := Outline}, _Options) ->
    Outline;
outline(#{file := File, module := Module, text := Text}, Entry, Options) ->
    Words = beamtalk_syntax:class_names(Text),
    case {beamtalk_compiler:outline(Text, Options#{file => File, module => Module}), Entry} of
        {{ok, #{classes := Classes, protocols := Protocols, aliases := Aliases} = Manifest}, _} ->
            Lines = [{Name, Line} || #{name := Name, line := Line} <- Classes ++ Protocols ++ Aliases],
            #{facts => beamtalk_build_facts:of_manifest(Manifest), words => Words, lines => maps:from_list(Lines)};
        %% Compiling the file reports its errors. What it last declared keeps them from spreading to other files.
        {{error, _}, #{outline := Previous}} ->
            Previous#{words := Words};
        {{error, _}, none} ->
            #{facts => [], words => Words, lines => #{}}
    end.

%% @doc A source's facts, about run-time names.
-spec facts(source(), beamtalk_builder:unit(), beamtalk_namespace:packages()) -> [beamtalk_build_facts:fact()].
facts(#{outline := #{facts := Written, words := Words}} = Source, #{package := #{name := Package}} = Unit, Packages) ->
    case beamtalk_namespace:options(Words, Package, Packages) of
        #{class_names := Names} when map_size(Names) =:= 0 ->
            Written;
        Naming ->
            map_get(facts, outline(Source, maps:with([outline], Source), maps:merge(options(Unit), Naming)))
    end.

options(#{package := #{name := Package}} = Unit) ->
    #{package => Package, primitives => maps:get(primitives, Unit, false)}.

%% @doc The classes, protocols and aliases among some facts.
-spec declared([beamtalk_build_facts:fact()]) -> [{atom(), public | internal}].
declared(Facts) ->
    [{Name, visibility(Declaration)} || {{_Kind, Name}, Declaration} <- Facts].

visibility(#{internal := true}) ->
    internal;
visibility(Declaration) ->
    case lists:member(internal, maps:get(modifiers, Declaration, [])) of
        true -> internal;
        false -> public
    end.

%% `util/PriceList.bt' is `Prefix@util@price_list'. A hash of the path tells apart names that come out alike.
modules(#{sources := Paths, folder := Folder, prefix := Prefix}) ->
    Relative = [beamtalk_build_files:text(beamtalk_build_files:relative(Path, Folder)) || Path <- Paths],
    Names = [module_name(Prefix, File) || File <- Relative],
    Alike = sets:from_list(Names -- lists:usort(Names), [{version, 2}]),
    Module = fun(Name, File) ->
        case sets:is_element(Name, Alike) of
            true -> binary_to_atom(<<Name/binary, "@", (binary:encode_hex(erlang:md5(File)))/binary>>);
            false -> binary_to_atom(Name)
        end
    end,
    lists:zipwith(Module, Names, Relative).

module_name(Prefix, File) ->
    Snake = beamtalk_class_name:snake_case(filename:rootname(File)),
    Name = <<Prefix/binary, "@", <<<<(in_module_name(Byte))>> || <<Byte>> <= Snake>>/binary>>,
    binary:part(Name, 0, min(byte_size(Name), ?LONGEST_MODULE_NAME)).

in_module_name(Kept) when Kept >= $a, Kept =< $z; Kept >= $0, Kept =< $9 -> Kept;
in_module_name($/) -> $@;
in_module_name(_Other) -> $_.
