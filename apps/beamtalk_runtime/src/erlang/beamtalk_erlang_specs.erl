%% @doc Reads the `-spec's of an Erlang module from its debug information, as types that stand alone: named types,
%% local and remote, are expanded, records are tuples, and `when' constraints are applied. It loads no code.
-module(beamtalk_erlang_specs).

-export([reader/1, read/2, source_forms/1, alternatives/1, cut/2]).
-export_type([reader/0, specs/0, clause/0, type/0]).

%% Types that refer to each other, as those of a syntax tree do, would expand without bound. In bytes, and in levels.
-define(LARGEST_TYPE, 16384).
-define(DEEPEST_CUT, 4).

-define(BYTE, {integer, 0, 255}).
-define(CHAR, {integer, 0, 16#10ffff}).

-type specs() :: #{{atom(), arity()} => [clause()]}.
-type clause() :: {Parameters :: [type()], Result :: type()}.
%% `recursive' stands where a type refers to itself. Deep text is nested lists of characters and binaries.
%% A union holds no union, and keeps what is named beside `any'. With no alternatives it is `none()'.
-type type() ::
    any | recursive | atom | float | binary | pid | port | reference | tuple | iolist | empty_list
    | {atom, atom()}
    | {integer, integer() | unbounded, integer() | unbounded}
    | {text, flat | deep | bytes}
    | {list, type()}
    | {tuple, [type()]}
    | {map, [{type(), type()}]}
    | {function, arity() | any}
    | {opaque, type()}
    | {union, [type()]}.

-record(reader, {
    paths :: #{module() => file:filename()},
    modules = #{} :: #{module() => {file:filename() | none, Declarations :: map()}},
    %% Of the present call to `read/2'.
    expanded = #{} :: #{term() => type()},
    used = #{} :: #{module() => file:filename() | none}
}).
-record(scope, {module :: module(), variables = #{} :: map(), within = [] :: [term()]}).

-opaque reader() :: #reader{}.

%% @doc A reader opens each beam or source once. It looks on the code path for the modules that `Paths' does not have.
-spec reader(Paths :: #{module() => file:filename()}) -> reader().
reader(Paths) -> #reader{paths = Paths}.

%% @doc The specs of the exported functions, and the files that they were made from.
%% `unreadable' is for a module that is missing, or has no debug information.
-spec read(module(), reader()) -> {specs() | unreadable, #{module() => file:filename() | none}, reader()}.
read(Module, Reader) ->
    {Specs, After} =
        case declarations(Module, Reader#reader{expanded = #{}, used = #{}}) of
            {#{specs := Written}, Opened} ->
                Read = fun({Function, Clauses}, R) -> keyed(Function, clauses(Clauses, #scope{module = Module}, R)) end,
                {Pairs, Done} = lists:mapfoldl(Read, Opened, Written),
                {maps:from_list(Pairs), Done};
            {#{}, Opened} ->
                {unreadable, Opened}
        end,
    {Specs, After#reader.used, After}.

keyed(Key, {Value, Reader}) -> {{Key, Value}, Reader}.

-spec alternatives(type()) -> [type()].
alternatives({union, Types}) -> Types;
alternatives(Type) -> [Type].

%% @doc The type with `any' for whatever lies inside more than `Depth' lists, tuples and maps.
-spec cut(type(), integer()) -> type().
cut(_Type, Depth) when Depth < 0 -> any;
cut({union, Types}, Depth) -> union([cut(Type, Depth) || Type <- Types]);
cut({opaque, Type}, Depth) -> {opaque, cut(Type, Depth)};
cut({list, Type}, Depth) -> {list, cut(Type, Depth - 1)};
cut({tuple, Types}, Depth) -> {tuple, [cut(Type, Depth - 1) || Type <- Types]};
cut({map, Pairs}, Depth) -> {map, lists:usort([{cut(K, Depth - 1), cut(V, Depth - 1)} || {K, V} <- Pairs])};
cut(Type, _Depth) -> Type.

%%% Files

declarations(Module, #reader{modules = Modules, used = Used} = Reader) ->
    case Modules of
        #{Module := {Path, Declarations}} ->
            {Declarations, Reader#reader{used = Used#{Module => Path}}};
        #{} ->
            Path = path(Module, Reader),
            declarations(Module, Reader#reader{modules = Modules#{Module => {Path, open(Path)}}})
    end.

path(Module, #reader{paths = Paths}) when is_map_key(Module, Paths) ->
    maps:get(Module, Paths);
path(Module, _Reader) ->
    %% A module that is preloaded, compiled for coverage or loaded from memory does not know its file.
    Known = code:which(Module),
    case is_list(Known) andalso filename:extension(Known) =:= ".beam" andalso filelib:is_regular(Known) of
        true -> Known;
        false -> on_code_path(Module)
    end.

on_code_path(Module) ->
    case code:where_is_file(atom_to_list(Module) ++ ".beam") of
        non_existing -> none;
        Path -> Path
    end.

open(none) ->
    #{};
open(Path) ->
    case forms(filename:extension(Path), Path) of
        {ok, Forms, Exports} ->
            Attributes = [{Kind, Value} || {attribute, _, Kind, Value} <- Forms],
            Specs = [{function(Key), Clauses} || {spec, {Key, Clauses}} <- Attributes],
            Exported = [Spec || {Function, _} = Spec <- Specs, lists:member(Function, Exports)],
            maps:from_list([{specs, Exported} | lists:flatmap(fun definition/1, Attributes)]);
        error ->
            #{}
    end.

forms(".erl", Path) ->
    Forms = source_forms(Path),
    {ok, Forms, [Function || {attribute, _, export, Some} <- Forms, Function <- Some]};
forms(_Beam, Path) ->
    case beam_lib:chunks(Path, [abstract_code, exports]) of
        {ok, {_, [{abstract_code, {_, Forms}}, {exports, Exports}]}} -> {ok, Forms, Exports};
        _ -> error
    end.

%% @doc Those of an Erlang source, with `{error, _}' for what cannot be read.
-spec source_forms(file:filename()) -> [tuple()].
source_forms(Path) ->
    Folder = filename:dirname(Path),
    Includes = [Folder, filename:join(Folder, "include"), filename:join(Folder, "../include")],
    case epp:parse_file(Path, [{includes, Includes}]) of
        {ok, Forms} -> Forms;
        Failure -> [Failure]
    end.

function({_Module, Name, Arity}) -> {Name, Arity};
function(Function) -> Function.

definition({Kind, {Name, Form, Parameters}}) when Kind =:= type; Kind =:= opaque; Kind =:= nominal ->
    [{{Name, length(Parameters)}, {Kind, [Variable || {var, _, Variable} <- Parameters], Form}}];
definition({record, {Name, Fields}}) ->
    [{{{record, Name}, 0}, {type, [], {type, 0, tuple, [{atom, 0, Name} | lists:map(fun field/1, Fields)]}}}];
definition(_Attribute) ->
    [].

field({typed_record_field, _Field, Form}) -> Form;
field(_Untyped) -> {type, 0, any, []}.

%%% Expansion

clauses(Forms, Scope, Reader) -> lists:mapfoldl(fun(Form, R) -> clause(Form, Scope, R) end, Reader, Forms).

clause({type, _, bounded_fun, [Function, Constraints]}, Scope, Reader) ->
    Bounds = [{Name, {bound, Form}} || {type, _, constraint, [_, [{var, _, Name}, Form]]} <- Constraints],
    clause(Function, Scope#scope{variables = maps:from_list(Bounds)}, Reader);
clause({type, _, 'fun', [{type, _, product, Parameters}, Result]}, Scope, Reader) ->
    {[ResultType | Types], After} = types([Result | Parameters], Scope, Reader),
    {{Types, ResultType}, After}.

types(Forms, Scope, Reader) -> lists:mapfoldl(fun(Form, R) -> type(Form, Scope, R) end, Reader, Forms).

type({ann_type, _, [_Name, Form]}, Scope, Reader) ->
    type(Form, Scope, Reader);
type({var, _, Name}, #scope{variables = Variables} = Scope, Reader) ->
    case Variables of
        #{Name := {bound, Form}} -> type(Form, Scope#scope{variables = Variables#{Name := recursive}}, Reader);
        #{} -> {maps:get(Name, Variables, any), Reader}
    end;
type({user_type, _, Name, Arguments}, Scope, Reader) ->
    named(Scope#scope.module, Name, Arguments, Scope, Reader);
type({remote_type, _, [{atom, _, Module}, {atom, _, Name}, Arguments]}, Scope, Reader) ->
    named(Module, Name, Arguments, Scope, Reader);
type({type, _, record, [{atom, _, Name} | _Refinements]}, Scope, Reader) ->
    named(Scope#scope.module, {record, Name}, [], Scope, Reader);
type({type, _, range, [Low, High]}, _Scope, Reader) ->
    {{integer, integer(Low), integer(High)}, Reader};
type({type, _, 'fun', [{type, _, product, Parameters}, _Result]}, _Scope, Reader) ->
    {{function, length(Parameters)}, Reader};
type({type, _, map, Associations}, Scope, Reader) when is_list(Associations) ->
    {Pairs, After} = lists:mapfoldl(fun({type, _, _, Pair}, R) -> types(Pair, Scope, R) end, Reader, Associations),
    {{map, [{Key, Value} || [Key, Value] <- Pairs]}, After};
type({type, _, Name, any}, _Scope, Reader) ->
    {built_in(Name), Reader};
type({type, _, Name, Arguments}, Scope, Reader) ->
    {Types, After} = types(Arguments, Scope, Reader),
    {built_in(Name, Types), After};
type({atom, _, Atom}, _Scope, Reader) ->
    {{atom, Atom}, Reader};
type(Form, _Scope, Reader) when element(1, Form) =:= integer; element(1, Form) =:= char; element(1, Form) =:= op ->
    {{integer, integer(Form), integer(Form)}, Reader};
type(_Unknown, _Scope, Reader) ->
    {any, Reader}.

integer(Form) ->
    {value, Integer, _} = erl_eval:expr(Form, erl_eval:new_bindings()),
    Integer.

named(Module, Name, Forms, #scope{within = Within} = Scope, Reader) ->
    {Arguments, #reader{expanded = Expanded} = Ready} = types(Forms, Scope, Reader),
    Key = {Module, Name, Arguments},
    case lists:member({Module, Name, length(Arguments)}, Within) of
        true ->
            {recursive, Ready};
        false when is_map_key(Key, Expanded) ->
            {maps:get(Key, Expanded), Ready};
        false ->
            {Type, After} = expand(Key, Within, Ready),
            {Type, After#reader{expanded = maps:put(Key, Type, After#reader.expanded)}}
    end.

expand({Module, Name, Arguments}, Within, Reader) ->
    Arity = length(Arguments),
    case declarations(Module, Reader) of
        {#{{Name, Arity} := {Kind, Parameters, Form}}, Opened} ->
            Variables = maps:from_list(lists:zip(Parameters, Arguments)),
            Scope = #scope{module = Module, variables = Variables, within = [{Module, Name, Arity} | Within]},
            {Type, After} = type(Form, Scope, Opened),
            {declared(Kind, Name, bounded(Type, ?DEEPEST_CUT)), After};
        {#{}, Opened} ->
            {any, Opened}
    end.

%% Text of one byte to a character is told from other lists of bytes by its name, as `calendar:rfc3339_string()' is.
declared(opaque, _Name, Type) ->
    {opaque, cut(Type, 1)};
declared(_Kind, Name, Type) ->
    case is_atom(Name) andalso lists:suffix("string", atom_to_list(Name)) of
        true -> union(lists:map(fun bytes_as_text/1, alternatives(Type)));
        false -> Type
    end.

bytes_as_text({list, Element} = Type) ->
    case lists:all(fun({integer, _, High}) -> High =< 255; (_Other) -> false end, alternatives(Element)) of
        true -> {text, bytes};
        false -> Type
    end;
bytes_as_text(Type) ->
    Type.

bounded(Type, Depth) ->
    case Depth > 0 andalso erlang:external_size(Type) > ?LARGEST_TYPE of
        true -> bounded(cut(Type, Depth), Depth - 1);
        false -> Type
    end.

built_in(union, Types) -> union(Types);
built_in(tuple, Types) -> {tuple, Types};
built_in(Name, [?CHAR]) when Name =:= list; Name =:= nonempty_list -> {text, flat};
built_in(Name, [Element | _Tail]) when
    Name =:= list;
    Name =:= nonempty_list;
    Name =:= maybe_improper_list;
    Name =:= nonempty_improper_list;
    Name =:= nonempty_maybe_improper_list
->
    case alternatives(Element) -- [binary] of
        [recursive, ?CHAR] -> {text, deep};
        _ -> {list, Element}
    end;
built_in(Name, _Arguments) ->
    built_in(Name).

built_in(Name) when Name =:= atom; Name =:= module; Name =:= node -> atom;
built_in(Name) when Name =:= float; Name =:= pid; Name =:= port; Name =:= reference; Name =:= tuple -> Name;
built_in(Name) when Name =:= binary; Name =:= nonempty_binary; Name =:= bitstring; Name =:= nonempty_bitstring ->
    binary;
built_in(Name) when Name =:= string; Name =:= nonempty_string -> {text, flat};
built_in(Name) when Name =:= list; Name =:= nonempty_list -> {list, any};
built_in(Name) when Name =:= maybe_improper_list; Name =:= nonempty_maybe_improper_list -> {list, any};
built_in(Name) when Name =:= none; Name =:= no_return -> {union, []};
built_in(Name) when Name =:= 'fun'; Name =:= function -> {function, any};
built_in(Name) when Name =:= byte; Name =:= arity -> ?BYTE;
built_in(Name) when Name =:= boolean; Name =:= bool -> union([{atom, true}, {atom, false}]);
built_in(char) -> ?CHAR;
built_in(integer) -> {integer, unbounded, unbounded};
built_in(non_neg_integer) -> {integer, 0, unbounded};
built_in(pos_integer) -> {integer, 1, unbounded};
built_in(neg_integer) -> {integer, unbounded, -1};
built_in(number) -> union([built_in(integer), float]);
built_in(timeout) -> union([built_in(non_neg_integer), {atom, infinity}]);
built_in(identifier) -> union([pid, port, reference]);
built_in(mfa) -> {tuple, [atom, atom, ?BYTE]};
built_in(nil) -> empty_list;
built_in(iolist) -> iolist;
built_in(iodata) -> union([binary, iolist]);
built_in(map) -> {map, [{any, any}]};
built_in(_Term) -> any.

union(Types) ->
    case lists:usort(lists:flatmap(fun alternatives/1, Types)) of
        [Only] -> Only;
        Alternatives -> {union, Alternatives}
    end.
