%% @doc The two doors by which a method enters a running class: from Erlang, and from `>>' and `compile:source:'.
-module(beamtalk_object_class).

-include("beamtalk_terms.hrl").

-export([put_method/4, put_class_method/4, class_method_code/1]).
-export_type([compiled/0]).

%% The class, or its process.
-type class() :: pid() | beamtalk_class:object().

%% What the compiler gives in place of a fun: a manifest's method, its module, and details for the change log.
-type compiled() :: {compiled, module(), beamtalk_manifest:method(), Details :: map()}.

-type instance_fun() :: fun((Arguments :: [term()], Self :: term(), State :: term()) -> {term(), NewState :: term()}).

%% @doc Adds or replaces an instance method. For an instance that is no actor, `State' is the instance itself.
-spec put_method(class(), atom(), instance_fun() | compiled(), unicode:chardata()) -> ok.
put_method(Class, Selector, Code, Source) -> install(name_of(Class), instance, Selector, Code, Source).

%% @doc Adds or replaces a class method: `fun(Class, Variables, A1, ..., An)', which answers its result or
%% `{class_var_result, Result, NewVariables}'.
-spec put_class_method(class(), atom(), function() | compiled(), unicode:chardata()) -> ok.
put_class_method(Class, Selector, Code, Source) -> install(name_of(Class), class, Selector, Code, Source).

install(Name, Side, Selector, Code, Source) ->
    {compiled, Module, Method, Details} = compiled(Name, Side, Selector, Code),
    Placed = Method#{class := Name, side := Side, selector := Selector, source := unicode:characters_to_binary(Source)},
    beamtalk_workspace_api:put_method(Module, Placed, Details).

compiled(_Name, _Side, _Selector, {compiled, _, _, _} = Compiled) ->
    Compiled;
compiled(Name, Side, Selector, Fun) ->
    Blank = beamtalk_definition:blank_method(Name, Side, Selector),
    {compiled, nil, Blank#{impl := {stateful, nil}, code => code(Name, Side, Selector, Fun)}, #{}}.

code(Name, instance, Selector, Fun) ->
    check_arity(Name, Selector, Fun, 3, "the arguments as a list, the receiver and its state"),
    fun([Self | Rest]) ->
        State = lists:last(Rest),
        checked(Fun(lists:droplast(Rest), Self, State), State, Name, Selector)
    end;
code(Name, class, Selector, Fun) ->
    {_, Arity} = beamtalk_link:locate(Selector),
    check_arity(Name, Selector, Fun, Arity + 2, "the class, its variables and the arguments"),
    class_method_code(Fun).

%% A fun's mistake fails its message, and leaves an actor whole.
checked({Result, #{} = New}, #{?TAG := Class}, _Name, _Selector) ->
    {Result, New#{?TAG => Class}};
checked({_, New} = Answer, State, _Name, _Selector) when is_map(New); not is_map(State) ->
    Answer;
checked(Other, _State, Name, Selector) ->
    Hint = io_lib:format("Its fun must answer {Result, NewState}, and answered ~0tP.", [Other, 12]),
    beamtalk_error:raise(type_error, Name, Selector, Hint).

%% @doc Such a fun as the code of a stateful method. Writes by sends to the class stand unless it answers its own.
-spec class_method_code(function()) -> beamtalk_method_table:code().
class_method_code(Fun) ->
    fun([Class | Rest]) ->
        Variables = lists:last(Rest),
        beamtalk_state:publish(Variables, Class),
        case apply(Fun, [Class, Variables | lists:droplast(Rest)]) of
            {class_var_result, Result, NewVariables} when is_map(NewVariables) -> {Result, NewVariables};
            Result -> {Result, beamtalk_state:published()}
        end
    end.

check_arity(Name, Selector, Fun, Arity, Parameters) ->
    is_function(Fun, Arity) orelse
        beamtalk_error:raise(
            arity_mismatch, Name, Selector, io_lib:format("The fun must take ~s: ~b in all.", [Parameters, Arity])
        ).

%% The process may be busy, or be the caller.
name_of(Pid) when is_pid(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Key} -> element(1, beamtalk_class:from_key(Key));
        _ -> beamtalk_error:raise(actor_dead, 'Class', undefined, <<"beamtalk:class_pid/1 gives a class's process.">>)
    end;
name_of(Class) ->
    beamtalk_class:name(Class).
