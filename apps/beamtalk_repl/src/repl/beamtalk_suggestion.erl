%% @doc Says what was probably meant, for an error about a name that does not exist.
-module(beamtalk_suggestion).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([for_error/1]).

%% @doc At most one sentence.
-spec for_error(beamtalk_error:error()) -> [iodata()].
for_error(Error) -> lists:sublist(suggestions(Error), 1).

suggestions(#beamtalk_error{kind = does_not_understand, details = #{module := Module}, selector = Function}) ->
    case beamtalk_erlang_help:functions(atom_to_binary(Module)) of
        [] -> nearest(Module, beamtalk_erlang_help:modules());
        Functions -> nearest(Function, Functions)
    end;
suggestions(#beamtalk_error{kind = does_not_understand, class = Key, selector = Selector, details = Details}) when
    is_atom(Key), is_atom(Selector)
->
    {Class, Side} = beamtalk_class:from_key(Key),
    for_message(Class, maps:get(side, Details, Side), Selector, text(maps:get(name, Details, Selector)));
suggestions(#beamtalk_error{kind = selector_not_found, class = Key, selector = Selector, details = Details}) ->
    {Class, Side} = beamtalk_class:from_key(Key),
    nearest(Selector, beamtalk_method:selectors(Class, maps:get(side, Details, Side)));
suggestions(#beamtalk_error{kind = class_not_found, class = Class, details = Details}) ->
    Name = text(maps:get(name, Details, Class)),
    did_you_mean(beamtalk_habits:classes(Name)) ++ implementors(Name) ++
        nearest(Name, beamtalk_vocabulary:capitalised_names());
suggestions(#beamtalk_error{kind = key_error, class = Key, details = #{key := Field}}) when is_atom(Field) ->
    {Class, _Side} = beamtalk_class:from_key(Key),
    nearest(Field, beamtalk_vocabulary:variables(Class));
suggestions(#beamtalk_error{}) ->
    [].

for_message(Class, Side, Selector, Sent) ->
    Understood = lists:map(fun text/1, beamtalk_vocabulary:selectors(Class, Side)),
    lists:append([
        [Line || Side =:= instance, Line <- about_field(Class, Sent, Understood)],
        other_side(Class, Side, Selector),
        did_you_mean([Other || Other <- beamtalk_habits:selectors(Sent), lists:member(Other, Understood)]),
        beamtalk_habits:advice(Sent),
        [Line || Side =:= instance, Line <- by_conversion(Class, Sent)],
        did_you_mean([Longer || Longer <- Understood, is_first_keywords(Sent, Longer)]),
        nearest(Sent, [Alike || Alike <- Understood, keywords(Alike) =:= keywords(Sent)]),
        [
            ["Keywords in a row make one message. To send '", First, "' and another, put one in parentheses."]
         || First <- lists:reverse(Understood), keywords(First) > 0, is_first_keywords(First, Sent)
        ],
        nearest(Sent, Understood)
    ]).

by_conversion(Class, Sent) ->
    [
        ["A ", text(Richer), " understands '", Selector, "': send 'as", text(Richer), "' first."]
     || {Poorer, Richer} <- [{'Collection', 'List'}, {'Symbol', 'String'}],
        beamtalk_class:is_kind_of(Class, Poorer),
        Selector <- [Sent | beamtalk_habits:selectors(Sent)],
        lists:member(Selector, lists:map(fun text/1, beamtalk_vocabulary:selectors(Richer, instance)))
    ].

keywords(Selector) -> length(binary:matches(Selector, <<":">>)).

%% A command was given a selector in place of a class.
implementors(Name) ->
    Classes = lists:usort([text(Class) || #{class := Class, selector := S} <- beamtalk_method:all(), text(S) =:= Name]),
    [["'", Name, "' is a method of ", lists:join(", ", Classes), ". Name the class first."] || Classes =/= []].

about_field(Class, Sent, Understood) ->
    Name = string:trim(Sent, trailing, ":"),
    Copier = iolist_to_binary(["with", string:titlecase(Name), ":"]),
    case {lists:member(Name, lists:map(fun text/1, beamtalk_vocabulary:variables(Class))), Sent} of
        {false, _} -> [];
        {true, Name} -> [["Only the class's own methods see '", Name, "'. Add one: `", Name, " => self.", Name, "`."]];
        {true, _} -> did_you_mean([Copier || lists:member(Copier, Understood)])
    end.

other_side(Class, class, Selector) ->
    Make = maps:get(beamtalk_class:is_kind_of(Class, 'Actor'), #{true => "spawn", false => "new"}),
    Example = [[", such as `", text(Class), " ", Make, "`"] || not is_library(Class)],
    [
        ["Send it to an instance of ", text(Class), Example, "."]
     || #{} <- [beamtalk_method:find(Class, instance, Selector)]
    ];
other_side(Class, instance, Selector) ->
    [
        ["It is a class method: send it to ", text(Class), " itself."]
     || #{side := class} <- [beamtalk_method:find(Class, class, Selector)]
    ].

is_library(Class) -> beamtalk_class:exists(Class) andalso beamtalk_class:is_library(Class).

%% `inject:into:' starts with `inject:', and also with `inject', which lacks only its colon.
is_first_keywords(Start, Selector) ->
    Keywords = <<(string:trim(Start, trailing, ":"))/binary, ":">>,
    Start =/= Selector andalso string:prefix(Selector, Keywords) =/= nomatch.

nearest(undefined, _Names) ->
    [];
nearest(Name, Names) ->
    did_you_mean([beamtalk_syntax:nearest(text(Name), lists:map(fun text/1, Names))] -- [nil]).

did_you_mean(Names) -> [["Did you mean '", Name, "'?"] || Name <- Names].

text(Name) when is_atom(Name) -> beamtalk_class_name:text(Name);
text(Name) -> unicode:characters_to_binary(Name).
