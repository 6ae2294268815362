%% @doc The pages of `Beamtalk erlangHelp:', from a module's exports, its specs and its installed documentation.
-module(beamtalk_erlang_help).

-include_lib("kernel/include/eep48.hrl").

-export([module_page/1, function_page/2, modules/0, functions/1]).

-define(PLAIN, #{ansi => false, columns => 100, encoding => unicode}).

%% @doc A name is a String or a Symbol.
-spec module_page(term()) -> binary().
module_page(Name) ->
    Module = fetch_module(text(Name, 'erlangHelp:'), 'erlangHelp:'),
    Functions = [io_lib:format("  ~ts/~b", [Function, Arity]) || {Function, Arity} <- exports(Module)],
    page([
        ["Erlang module: ", atom_to_binary(Module)],
        documentation(Module, fun(Docs) -> shell_docs:render(Module, Docs, ?PLAIN) end),
        ["Functions:\n", lists:join("\n", Functions)]
    ]).

-spec function_page(term(), term()) -> binary().
function_page(ModuleName, FunctionName) ->
    Module = fetch_module(text(ModuleName, 'erlangHelp:selector:'), 'erlangHelp:selector:'),
    Wanted = string:trim(text(FunctionName, 'erlangHelp:selector:'), trailing, ":"),
    Title = [atom_to_binary(Module), ":", Wanted],
    case [Export || {Function, _} = Export <- exports(Module), atom_to_binary(Function) =:= Wanted] of
        [] ->
            not_found('erlangHelp:selector:', [Title, " not found"]);
        [{Function, _} | _] = Exports ->
            Specs = specs(Module),
            Entries = [[Title, "/", integer_to_binary(Arity), spec(Key, Specs)] || {_, Arity} = Key <- Exports],
            page(Entries ++ [documentation(Module, fun(Docs) -> shell_docs:render(Module, Function, Docs, ?PLAIN) end)])
    end.

%% @doc Every module on the code path, apart from those that are Beamtalk's own workings.
-spec modules() -> [string()].
modules() ->
    [Name || {Name, _File, _Loaded} <- code:all_available(), re:run(Name, "^(bt@|beamtalk_)", [unicode]) =:= nomatch].

%% @doc The names that a module exports; none if there is no such module.
-spec functions(binary()) -> [atom()].
functions(Name) -> [Function || {ok, Module} <- [find_module(Name)], {Function, _} <- exports(Module)].

text(Name, _Selector) when is_binary(Name) -> Name;
text(Name, _Selector) when is_atom(Name) -> atom_to_binary(Name);
text(Other, Selector) -> beamtalk_argument:refuse("a String or a Symbol", Other, {'BeamtalkInterface', Selector}).

fetch_module(Name, Selector) ->
    case find_module(Name) of
        {ok, Module} -> Module;
        error -> not_found(Selector, ["Erlang module '", Name, "' not found"])
    end.

%% The name becomes an atom only if a module has it.
find_module(Name) ->
    Known = beamtalk_vocabulary:existing(Name) =/= error,
    case Known orelse code:where_is_file(unicode:characters_to_list([Name, ".beam"])) =/= non_existing of
        true -> loaded(code:ensure_loaded(binary_to_atom(Name)));
        false -> error
    end.

loaded({module, Module}) -> {ok, Module};
loaded({error, _}) -> error.

-spec not_found(atom(), unicode:chardata()) -> no_return().
not_found(Selector, Message) ->
    Error = beamtalk_error:new(not_found, 'BeamtalkInterface', Selector),
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).

exports(Module) -> lists:sort([Export || {Name, _} = Export <- Module:module_info(exports), Name =/= module_info]).

%% A module that was built without debug information has none.
specs(Module) ->
    maps:from_list([
        {Function, Spec}
     || {_, Beam, _File} <- [code:get_object_code(Module)],
        {ok, {_, [{abstract_code, {_, Forms}}]}} <- [beam_lib:chunks(Beam, [abstract_code])],
        {attribute, _, spec, {Function, _}} = Spec <- Forms
    ]).

spec(Function, Specs) ->
    [["\nErlang: ", string:trim(erl_pp:form(Spec))] || {ok, Spec} <- [maps:find(Function, Specs)]].

documentation(Module, Render) ->
    Texts = [Render(Docs) || {ok, Docs} <- [code:get_doc(Module)], is_written(Docs)],
    [string:trim(Text) || Text <- Texts, is_list(Text)].

%% For a module without documentation, OTP makes some up from the specs.
is_written(#docs_v1{module_doc = Doc, docs = Entries}) ->
    lists:any(fun is_map/1, [Doc | [EntryDoc || {_Key, _Place, _Signature, EntryDoc, _Metadata} <- Entries]]).

page(Parts) -> unicode:characters_to_binary(lists:join("\n\n", [Part || Part <- Parts, not string:is_empty(Part)])).
