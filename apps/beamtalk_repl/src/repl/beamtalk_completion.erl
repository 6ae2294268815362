%% @doc What Tab offers for the last word of a line. Nothing is evaluated.
-module(beamtalk_completion).

-export([complete/2]).

%% What Tab gives at the start of a line, so that text which is indented with tabs can be pasted.
-define(INDENTATION, <<"  ">>).

%% @doc `Line' is the text before the cursor. Answers its last word, which may be empty, and the sorted names that
%% could replace it.
-spec complete(Line :: binary(), Session :: pid()) -> {Word :: binary(), [binary()]}.
complete(Line, Session) ->
    case string:trim(Line) of
        <<>> -> {<<>>, [?INDENTATION]};
        _ -> complete_word(Line, Session)
    end.

complete_word(Line, Session) ->
    {match, [Before, Word]} = re:run(Line, word_pattern(Line), [dotall, {capture, [1, 2], binary}]),
    Names = [name(Name) || Name <- candidates(Before, Word, Session)],
    {Word, lists:usort([Name || Name <- Names, string:prefix(Name, Word) =/= nomatch])}.

word_pattern(Line) ->
    case re:run(Line, "^\\s*:(\\S*|l(oad)?\\s+.*)$") of
        {match, _} -> "^(.*?)(\\S*)$";
        nomatch -> "^(.*?)((?:[A-Za-z_]\\w*:?)*)$"
    end.

name(Name) when is_atom(Name) -> atom_to_binary(Name);
name(Name) -> unicode:characters_to_binary(Name).

candidates(Before, Word, Session) ->
    case {string:trim(Before, leading), Word} of
        {<<>>, <<":", _/binary>>} ->
            beamtalk_repl_commands:names();
        {<<":", _/binary>> = Line, _} ->
            {Command, Argument} = beamtalk_repl_commands:parse(Line),
            argument(Command, string:lexemes(Argument, " >#") -- [<<"--ir">>], Word, {Argument, Session});
        {Code, _} ->
            code(Code, Word, Session)
    end.

argument(load, [], Path, _Code) ->
    paths(Path);
argument(help, [<<"Erlang">>], _Word, _Code) ->
    beamtalk_erlang_help:modules();
argument(help, [<<"Erlang">>, Module], _Word, _Code) ->
    beamtalk_erlang_help:functions(Module);
argument(help, [], _Word, _Code) ->
    beamtalk_vocabulary:type_names();
argument('show-codegen', Words, Word, {Code, Session}) ->
    case binary:match(Code, <<">>">>) of
        nomatch -> code(<<(iolist_to_binary(string:replace(Code, "--ir", "")))/binary, " ">>, Word, Session);
        _ -> method(Words)
    end;
argument(Command, Words, _Word, _Code) when Command =:= help; Command =:= history; Command =:= 'remove-method' ->
    method(Words);
argument(Command, [], _Word, _Code) ->
    TakesClass = lists:member(Command, [reload, unload, test, flush, 'flush-destructive', 'remove-class']),
    [Class || TakesClass, Class <- beamtalk_vocabulary:class_names()];
argument(_Command, _Words, _Word, _Code) ->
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

code(Code, Word, Session) ->
    Variables = maps:merge(beamtalk_vocabulary:globals(), beamtalk_session:variables(Session)),
    case beamtalk_receiver:at_end(Code, Variables) of
        operand when Word =:= <<>> -> [];
        operand -> maps:keys(Variables) ++ beamtalk_vocabulary:type_names() ++ [nil, true, false];
        type -> beamtalk_vocabulary:type_names();
        {receivers, Types} -> lists:flatmap(fun selectors/1, Types)
    end.

selectors({class, 'Erlang'}) -> beamtalk_erlang_help:modules();
selectors({erlang, Module}) -> beamtalk_erlang_help:functions(Module);
selectors({keywords, {Side, Class}, Typed}) when Side =/= erlang -> next_keywords(selectors({Side, Class}), Typed);
selectors({Side, Class}) -> beamtalk_vocabulary:selectors(Class, Side);
selectors(_Unknown) -> [].

next_keywords(Selectors, Typed) ->
    [Rest || Selector <- Selectors, <<_, _/binary>> = Rest <- [string:prefix(atom_to_binary(Selector), Typed)]].
