%% @doc Makes the pages of `docs/library/' from the doc comments in `stdlib/': one for each folder, and an index.
-module(beamtalk_library_reference).

-export([main/0, pages/0, existing/0]).

-import(beamtalk_library_outline, [public/1]).

-define(FOLDER, "docs/library").
-define(NOTICE, "<!-- scripts/document-library writes this page from the doc comments in stdlib/. -->\n\n").

%% @doc For `scripts/document-library'.
-spec main() -> no_return().
main() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Pages = pages(),
    [ok = file:delete(Path) || {Path, _} <- existing()],
    [beamtalk_build_files:write(Path, Text) || {Path, Text} <- Pages],
    halt(0).

%% @doc The pages as they should be, sorted by path.
-spec pages() -> [{string(), binary()}].
pages() ->
    Entries = [
        {filename:basename(filename:dirname(File)), Entry}
     || #{file := File, classes := Classes, protocols := Protocols} <- beamtalk_library_outline:files(),
        Entry <- public(Classes) ++ Protocols
    ],
    Topics = lists:sort(maps:to_list(maps:groups_from_list(fun({T, _}) -> T end, fun({_, E}) -> E end, Entries))),
    Homes = maps:from_list([{Name, Topic} || {Topic, #{name := Name}} <- Entries]),
    Pages = [{"README", index(Topics, Homes)} | [{Topic, page(Topic, Own, Homes)} || {Topic, Own} <- Topics]],
    lists:sort([{filename:join(?FOLDER, Name ++ ".md"), iolist_to_binary([?NOTICE, Text])} || {Name, Text} <- Pages]).

%% @doc The pages as they are.
-spec existing() -> [{string(), binary()}].
existing() -> [{Path, beamtalk_build_files:read(Path)} || Path <- lists:sort(filelib:wildcard(?FOLDER "/*.md"))].

index(Topics, Homes) ->
    [
        "# The class library\n\n"
        "Each class lists the methods that it defines, and has those of its superclass too. In an example, the text\n"
        "after `// =>` is the result's `printString`, or `ERROR:` and the kind of the exception. At the prompt,\n"
        "`:help Name` shows the same comments.\n\n"
        "| page | classes and protocols |\n| --- | --- |\n",
        [
            ["| [", title(Topic), "](", Topic, ".md) | ", links([Name || #{name := Name} <- Own], Homes), " |\n"]
         || {Topic, Own} <- Topics
        ]
    ].

page(Topic, Entries, Homes) ->
    Contents = [links([Name || #{name := Name} <- Entries], Homes), "\n"],
    lists:join("\n", [["# ", title(Topic), "\n"], Contents | lists:flatmap(fun(E) -> entry(E, Homes) end, Entries)]).

entry(#{name := Name, requirements := Requirements, extending := Extended, doc := Doc}, Homes) ->
    Kind = ["A protocol", [[" that extends ", link_to(Extended, Homes)] || Extended =/= nil], ".\n"],
    [heading(Name), Kind | comment(Doc)] ++ lists:flatmap(fun method/1, Requirements);
entry(#{name := Name, methods := Methods, doc := Doc} = Class, Homes) ->
    {ClassSide, InstanceSide} = lists:partition(fun(#{side := Side}) -> Side =:= class end, public(Methods)),
    Fields = lists:flatmap(fun field/1, beamtalk_library_outline:readable_fields(Class)),
    [heading(Name), lineage(Class, Homes) | comment(Doc)] ++
        Fields ++ lists:flatmap(fun method/1, ClassSide ++ InstanceSide).

heading(Name) -> ["## ", atom_to_binary(Name), "\n"].

lineage(#{superclass := Superclass, modifiers := Modifiers}, Homes) ->
    Parent =
        case Superclass of
            nil -> "No superclass.";
            _ -> ["Superclass: ", link_to(Superclass, Homes), "."]
        end,
    Marks = [[" ", title(atom_to_list(Word)), "."] || Word <- [abstract, sealed], lists:member(Word, Modifiers)],
    [Parent, Marks, "\n"].

field(#{name := Name, type := Type, doc := Doc}) ->
    member(["field: ", atom_to_binary(Name), " :: ", beamtalk_type:text(Type)], Doc).

method(#{side := Side, signature := Signature, doc := Doc}) -> member([["class " || Side =:= class], Signature], Doc).

member(Declaration, Doc) -> [["#### `", Declaration, "`\n"] | comment(Doc)].

comment(Doc) ->
    [
        paragraph(Kind, Text)
     || {Kind, Lines} <- beamtalk_library_outline:paragraphs(Doc),
        Text <- [string:trim(iolist_to_binary(lists:join("\n", Lines)))],
        Text =/= <<>>
    ].

paragraph(prose, Text) -> [Text, "\n"];
paragraph(examples, Text) -> ["```text\n", Text, "\n```\n"].

links(Names, Homes) -> lists:join(", ", [link_to(Name, Homes) || Name <- Names]).

link_to(Name, Homes) ->
    ["[", atom_to_binary(Name), "](", map_get(Name, Homes), ".md#", string:lowercase(atom_to_binary(Name)), ")"].

title(Word) -> string:titlecase(Word).
