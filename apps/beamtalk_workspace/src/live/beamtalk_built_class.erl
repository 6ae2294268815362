%% @doc Makes a ClassBuilder's class again from its description, for a recovery or a deploy.
%%
%% Its methods are closures, which no other run can call. Those that were written in the cascade have source, from which
%% they are compiled again.
-module(beamtalk_built_class).

-export([define/1, facts/1, compile/2]).

-type description() :: beamtalk_built_description:t().

%% @doc A warning names each method that cannot be made again. Used inside a transaction.
-spec define(description()) -> ok.
define(Description) ->
    World = beamtalk_world:update(beamtalk_live_world:current(), facts(Description)),
    LeaveOut = fun(Method, Why) -> beamtalk_warnings:warn([Method, " could not be made again: ", Why]) end,
    beamtalk_commit:commit([{define, manifest(Description, World, LeaveOut), loaded}]).

%% @doc What a world needs for compiling against the class before it is there.
-spec facts(description()) -> [beamtalk_world:change()].
facts(#{name := Name} = Description) ->
    Makers = [beamtalk_definition:blank_method(Name, class, New) || New <- [new, 'new:']],
    [{forget_methods, Name} | beamtalk_world:facts_of(manifest_of(Description, Makers))].

%% @doc Its manifest, in a world that has `facts/1'. Raises unless every method can be made again.
-spec compile(description(), beamtalk_world:t()) -> Manifest :: map().
compile(Description, World) -> manifest(Description, World, fun refuse/2).

-spec refuse(iodata(), iodata()) -> no_return().
refuse(Method, Why) -> beamtalk_workspace_error:raise(compile_failed, [Method, " cannot be made from source: ", Why]).

manifest(#{name := Name, methods := Methods} = Description, World, LeaveOut) ->
    Compile = fun(Logged) ->
        Method = Logged#{class => Name},
        case method(Method, World) of
            {ok, Compiled} ->
                {true, Compiled};
            {error, Why} ->
                _ = LeaveOut(beamtalk_method_id:describe(beamtalk_method_id:from(Method)), Why),
                false
        end
    end,
    manifest_of(Description, lists:filtermap(Compile, Methods)).

manifest_of(#{name := Name, superclass := Superclass} = Description, Methods) ->
    Blank = beamtalk_definition:blank_class(Name, Superclass),
    Class = maps:merge(Blank, Description#{built => true, methods := Methods}),
    #{module => nil, classes => [Class], protocols => [], aliases => [], extensions => []}.

method(#{source := <<>>}, _World) ->
    {error, "its block was not written in the cascade"};
method(Logged, World) ->
    Keep = fun(Module, #{impl := {Convention, Function}} = Compiled) ->
        Hold = beamtalk_code:hold(Module),
        Code = fun(Arguments) ->
            beamtalk_code:let_go(Hold),
            apply(Module, Function, Arguments)
        end,
        {ok, maps:merge(Compiled#{impl := {Convention, nil}, code => Code}, Logged)}
    end,
    try
        beamtalk_patch:with_method(beamtalk_method_id:from(Logged), as_method(Logged), #{world => World}, Keep)
    catch
        error:#{error := Error} -> {error, beamtalk_error:format(Error)}
    end.

%% An instance method's block has a name of its own for the receiver.
as_method(#{side := instance, receiver := Receiver, source := Source}) when Receiver =/= self, Receiver =/= '_' ->
    [Signature, Body] = binary:split(Source, <<" => ">>),
    <<Signature/binary, " => ", (atom_to_binary(Receiver))/binary, " := self. ", Body/binary>>;
as_method(#{source := Source}) ->
    Source.
