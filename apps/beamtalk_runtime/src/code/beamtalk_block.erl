%% @doc A block as a term: a fun of this module, which calls an exported function with the block's environment.
%%
%% Compiled code has no funs of its own, since OTP 28 and later keep an entry for every fun that was ever loaded. The
%% environment begins with the identity of the code, which the function checks, so a reused module name runs nothing
%% else. Then come the hold on a pooled module, and the captured values.
-module(beamtalk_block).

-export([new/3, bound/2, apply_bound/1, parts/1, enter/3, name_wide_modules/0]).
-export_type([environment/0]).

-type environment() :: tuple().

-define(WIDE, "beamtalk_block@").
-define(MOST_PARAMETERS, 200).

%% @doc The entry of a block of more than six parameters may take them as one list.
-spec new(arity(), Entry :: function(), environment()) -> function().
new(0, Entry, Env) -> fun() -> Entry(Env) end;
new(1, Entry, Env) -> fun(A) -> Entry(A, Env) end;
new(2, Entry, Env) -> fun(A, B) -> Entry(A, B, Env) end;
new(3, Entry, Env) -> fun(A, B, C) -> Entry(A, B, C, Env) end;
new(4, Entry, Env) -> fun(A, B, C, D) -> Entry(A, B, C, D, Env) end;
new(5, Entry, Env) -> fun(A, B, C, D, E) -> Entry(A, B, C, D, E, Env) end;
new(6, Entry, Env) -> fun(A, B, C, D, E, F) -> Entry(A, B, C, D, E, F, Env) end;
new(Arity, Entry, Env) -> (wide(Arity)):new(Entry, Env).

%% @doc A block that applies a block or an exported function. Unlike a fun, it runs on a node of any build.
-spec bound(function(), [term()]) -> fun(() -> term()).
bound(Function, Args) -> new(0, fun ?MODULE:apply_bound/1, {Function, Args}).

-spec apply_bound({function(), [term()]}) -> term().
apply_bound({Function, Args}) -> apply(Function, Args).

%% @doc What the fun of such a wide block does.
-spec enter([term()], Entry :: function(), environment()) -> term().
enter(Args, Entry, Env) when is_function(Entry, 2) -> Entry(Args, Env);
enter(Args, Entry, Env) -> apply(Entry, Args ++ [Env]).

%% @doc Makes the atoms that bytes with a wide block may need.
-spec name_wide_modules() -> ok.
name_wide_modules() -> lists:foreach(fun wide_name/1, lists:seq(0, ?MOST_PARAMETERS)).

wide_name(Arity) -> list_to_atom(?WIDE ++ integer_to_list(Arity)).

%% One more clause of `new/3', as a module that is made when it is first needed.
wide(Arity) ->
    Module = wide_name(Arity),
    case erlang:module_loaded(Module) of
        true -> Module;
        false -> load_wide(Module, Arity)
    end.

load_wide(Module, Arity) ->
    [Entry, Env | Params] = lists:map(fun cerl:c_var/1, lists:seq(1, Arity + 2)),
    Enter = cerl:c_call(cerl:c_atom(?MODULE), cerl:c_atom(enter), [cerl:make_list(Params), Entry, Env]),
    New = cerl:c_fun([Entry, Env], cerl:c_fun(Params, Enter)),
    Name = cerl:c_fname(new, 2),
    {ok, Module, Beam} = compile:noenv_forms(cerl:c_module(cerl:c_atom(Module), [Name], [{Name, New}]), [from_core]),
    %% Another process may have got there first, with the same code.
    _ = erlang:module_loaded(Module) orelse erlang:load_module(Module, Beam),
    Module.

%% @doc What `new/3' was given, unless Erlang code made this fun.
-spec parts(function()) -> {arity(), Entry :: function(), environment()} | none.
parts(Fun) ->
    {module, Module} = erlang:fun_info(Fun, module),
    case (Module =:= ?MODULE orelse lists:prefix(?WIDE, atom_to_list(Module))) andalso erlang:fun_info(Fun, env) of
        {env, [Entry, Env]} when is_function(Entry) -> {arity(Fun), Entry, Env};
        {env, [Env, Entry]} when is_function(Entry) -> {arity(Fun), Entry, Env};
        _ -> none
    end.

arity(Fun) -> element(2, erlang:fun_info(Fun, arity)).
