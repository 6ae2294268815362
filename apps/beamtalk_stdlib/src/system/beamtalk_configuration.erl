%% @doc Reads an application's environment, for the class Configuration.
-module(beamtalk_configuration).

-export([values/2]).

-define(PLACE, {'stdlib@Configuration', 'at:ifAbsent:'}).

%% @doc None or one. Settings from the command line reach an application only when it is loaded, and a script has none.
-spec values(atom(), atom()) -> [term()].
values(Application, Key) ->
    IsLoaded = application:get_key(Application, vsn) =/= undefined orelse application:load(Application) =:= ok,
    case application:get_env(Application, Key) of
        {ok, Value} -> [Value];
        undefined when IsLoaded -> [];
        undefined -> from_command_line(Application, atom_to_list(Key))
    end.

from_command_line(Application, Key) ->
    Words = [Word || {ok, Flags} <- [init:get_argument(Application)], Flag <- Flags, Word <- Flag],
    [term(Text) || Text <- lists:sublist(following(Key, Words), 1)].

following(Key, [Key, Text | Words]) -> following(Key, Words) ++ [Text];
following(Key, [_Other, _Text | Words]) -> following(Key, Words);
following(_Key, _End) -> [].

term(Text) ->
    Tokens = case erl_scan:string(Text ++ ".") of {ok, Scanned, _} -> Scanned; _ -> [] end,
    case erl_parse:parse_term(Tokens) of
        {ok, Term} -> Term;
        {error, _} -> beamtalk_argument:reject(?PLACE, ["The setting ", Text, " is no Erlang term. Quote it as text."])
    end.
