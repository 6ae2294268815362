%% @doc Changes one method of a running class, and logs the change. Nothing here depends on the size of the class.
-module(beamtalk_patch).

-export([install/3, compile/3, with_source/4, with_method/4, remove/2, restore/3, emit/4]).

-type id() :: beamtalk_method_id:id().
-type details() :: beamtalk_commit:details().

%% What diagnostics and stack frames give as the file of a method that was compiled from a String.
-define(FILE_NAME, <<"patch">>).

%% @doc Installs a method of a manifest, whose code is in `Module'.
-spec install(module(), map(), details()) -> ok.
install(Module, #{class := Name, side := Side, selector := Selector, source := Source} = Method, Details) ->
    {Class, Code} = {beamtalk_class:object(Name), {compiled, Module, Method, Details}},
    case Side of
        instance -> beamtalk_object_class:put_method(Class, Selector, Code, Source);
        class -> beamtalk_object_class:put_class_method(Class, Selector, Code, Source)
    end.

%% @doc What `compile:source:' does.
-spec compile({atom(), beamtalk_class:side(), term()}, term(), details()) -> ok.
compile(Id, Source, Details) ->
    with_source(Id, Source, 'compile:source:', fun(Module, Method) -> install(Module, Method, Details) end).

%% @doc As `with_method/4', for the arguments that a program gave with the selector `Sent'.
-spec with_source({atom(), beamtalk_class:side(), term()}, term(), atom(), fun((module(), map()) -> Result)) -> Result.
with_source({Class, Side, Selector} = Id, Source, Sent, Use) ->
    beamtalk_argument:check(symbol, Selector, {beamtalk_class:key(Class, Side), Sent}),
    is_binary(Source) orelse beamtalk_workspace_error:raise(type_error, [atom_to_list(Sent), " expects a String body"]),
    beamtalk_workspace_error:rename([compile_error], compile_failed, fun() ->
        with_method(Id, whole_method(Id, Source), #{}, Use)
    end).

%% @doc Compiles a method for its class, and installs nothing. The module is on loan to `Use'.
%% With a `world' among the options, the class need only be in that.
-spec with_method(id(), Text :: binary(), CompilerOptions :: map(), fun((module(), Method :: map()) -> Result)) ->
    Result.
with_method({Class, Side, _} = Id, Text, Options, Use) ->
    _ = is_map_key(world, Options) orelse beamtalk_class:exists(Class) orelse beamtalk_class:not_found(Class),
    beamtalk_live_compiler:with_code(Text, maps:merge(options(Class, Side, Text), Options), fun(Manifest) ->
        #{module := Module, extensions := [Method]} = Manifest,
        check_is_named(Id, Method),
        Use(Module, Method)
    end).

%% The source of a unary method may be its body alone, which is whatever does not open as a method does.
whole_method({_Class, _Side, Selector}, Source) ->
    {Doc, Rest} = beamtalk_method_text:split_doc(Source),
    case beamtalk_compiled_method:arity(Selector) > 0 orelse beamtalk_syntax:opening(Rest) =:= method of
        true -> Source;
        false -> with_header(Doc, atom_to_binary(Selector), Rest)
    end.

with_header(Doc, Selector, Body) ->
    case binary:split(Body, <<"\n">>, [trim]) of
        [_, _] ->
            Lines = beamtalk_method_text:indent(<<Doc/binary, Selector/binary, " =>\n", Body/binary>>, <<>>),
            iolist_to_binary(lists:join($\n, Lines));
        _ ->
            <<Doc/binary, Selector/binary, " => ", Body/binary>>
    end.

check_is_named(Id, Method) ->
    case beamtalk_method_id:from(Method) of
        Id ->
            ok;
        Other ->
            [Found, Named] = lists:map(fun beamtalk_method_id:describe/1, [Other, Id]),
            beamtalk_workspace_error:raise(compile_failed, ["The source defines ", Found, ", not ", Named])
    end.

options(Class, Side, Source) ->
    Scope =
        case beamtalk_class:info(Class) of
            #{package := Package, path := Path} -> beamtalk_namespace:scope(Package, Path);
            none -> beamtalk_namespace:scope(nil, nil)
        end,
    (beamtalk_project:scope_options(Scope, Source, []))#{input => {method, Class, Side}, file => ?FILE_NAME}.

-spec remove(id(), details()) -> ok.
remove(Id, Details) -> beamtalk_commit:commit([{remove_method, Id, Details}]).

%% @doc Goes back to an earlier version of a method, or with `nil' to its absence. Used inside a transaction.
-spec restore(id(), binary() | nil, details()) -> ok.
restore(Id, nil, Details) ->
    remove(Id, Details);
restore(Id, Source, Details) ->
    case beamtalk_originals:find(Id) of
        #{source := Source} = Original -> beamtalk_commit:commit([{restore_method, Id, Original, Details}]);
        _ -> compile(Id, Source, Details)
    end.

%% @doc The code that the method which a send would reach compiles to.
-spec emit(core | ir, atom(), beamtalk_class:side(), atom()) -> binary().
emit(Form, Class, Side, Selector) ->
    case beamtalk_method:find(Class, Side, Selector) of
        none ->
            beamtalk_error:raise(beamtalk_error:does_not_understand(beamtalk_class:key(Class, Side), Selector));
        #{source := <<>>} = Method ->
            no_code(Method, " has no source");
        #{impl := {Tag, _}} = Method when Tag =:= primitive; Tag =:= intrinsic ->
            no_code(Method, " is built in");
        #{class := Owner, side := OwnerSide, source := Source} ->
            beamtalk_live_compiler:emit(Form, Source, options(Owner, OwnerSide, Source))
    end.

-spec no_code(map(), string()) -> no_return().
no_code(Method, Why) ->
    Name = beamtalk_method_id:describe(beamtalk_method_id:from(Method)),
    beamtalk_workspace_error:raise(runtime_error, [Name, Why, ", so there is no code to show"]).
