%% @doc The first pass of a build: reads each source, names its module and finds what it declares.
-module(beamtalk_build_sources).

-export([scan/2]).

-define(LONGEST_MODULE_NAME, 200).

%% @doc Each source also has its `file' and the `hash' of its text. One that has not changed is not parsed.
-spec scan(beamtalk_builder:unit(), beamtalk_build_cache:entries()) -> [beamtalk_driver:source()].
scan(#{sources := Paths, base := Base, package := #{name := Package}} = Unit, Entries) ->
    Defaults = #{primitives => false, cover => false, lints => false},
    Shared = maps:merge(Defaults#{package => Package}, maps:with([input | maps:keys(Defaults)], Unit)),
    Read = fun(Path, Module) ->
        File = beamtalk_build_files:text(beamtalk_build_files:relative(Path, Base)),
        Text = beamtalk_build_files:read(Path),
        Source = #{
            file => File,
            text => Text,
            hash => erlang:md5(Text),
            options => Shared#{file => File, module => Module},
            levels => maps:get(levels, Unit, #{})
        },
        {Source, maps:with([hash, outline], maps:get(File, Entries, #{}))}
    end,
    beamtalk_build_jobs:map(fun outline/1, lists:zipwith(Read, Paths, modules(Unit))).

outline({#{hash := Hash} = Source, #{hash := Hash, outline := Outline}}) -> Source#{outline => Outline};
outline({Source, Entry}) -> beamtalk_driver:scan(Source, maps:get(outline, Entry, none)).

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
