%% @doc `Binary serialize:' and its reverse: Erlang's external term format, with each library value in a form that
%% means the same in another run. Every form that a release has written is read here.
-module(beamtalk_serialized).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([write/1, read/3]).

%% Their instances hold something that lives only in this VM. Each module has `stored/1' and `restored/1'.
-define(HANDLES, #{
    'Random' => beamtalk_random,
    'stdlib@ReadStream' => beamtalk_read_stream,
    'stdlib@WriteStream' => beamtalk_write_stream
}).

-spec write(term()) -> binary().
write(Value) ->
    Bytes = term_to_binary(Value),
    case binary:match(Bytes, [atom_to_binary(Name) || Name <- [beamtalk_block | maps:keys(?HANDLES)]]) of
        nomatch -> Bytes;
        _ -> term_to_binary(map_objects(fun stored/1, beamtalk_stored_block:within(Value)))
    end.

stored(#{?TAG := Class} = Object) ->
    case ?HANDLES of
        #{Class := Module} -> map_objects(fun stored/1, Module:stored(Object), inside);
        _ -> Object
    end.

%% @doc The first value, and the number of bytes that it took. Only `trusted' bytes may make new Symbols.
-spec read(term(), trusted | untrusted, beamtalk_argument:place()) -> {term(), pos_integer()}.
read(Bytes, Trust, Place) ->
    try
        {Value, Used} = beamtalk_stored_block:reading(Bytes, fun() -> decode(Bytes, Trust) end),
        {map_objects(fun restored/1, Value), Used}
    catch
        throw:{unknown_symbol, Name} ->
            beamtalk_argument:reject(Place, [
                "The bytes hold the Symbol #", Name, ", which no installed class names. Symbols are never freed, so ",
                "use 'deserializeTrusted:' only if the bytes are your own."
            ]);
        error:Reason when Reason =/= beamtalk_too_many_symbols ->
            beamtalk_argument:refuse("the bytes of 'Binary serialize:'", Bytes, Place)
    end.

decode(Bytes, trusted) ->
    check_new_symbols(Bytes),
    binary_to_term(Bytes, [used]);
decode(Bytes, untrusted) ->
    try
        binary_to_term(Bytes, [safe, used])
    catch
        error:badarg -> decode_with_new_names(Bytes)
    end.

%% A Symbol takes three bytes or more, so most data need not be searched.
check_new_symbols(Bytes) ->
    case beamtalk_capacity:has_room_for_symbols(byte_size(Bytes) div 3) of
        true ->
            ok;
        false ->
            case beamtalk_external_term:mark_unknown_atoms(Bytes) of
                {[], _, _} -> ok;
                {Names, _, _} -> beamtalk_capacity:check_symbols(length(lists:usort(Names)))
            end
    end.

%% A name in a class's code becomes a Symbol only when the code is loaded.
decode_with_new_names(Bytes) ->
    case beamtalk_external_term:mark_unknown_atoms(Bytes) of
        {[], _, _} -> ok;
        _ -> load_installed_code()
    end,
    {_, Marked, Used} = beamtalk_external_term:mark_unknown_atoms(Bytes),
    Value = map_objects(fun without_unknown_frames/1, binary_to_term(Marked, [safe])),
    case beamtalk_external_term:marked_atom(Value) of
        none -> {Value, Used};
        Name -> throw({unknown_symbol, Name})
    end.

load_installed_code() ->
    Library = [Module || App <- [beamtalk_runtime, beamtalk_stdlib], Module <- modules_of(App)],
    Classes = [Module || Class <- beamtalk_class:all(), Module <- code_of(beamtalk_class:info(Class))],
    Methods = [Module || #{module := Module} <- beamtalk_method:all()],
    Modules = lists:usort([erl_posix_msg | Library ++ Classes ++ Methods]),
    _ = code:ensure_modules_loaded([Module || Module <- Modules, Module =/= nil, not erlang:module_loaded(Module)]),
    ok.

modules_of(App) ->
    {ok, Modules} = application:get_key(App, modules),
    Modules.

code_of(none) -> [];
code_of(Info) -> maps:values(maps:with([module, native], Info)).

%% An exception's trace names the code of the run that raised it, some of which no later run has.
without_unknown_frames(#{error := Error, stacktrace := Stack} = Exception) when element(1, Error) =:= beamtalk_error ->
    Exception#{stacktrace := [Frame || Frame <- Stack, beamtalk_external_term:marked_atom(Frame) =:= none]};
without_unknown_frames(Object) ->
    Object.

%% The clauses after the first read the forms of 0.5.0.
restored(#{?TAG := Class} = Object) when is_map_key(Class, ?HANDLES) ->
    (map_get(Class, ?HANDLES)):restored(Object);
restored(#{?TAG := 'Array', data := Indexed}) when is_map(Indexed) ->
    beamtalk_array:from_list([map_get(Index, Indexed) || Index <- lists:seq(0, map_size(Indexed) - 1)]);
restored(#{?TAG := 'Set', elements := Elements}) ->
    beamtalk_set:from_list(Elements);
restored(#{?TAG := 'Queue', queue := {Back, Front}}) ->
    beamtalk_queue_primitives:from_list(Front ++ lists:reverse(Back));
restored(#{?TAG := 'Regex'} = Regex) ->
    maps:remove(compiled, Regex);
restored(#{?TAG := 'DateTime'} = DateTime) ->
    maps:merge(#{nanosecond => 0}, DateTime);
restored(Object) ->
    beamtalk_value_shape:current(Object).

%% Replaces every object at any depth, innermost first.
map_objects(Replace, #{?TAG := _} = Object) -> Replace(map_objects(Replace, Object, inside));
map_objects(Replace, Map) when is_map(Map) -> map_objects(Replace, Map, inside);
map_objects(Replace, [First | Rest]) -> [map_objects(Replace, First) | map_objects(Replace, Rest)];
map_objects(Replace, Tuple) when is_tuple(Tuple) -> list_to_tuple(map_objects(Replace, tuple_to_list(Tuple)));
map_objects(_Replace, Other) -> Other.

map_objects(Replace, Map, inside) ->
    maps:from_list([{map_objects(Replace, Key), map_objects(Replace, Value)} || {Key, Value} <- maps:to_list(Map)]).
