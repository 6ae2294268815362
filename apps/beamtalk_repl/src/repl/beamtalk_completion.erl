%% @doc What Tab offers for the last word of a line. Nothing is evaluated.
-module(beamtalk_completion).

-export([complete/2]).

%% What Tab gives at the start of a line, so that text which is indented with tabs can be pasted.
-define(INDENTATION, <<"  ">>).

%% @doc `Line' is the text before the cursor. Answers its last word, which may be empty, and the sorted names that
%% could replace it.
-spec complete(Line :: binary(), Session :: pid()) -> {Word :: binary(), [binary()]}.
complete(Line, Session) ->
    {Word, Candidates} =
        case string:trim(Line, leading) of
            <<>> -> {<<>>, [?INDENTATION]};
            <<":", _/binary>> = Command -> command(Command, Session);
            _ -> code(Line, Session)
        end,
    {Word, lists:usort([Name || Name <- lists:map(fun name/1, Candidates), string:prefix(Name, Word) =/= nomatch])}.

name(Name) when is_atom(Name) -> atom_to_binary(Name);
name(Name) -> unicode:characters_to_binary(Name).

command(Line, Session) ->
    case re:split(Line, "\\s+") of
        [Name] -> {Name, beamtalk_repl_commands:names()};
        [Name | Words] -> command(element(1, beamtalk_repl_commands:parse(Name)), Words -- [<<"--ir">>], Session)
    end.

command(load, [Path], _Session) ->
    {Path, paths(Path)};
command(Command, Words, Session) ->
    Argument = iolist_to_binary(lists:join(" ", Words)),
    case Command =:= 'show-codegen' andalso binary:match(Argument, <<">>">>) =:= nomatch of
        true ->
            code(Argument, Session);
        false ->
            [Word | Before] = lists:reverse(binary:split(Argument, [<<" ">>, <<">">>, <<"#">>], [global])),
            {Word, argument(Command, lists:reverse([Each || Each <- Before, Each =/= <<>>]))}
    end.

argument(help, [<<"Erlang">>]) ->
    beamtalk_erlang_help:modules();
argument(help, [<<"Erlang">>, Module]) ->
    beamtalk_erlang_help:functions(Module);
argument(help, []) ->
    beamtalk_vocabulary:type_names();
argument(Command, Words) when
    Command =:= help; Command =:= history; Command =:= 'remove-method'; Command =:= 'show-codegen'
->
    method(Words);
argument(Command, []) ->
    TakesClass = lists:member(Command, [reload, unload, test, flush, 'flush-destructive', 'remove-class']),
    [Class || TakesClass, Class <- beamtalk_vocabulary:class_names()];
argument(_Command, _Words) ->
    [].

method([]) -> beamtalk_vocabulary:class_names();
method([Class]) -> selectors_named(Class, instance);
method([Class, <<"class">>]) -> selectors_named(Class, class);
method(_) -> [].

selectors_named(Text, Side) ->
    case beamtalk_vocabulary:class(Text) of
        {ok, Class} -> beamtalk_vocabulary:selectors(Class, Side);
        error -> []
    end.

paths(Path) ->
    Folder = re:replace(Path, "[^/]*$", "", [{return, binary}]),
    [
        [Folder, Name, ["/" || IsFolder]]
     || {ok, Names} <- [file:list_dir(filename:join(".", Folder))],
        [First | _] = Name <- Names,
        First =/= $.,
        IsFolder <- [filelib:is_dir(filename:join([".", Folder, Name]))],
        IsFolder orelse filename:extension(Name) =:= ".bt"
    ].

code(Code, Session) ->
    {Word, Expected} = beamtalk_syntax:complete(Code, byte_size(Code)),
    Variables = maps:merge(beamtalk_vocabulary:globals(), beamtalk_session:variables(Session)),
    {Word, expected(Expected, Word, Variables)}.

expected(nothing, _Word, _Variables) ->
    [];
expected(type, _Word, _Variables) ->
    beamtalk_vocabulary:type_names();
expected({operand, _Locals}, <<>>, _Variables) ->
    [];
expected({operand, Locals}, _Word, Variables) ->
    Locals ++ maps:keys(Variables) ++ beamtalk_vocabulary:type_names() ++ [nil, true, false];
expected({field, Name}, _Word, _Variables) ->
    [Field || {ok, Class} <- [beamtalk_vocabulary:class(Name)], Field <- beamtalk_vocabulary:variables(Class)];
expected({selector, Choices}, _Word, Variables) ->
    [
        Rest
     || {Origin, Sent, Typed} <- Choices,
        Selector <- selectors(beamtalk_receiver:type(Origin, Sent, Variables)),
        <<_, _/binary>> = Rest <- [string:prefix(name(Selector), Typed)]
    ].

selectors({class, 'Erlang'}) -> beamtalk_erlang_help:modules();
selectors({erlang, Module}) -> beamtalk_erlang_help:functions(Module);
selectors({Side, Class}) -> beamtalk_vocabulary:selectors(Class, Side);
selectors(unknown) -> [].
