%% @doc Makes a ClassBuilder's class again from its description in the log.
%%
%% Its methods are closures, which no other run can call. Those that were written in the cascade have source, from which
%% they are compiled again.
-module(beamtalk_built_class).

-export([define/1]).

%% @doc A warning names each method that cannot be made again. Used inside a transaction.
-spec define(Description :: map()) -> ok.
define(#{name := Name, superclass := Superclass, methods := Methods} = Logged) ->
    Class = maps:merge(beamtalk_definition:blank_class(Name, Superclass), Logged#{built => true, methods := []}),
    %% Its methods are compiled against it.
    commit(Class),
    commit(Class#{methods := lists:flatmap(fun(Method) -> compile(Method#{class => Name}) end, Methods)}).

commit(Class) ->
    Manifest = #{module => nil, classes => [Class], protocols => [], aliases => [], extensions => []},
    beamtalk_commit:commit([{define, Manifest, loaded}]).

compile(#{source := <<>>} = Logged) ->
    left_out(Logged, "its block was not written in the cascade");
compile(Logged) ->
    Keep = fun(Module, #{impl := {Convention, Function}} = Compiled) ->
        Hold = beamtalk_code:hold(Module),
        Code = fun(Arguments) ->
            beamtalk_code:let_go(Hold),
            apply(Module, Function, Arguments)
        end,
        [maps:merge(Compiled#{impl := {Convention, nil}, code => Code}, Logged)]
    end,
    try
        beamtalk_patch:with_method(beamtalk_method_id:from(Logged), as_method(Logged), Keep)
    catch
        error:#{error := Error} -> left_out(Logged, beamtalk_error:format(Error))
    end.

%% An instance method's block has a name of its own for the receiver.
as_method(#{side := instance, receiver := Receiver, source := Source}) when Receiver =/= self, Receiver =/= '_' ->
    [Signature, Body] = binary:split(Source, <<" => ">>),
    <<Signature/binary, " => ", (atom_to_binary(Receiver))/binary, " := self. ", Body/binary>>;
as_method(#{source := Source}) ->
    Source.

left_out(Logged, Why) ->
    Method = beamtalk_method_id:describe(beamtalk_method_id:from(Logged)),
    beamtalk_warnings:warn([Method, " could not be made again: ", Why]),
    [].
