%% @doc The definitions in a text that was typed at the prompt, and the scope that such a text is compiled in.
-module(beamtalk_typed_input).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([define/1, define/2, options/1]).

%% Whoever types a class with one of these names means to change the library's, and is told that it cannot be done.
-define(FOUNDATIONS, ['ProtoObject', 'Object', 'Value', 'Actor', 'Number', 'Integer', 'Float', 'String', 'Boolean']).

%% @doc Installs the definitions of an input, and runs nothing.
-spec define(binary()) -> ok.
define(Source) ->
    beamtalk_live_compiler:with_code(Source, options(Source), fun(Manifest) -> define(Manifest, Source) end).

%% @doc The same for one that is compiled.
-spec define(Manifest :: map(), binary()) -> ok.
define(#{classes := [], protocols := [], aliases := []}, _Source) -> ok;
define(Manifest, Source) -> beamtalk_commit:commit([{define, Manifest#{extensions := []}, {typed, Source}}]).

%% @doc The compiler's options, apart from a session's variables.
-spec options(binary()) -> map().
options(Text) -> (package_options(Text))#{input => repl, file => <<"repl">>, globals => beamtalk_globals:names()}.

%% A patch is compiled as if it stood in its class, where a flush will put it. Anything else that is typed belongs to
%% no package, though its class names mean what they do in the workspace's.
package_options(Text) ->
    Prompt = beamtalk_vocabulary:scope(),
    case beamtalk_compiler:outline(Text, #{input => repl}) of
        {ok, #{classes := [], extensions := [#{class := Written}], statements := none}} ->
            patch_options(Text, Written, Prompt);
        {ok, #{classes := Classes, protocols := Protocols, aliases := Aliases}} ->
            Declared = [Name || #{name := Name} <- Classes ++ Protocols ++ Aliases],
            beamtalk_project:scope_options(Prompt, Text, Declared -- ?FOUNDATIONS);
        {error, _} ->
            beamtalk_project:scope_options(Prompt, Text, [])
    end.

patch_options(Text, Written, Prompt) ->
    Class = beamtalk_namespace:find(Written, Prompt),
    case beamtalk_class:info(Class) of
        #{package := Own, path := Path} when Own =/= nil, Own =/= ?LIBRARY ->
            Scope = beamtalk_namespace:scope(Own, Path),
            #{class_names := Names} = Options = beamtalk_project:scope_options(Scope, Text, []),
            Options#{class_names := Names#{atom_to_binary(Written) => Class}};
        _ ->
            beamtalk_project:scope_options(Prompt, Text, [])
    end.
