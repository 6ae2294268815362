%% @doc Checks what a program asks a subprocess to run, so that a command that cannot start is reported as such.
-module(beamtalk_command).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([start/3, text/2]).
-export_type([request/0, command/0]).

-type request() :: #{command := term(), args := term(), env => term(), dir => term()}.
-type command() :: #{program := binary(), args := [binary()], env := #{binary() => binary()}, dir := binary()}.

%% @doc Starts an actor of the class that `Place' names, with the checked command added to `Config'.
%% Raises `type_error' for a part of the wrong type.
-spec start(request(), map(), beamtalk_argument:place()) -> beamtalk_result:result().
start(Request, Config, {Class, _Selector} = Place) ->
    case resolve(Request, Place) of
        {ok, Command} -> spawned(Class, Config#{command => Command});
        {error, Error} -> beamtalk_result:failure(Error)
    end.

spawned(Class, Config) ->
    try
        beamtalk_result:ok(beamtalk_actor:start(Class, Config))
    catch
        error:Reason:Stack -> beamtalk_result:error(beamtalk_exception:classify(error, Reason, Stack))
    end.

resolve(#{command := Name, args := Args} = Request, Place) ->
    Env = beamtalk_argument:check(dictionary, maps:get(env, Request, #{}), Place),
    maps:foreach(fun(Variable, Value) -> variable(Variable, Value, Place) end, Env),
    Dir = filename:absname(text(maps:get(dir, Request, <<".">>), Place)),
    Command = #{args => [text(Arg, Place) || Arg <- elements(Args, Place)], env => Env, dir => Dir},
    case {find(text(Name, Place), Env, Dir), filelib:is_dir(Dir)} of
        {_, false} -> failure(directory_not_found, Dir, "no such directory", Place);
        {false, _} -> failure(file_not_found, Name, "no executable file of that name", Place);
        {Program, _} -> {ok, Command#{program => filename:absname(beamtalk_os_text:from_os(Program))}}
    end.

%% @doc A String that the operating system can take, which would cut one short at a NUL.
-spec text(term(), beamtalk_argument:place()) -> binary().
text(Value, Place) ->
    case binary:match(beamtalk_argument:check(string, Value, Place), <<0>>) of
        nomatch -> Value;
        _ -> beamtalk_argument:reject(Place, "A command, an argument or a variable cannot contain NUL")
    end.

elements(#{?TAG := 'Array'} = Array, _Place) -> beamtalk_array:to_list(Array);
elements(List, Place) -> beamtalk_argument:check(list, List, Place).

variable(Name, Value, Place) ->
    text(Value, Place),
    re:run(text(Name, Place), "^[^=]+\\z") =/= nomatch orelse
        beamtalk_argument:reject(Place, "The name of a variable cannot be empty or contain =").

find(Name, Env, Dir) ->
    case binary:match(Name, <<"/">>) of
        nomatch -> os:find_executable(beamtalk_os_text:to_os(Name), search_path(Env));
        _ -> os:find_executable(beamtalk_os_text:to_os(filename:absname(Name, Dir)))
    end.

search_path(#{<<"PATH">> := Path}) -> beamtalk_os_text:to_os(Path);
search_path(_Env) -> os:getenv("PATH", "").

failure(Kind, Path, Problem, Place) ->
    {error, beamtalk_argument:error(Kind, Place, [beamtalk_print:display(Path), ": ", Problem])}.
