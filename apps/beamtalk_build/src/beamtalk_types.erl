%% @doc The type checker. It has a world's declarations, the texts of some sources, and the specs of the Erlang
%% functions that those call. A checker never changes, so any process may use it.
-module(beamtalk_types).

-export([new/1, update/3, findings/2, coverage/2, types/2, recheck/4]).
-export([specs/1, read_specs/2, known_specs/1, still_hold/1, method_text/1, declaration_text/1]).
-export_type([t/0, name/0, text/0, known_specs/0, recheck/0]).

%% What lies deeper in a spec is taken as any term.
-define(SPEC_DEPTH, 2).

-opaque t() :: #{
    world := beamtalk_world:t() | nil,
    sources := reference() | nil,
    calls := [mfa()],
    known := known_specs(),
    specs := [{mfa(), [beamtalk_erlang_specs:clause()]}]
}.
-type name() :: binary().
%% With the compiler's options.
-type text() :: {binary(), map()}.
%% With each file that they were read from, and its stamp.
-type known_specs() :: #{module() => {[{module(), file:filename() | none, term()}], beamtalk_erlang_specs:specs()}}.
%% `checked' has the new findings of each source that was looked at.
-type recheck() :: #{
    causes := [binary()],
    checked := [{name(), [beamtalk_diagnostic:t()], IsDependent :: boolean()}],
    left := non_neg_integer()
}.

%% @doc It need not read again those specs that an earlier checker knew, if they still hold.
-spec new(known_specs()) -> t().
new(Known) -> #{world => nil, sources => nil, calls => [], known => Known, specs => []}.

%% @doc The world has the declarations of all the sources.
-spec update(t(), beamtalk_world:t(), [{name(), text() | nil}]) -> t().
update(#{sources := Before, calls := Earlier, known := Known} = Checker, World, Texts) ->
    {Sources, Added} = beamtalk_nif:update_sources(Before, Texts),
    Calls = lists:umerge(lists:usort(Added), Earlier),
    Now = with_specs(lists:usort([Module || {Module, _, _} <- Added]), Known),
    Specs = [{Call, Clauses} || {M, F, A} = Call <- Calls, #{M := {_, #{{F, A} := Clauses}}} <- [Now]],
    Checker#{world := World, sources := Sources, calls := Calls, known := Now, specs := Specs}.

%% @doc Those of every function, as the checker takes them.
-spec specs(known_specs()) -> [{mfa(), [beamtalk_erlang_specs:clause()]}].
specs(Known) ->
    [{{M, F, A}, Clauses} || {M, {_Files, Specs}} <- maps:to_list(Known), {{F, A}, Clauses} <- maps:to_list(Specs)].

%% @doc A module is read from its source if it has one here, and otherwise from the code path.
-spec read_specs([module()], Sources :: #{module() => file:filename()}) -> known_specs().
read_specs(Modules, Sources) ->
    {Read, _Reader} = lists:mapfoldl(fun read_module/2, beamtalk_erlang_specs:reader(Sources), Modules),
    maps:from_list(Read).

with_specs(Modules, Known) ->
    Unknown =
        [Module || Module <- Modules, not (is_map_key(Module, Known) andalso still_hold(maps:with([Module], Known)))],
    maps:merge(Known, read_specs(Unknown, #{})).

read_module(Module, Reader) ->
    {Specs, Files, After} = beamtalk_erlang_specs:read(Module, Reader),
    Stamps = [{Used, Path, beamtalk_build_specs:stamp(Path)} || {Used, Path} <- maps:to_list(Files)],
    {{Module, {Stamps, shallow(Specs)}}, After}.

shallow(unreadable) ->
    #{};
shallow(Specs) ->
    Cut = fun(Type) -> beamtalk_erlang_specs:cut(Type, ?SPEC_DEPTH) end,
    maps:map(fun(_Function, Clauses) -> [{lists:map(Cut, In), Cut(Out)} || {In, Out} <- Clauses] end, Specs).

-spec known_specs(t()) -> known_specs().
known_specs(#{known := Known, calls := Calls}) -> maps:with([Module || {Module, _, _} <- Calls], Known).

%% @doc Whether no file that they were read from has changed or appeared.
-spec still_hold(known_specs()) -> boolean().
still_hold(Known) ->
    Holds = fun
        ({Module, none, _}) -> code:where_is_file(atom_to_list(Module) ++ ".beam") =:= non_existing;
        ({_Module, Path, Stamp}) -> beamtalk_build_specs:stamp(Path) =:= Stamp
    end,
    lists:all(Holds, lists:usort([File || {Files, _Specs} <- maps:values(Known), File <- Files])).

%% @doc For each source, with `@expect' applied. If the checker itself fails, that is a warning.
-spec findings(t(), [name()]) -> [[beamtalk_diagnostic:t()]].
findings(Checker, Names) ->
    case {beamtalk_nif:check_types(Checker, #{goal => findings, names => Names}), Names} of
        {{ok, Findings}, _} ->
            Findings;
        {{error, Cause}, [Name]} ->
            Message = ["The type checker failed in ", Name, ", which it has left unchecked: ", Cause],
            [[beamtalk_diagnostic:new(warning, internal, nowhere, Message)]];
        {{error, _}, _} ->
            lists:append([findings(Checker, [Name]) || Name <- Names])
    end.

%% @doc For each source, the count of each class's expressions, and those that are Dynamic.
-spec coverage(t(), [name()]) -> [[#{class := atom(), total := non_neg_integer(), dynamic := [map()]}]].
coverage(Checker, Names) -> ask(Checker, #{goal => coverage, names => Names}).

%% @doc For each source, the members of the type of each expression in its methods, by its bytes.
-spec types(t(), [name()]) -> [[{Start :: non_neg_integer(), End :: non_neg_integer(), [Member]}]] when
    Member :: dynamic | {instance, atom(), Arguments :: [list()]} | {symbol | class | protocol, atom()}.
types(Checker, Names) -> ask(Checker, #{goal => types, names => Names}).

%% @doc What is newly found once these facts, and these sources, have changed.
-spec recheck(Before :: t(), After :: t(), [beamtalk_world:key()], [name()]) -> recheck().
recheck(Before, After, Changes, Names) ->
    ask(After, #{goal => recheck, before => Before, changes => Changes, names => Names}).

ask(Checker, Question) ->
    case beamtalk_nif:check_types(Checker, Question) of
        {ok, Answer} -> Answer;
        {error, Cause} -> error({type_checker_failed, Cause})
    end.

%% @doc The text of a method that is compiled already. Empty lines above it keep its lines right.
-spec method_text(#{source := binary(), line := integer(), atom() => term()}) -> binary().
method_text(#{source := Source, line := Line}) ->
    Above = lists:takewhile(fun is_above_method/1, binary:split(Source, <<"\n">>, [global])),
    at_line(Line - length(Above), Source).

is_above_method(Line) ->
    case string:trim(Line, leading) of
        <<"//", _/binary>> -> true;
        <<"@expect", _/binary>> -> true;
        Rest -> Rest =:= <<>>
    end.

%% @doc The same for a class's header and fields.
-spec declaration_text(#{declaration := binary(), line := integer(), atom() => term()}) -> binary().
declaration_text(#{declaration := Text, line := Line}) -> at_line(Line, Text).

at_line(Line, Text) -> <<(binary:copy(<<"\n">>, max(Line - 1, 0)))/binary, Text/binary>>.
