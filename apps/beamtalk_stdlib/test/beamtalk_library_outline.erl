%% @doc What the library's sources declare, whatever a running system has patched since.
-module(beamtalk_library_outline).

-export([files/0, public/1, readable_fields/1, paragraphs/1]).

%% @doc The manifest of each file, in the order of their paths.
-spec files() -> [map()].
files() ->
    [_ | _] = Paths = filelib:wildcard("stdlib/**/*.bt") ++ filelib:wildcard("apps/*/classes/**/*.bt"),
    lists:map(fun outline/1, Paths).

outline(Path) ->
    Options = #{file => list_to_binary(Path), package => <<"stdlib">>, primitives => true},
    {ok, Manifest} = beamtalk_compiler:outline(beamtalk_build_files:read(Path), Options),
    Manifest#{file => Path}.

%% @doc The classes or methods that are not `internal'.
-spec public([map()]) -> [map()].
public(Declarations) -> [Each || Each <- Declarations, not lists:member(internal, maps:get(modifiers, Each, []))].

%% @doc A Value's fields have getters, and an actor's are private.
-spec readable_fields(map()) -> [map()].
readable_fields(#{name := Name, fields := Fields}) ->
    [Field || beamtalk_class:is_kind_of(Name, 'Value'), Field <- Fields].

%% @doc A doc comment as runs of prose and of examples. An example is a line that is indented by four spaces.
-spec paragraphs(binary() | nil) -> [{prose | examples, [binary()]}].
paragraphs(nil) -> [];
paragraphs(Doc) -> lists:foldr(fun add_line/2, [], binary:split(Doc, <<"\n">>, [global])).

add_line(<<"    ", Example/binary>>, Paragraphs) -> add(examples, Example, Paragraphs);
add_line(Prose, Paragraphs) -> add(prose, Prose, Paragraphs).

add(Kind, Line, [{Kind, Lines} | Rest]) -> [{Kind, [Line | Lines]} | Rest];
add(Kind, Line, Paragraphs) -> [{Kind, [Line]} | Paragraphs].
