%% @doc Answers the NIF's questions about the world outside a source. Each round of questions costs another call.
-module(beamtalk_questions).

-export([foreseen/1, answer/3]).

%% @doc The answers that are needed whatever the source says.
-spec foreseen(Options :: map()) -> map().
foreseen(#{input := {method, Class, _Side}} = Options) -> answer([{class, Class}], Options, #{});
foreseen(#{}) -> #{}.

%% @doc Adds to the answers so far. A class brings its ancestors along.
-spec answer([term()], Options :: map(), Answers :: map()) -> map().
answer([], _Options, Answers) ->
    Answers;
answer([Question | Rest], Options, Answers) when is_map_key(Question, Answers) ->
    answer(Rest, Options, Answers);
answer([Question | Rest], Options, Answers) ->
    Answer = find(Question, Options),
    answer(follows(Question, Answer) ++ Rest, Options, Answers#{Question => Answer}).

follows({class, _}, #{superclass := Superclass}) when Superclass =/= nil -> [{class, Superclass}];
follows(_Question, _Answer) -> [].

%% The library's own modules, and those of a package's `native/', may not be built yet.
find({erlang_module, _}, #{package := <<"stdlib">>}) ->
    none;
find({erlang_module, Module}, Options) ->
    case lists:member(Module, maps:get(trusted_modules, Options, [])) of
        true -> none;
        false -> exports(Module)
    end;
find(Question, #{lookup := Lookup}) ->
    Lookup(Question);
find(_Question, #{}) ->
    none.

%% Compiling loads nothing, since loading can run code.
exports(Module) ->
    case erlang:module_loaded(Module) orelse code:which(Module) of
        true -> Module:module_info(exports);
        non_existing -> missing;
        Path -> exports_in(beam_lib:chunks(Path, [exports]))
    end.

exports_in({ok, {_Module, [{exports, Exports}]}}) -> Exports;
exports_in({error, beam_lib, _Reason}) -> none.
