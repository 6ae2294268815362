%% @doc Changes one method of a running class, and logs the change. Nothing here depends on the size of the class.
-module(beamtalk_patch).

-export([install/3, compile/3, remove/2, restore/3, emit/4]).
-export_type([details/0]).

-type key() :: beamtalk_method_id:id().

%% Parts of the log entry that differ from those of a change made afresh.
-type details() :: #{intent => durable | ephemeral, undoable => boolean(), base => binary() | nil}.

%% What diagnostics and stack frames give as the file of a method that was compiled from a String.
-define(FILE_NAME, <<"patch">>).

%% @doc Installs a method of a manifest, whose code is in `Module'.
-spec install(module(), map(), details()) -> ok.
install(Module, Method, Details) ->
    change(beamtalk_method_id:from(Method), fun() -> beamtalk_loader:patch(Module, Method) end, Details).

%% @doc What `compile:source:' does.
-spec compile({atom(), beamtalk_class:side(), term()}, term(), details()) -> ok.
compile({Class, Side, Selector} = Key, Source, Details) ->
    Place = {beamtalk_class:key(Class, Side), 'compile:source:'},
    beamtalk_argument:check(symbol, Selector, Place),
    is_binary(Source) orelse beamtalk_workspace_error:raise(type_error, "compile:source: expects a String body"),
    beamtalk_workspace_error:rename([compile_error], compile_failed, fun() ->
        Text = whole_method(Key, Source),
        beamtalk_live_compiler:with_code(Text, options(Class, Side, Text), fun(Manifest) ->
            #{module := Module, extensions := [Method]} = Manifest,
            check_is_named(Key, Method),
            install(Module, Method, Details)
        end)
    end).

%% The source of a unary method may be its body alone, which is whatever does not open as a method does.
whole_method({_Class, _Side, Selector}, Source) ->
    {Doc, Rest} = beamtalk_method_text:split_doc(Source),
    Name = atom_to_binary(Selector),
    IsWhole =
        beamtalk_compiled_method:arity(Selector) > 0 orelse
            binary:longest_common_prefix([Rest, <<Name/binary, " =>">>]) =:= byte_size(Name) + 3 orelse
            opens_as_method(Rest),
    case IsWhole of
        true -> Source;
        false -> with_header(Doc, Name, Rest)
    end.

opens_as_method(Text) ->
    Lead = "^(?:\\s|/\\*(?s:.*?)\\*/)*+(?:(?:class|sealed|internal)\\s+)*",
    [Unary, Keyword, Binary] = ["\\w+\\s*(?:=>|(?:::\\s*)?->)", "\\w+:(?![:=])", "[-+*/<>=~%,]+\\s*[a-z_].*=>"],
    re:run(Text, [Lead, "(?:", Unary, "|", Keyword, "|", Binary, ")"], [{capture, none}]) =:= match.

with_header(Doc, Selector, Body) ->
    case binary:split(Body, <<"\n">>, [trim]) of
        [_, _] ->
            Lines = beamtalk_method_text:indent(<<Doc/binary, Selector/binary, " =>\n", Body/binary>>, <<>>),
            iolist_to_binary(lists:join($\n, Lines));
        _ ->
            <<Doc/binary, Selector/binary, " => ", Body/binary>>
    end.

check_is_named(Key, Method) ->
    case beamtalk_method_id:from(Method) of
        Key ->
            ok;
        Other ->
            [Found, Named] = lists:map(fun beamtalk_change_log:describe/1, [Other, Key]),
            beamtalk_workspace_error:raise(compile_failed, ["The source defines ", Found, ", not ", Named])
    end.

%% A method that is added to a library class is still the user's code.
options(Class, Side, Source) ->
    Package =
        case beamtalk_class:info(Class) of
            #{package := <<"stdlib">>} -> nil;
            #{package := Own} -> Own;
            none -> beamtalk_class:not_found(Class)
        end,
    (beamtalk_project:package_options(Package, Source))#{input => {method, Class, Side}, file => ?FILE_NAME}.

-spec remove(key(), details()) -> ok.
remove({Class, Side, Selector} = Key, Details) ->
    change(Key, fun() -> 
        case beamtalk_class_registry:check({remove_method, Class, Side, Selector}) of
            {ok, ok} -> beamtalk_loader:remove_method(Class, Side, Selector);
            Error -> Error
        end
    end, Details).

%% @doc Goes back to an earlier version of a method, or with `nil' to its absence.
-spec restore(key(), binary() | nil, details()) -> ok.
restore(Key, nil, Details) ->
    remove(Key, Details);
restore(Key, Source, Details) ->
    case beamtalk_originals:find(Key) of
        #{source := Source} = Original -> change(Key, fun() -> beamtalk_held_method:reinstall(Original) end, Details);
        _ -> compile(Key, Source, Details)
    end.

change(Key, Make, Details) ->
    Authored = Details#{author => beamtalk_session:author()},
    beamtalk_change_queue:run(fun() ->
        Before = beamtalk_held_method:find(Key),
        case Make() of
            ok -> beamtalk_originals:remember(Key, Before);
            {error, Error} -> beamtalk_error:raise(Error)
        end,
        beamtalk_flush:after_change(beamtalk_change_log:append(maps:merge(entry(Key, Before), Authored)))
    end).

entry({Class, Side, Selector} = Key, Before) ->
    Source = beamtalk_held_method:current_source(Key),
    Path = beamtalk_saved:path(Class),
    File = beamtalk_saved:file(Path),
    {Base, BaseEnd} = beamtalk_saved:method(File, Key),
    Baseline = beamtalk_saved:baseline(File, Key),
    %% A generated method or an extension has no text in the file to cut out.
    HasNoText = Source =:= nil andalso Base =:= nil andalso Baseline =/= nil,
    #{
        kind => case Source of nil -> 'remove-method'; _ -> Side end,
        class => Class,
        side => Side,
        selector => Selector,
        source => Source,
        before => beamtalk_held_method:source(Before),
        file => Path,
        base => Base,
        base_end => BaseEnd,
        flushable => not HasNoText andalso beamtalk_saved:is_flushable(Path, File),
        clean => beamtalk_method_text:is_same(Baseline, Source)
    }.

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
    Name = beamtalk_change_log:describe(beamtalk_method_id:from(Method)),
    beamtalk_workspace_error:raise(runtime_error, [Name, Why, ", so there is no code to show"]).
