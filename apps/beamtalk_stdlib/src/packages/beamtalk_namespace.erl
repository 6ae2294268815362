%% @doc Decides which class, protocol or alias a written name means in a package.
%%
%% A package means its own first. Between the library and a dependency, the name goes to the side that
%% `beamtalk_class_name' gives it to, so a new class in the library takes no name away. Where programs' packages clash,
%% the one being built keeps the plain name at run time, and each dependency's class is called `package@Name'.
-module(beamtalk_namespace).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([assign/2, with_part/4, options/3, dependencies/2]).
-export([running_options/3, find/1, find/2, find_text/2, find_class/1, spelling/1]).
-export([scope/2, package/1, hides/1, hiding/0]).
-export_type([packages/0, names/0, scope/0]).

%% Names that are given as binaries stay binaries.
-type name() :: atom() | binary().
-type names() :: #{Written :: binary() => {RunTime :: name(), public | internal}}.
%% Code with no package takes the classes of its `homes' for its own.
-type packages() :: #{
    binary() | nil => #{names := names(), dependencies := [binary()], homes => [binary()], atom() => term()}
}.
%% No package, or a package: all of it, its sources without its tests, or its prompt.
-type scope() :: nil | binary() | {sources | prompt, binary()}.
-type options() :: #{class_names := #{binary() => name()}, name_notes := map()}.

%% @doc Gives run-time names to what each package defines.
-spec assign(#{Package => [{name(), public | internal}]}, Package) -> #{Package => names()} when
    Package :: binary() | nil.
assign(Definitions, Root) ->
    All = lists:append([lists:usort([Name || {Name, _} <- Defined]) || Defined <- maps:values(Definitions)]),
    Clashing = sets:from_list(All -- lists:usort(All), [{version, 2}]),
    RunTime = fun(Package, Name) ->
        case Package =/= Root andalso sets:is_element(Name, Clashing) of
            true -> beamtalk_class_name:qualified(Package, Name);
            false -> beamtalk_class_name:given(Package, Name)
        end
    end,
    Name = fun(Package, Defined) ->
        maps:from_list([{text(N), {RunTime(Package, N), Visibility}} || {N, Visibility} <- Defined])
    end,
    maps:map(Name, Definitions).

%% @doc Adds what a part of a package declares. A part sees no name of a later one, so a test's class hides nothing
%% from the sources. `Assigned' is from `assign/2'.
-spec with_part(map(), [{name(), public | internal}], #{binary() | nil => names()}, packages()) -> packages().
with_part(#{name := Name} = Package, Declared, Assigned, Packages) ->
    Earlier = maps:get(names, maps:get(Name, Packages, #{}), #{}),
    Own = maps:with([text(Written) || {Written, _} <- Declared], map_get(Name, Assigned)),
    Packages#{Name => Package#{names => maps:merge(Earlier, Own)}}.

text(Name) when is_atom(Name) -> atom_to_binary(Name);
text(Name) -> Name.

%% @doc The compiler's options for a source that has these words. None of them becomes an atom.
-spec options([binary()], binary() | nil, packages()) -> options().
options([], _Package, _Packages) ->
    #{class_names => #{}, name_notes => #{}};
options(Words, Package, Packages) ->
    #{own := Own, library := Library} = View = view(Package, Packages),
    %% A class may be the subclass of the one that it hides.
    Hidden = [<<"stdlib@", Word/binary>> || Word <- Words, is_in(Library, Word), is_in(Own, Word)],
    Meanings = [{Word, meaning(Word, View)} || Word <- Hidden ++ Words],
    #{
        class_names => maps:from_list([{Word, Name} || {Word, {{class, Name}, _}} <- Meanings, text(Name) =/= Word]),
        name_notes => maps:from_list([{Word, Note} || {Word, {_, Note}} <- Meanings, Note =/= none])
    }.

%% @doc The packages that one depends on, directly or not.
-spec dependencies(binary() | nil, packages()) -> [binary()].
dependencies(Package, Packages) -> reachable([Package], Packages, []) -- [Package].

reachable([], _Packages, Seen) ->
    Seen;
reachable([Package | Rest], Packages, Seen) ->
    case {lists:member(Package, Seen), Packages} of
        {false, #{Package := #{dependencies := Next}}} -> reachable(Next ++ Rest, Packages, [Package | Seen]);
        _ -> reachable(Rest, Packages, Seen)
    end.

%%% In the running system

%% @doc The scope of a package's code that is in this file. What is added to the library has no package.
-spec scope(binary() | nil, Path :: binary() | nil) -> scope().
scope(Package, _Path) when Package =:= nil; Package =:= ?LIBRARY ->
    nil;
scope(Package, Path) ->
    case is_test(#{package => Package, path => Path}) of
        true -> Package;
        false -> {sources, Package}
    end.

%% @doc The package that code in this scope belongs to.
-spec package(scope()) -> binary() | nil.
package({prompt, _Home}) -> nil;
package({sources, Package}) -> Package;
package(Package) -> Package.

is_test(#{package := Package, path := Path}) when is_binary(Path) ->
    case beamtalk_packages:find(Package) of
        {ok, #{root := Root}} -> lists:prefix(filename:split(Root) ++ [<<"test">>], filename:split(Path));
        _ -> false
    end;
is_test(_WithoutFile) ->
    false.

%% @doc The options for a source that joins the running system. `Declared' are the written names of what comes with it.
-spec running_options([binary()], scope(), Declared :: [atom()]) -> options().
running_options(Words, Scope, Declared) ->
    {Package, Packages} = running(Words, Scope),
    Used = maps:from_keys(lists:map(fun unqualified/1, Words), true),
    Named = [Name || Name <- Declared, is_map_key(atom_to_binary(Name), Used)],
    options(Words, Package, lists:foldl(fun(Name, All) -> declare(Name, Package, All) end, Packages, Named)).

%% @doc The run-time name that a Symbol stands for. It comes from no source, so it means what it does with no package.
-spec find(atom()) -> atom().
find(Written) -> find(Written, nil).

-spec find(atom(), scope()) -> atom().
find(Written, Scope) ->
    {ok, Name} = find_text(atom_to_binary(Written), Scope),
    Name.

%% @doc The same for a typed name. One that is not an atom yet names nothing, so none is made.
-spec find_text(binary(), scope()) -> {ok, atom()} | error.
find_text(Word, Scope) ->
    {Package, Packages} = running([Word], Scope),
    case meaning(Word, view(Package, Packages)) of
        {{class, Name}, _Note} -> {ok, Name};
        {unknown, _Note} -> try {ok, binary_to_existing_atom(Word)} catch error:_ -> error end
    end.

%% @doc The class for `Till', and the metaclass for `Till class'.
-spec find_class(atom()) -> {ok, beamtalk_class:object()} | error.
find_class(Written) ->
    {Name, Side} = beamtalk_class:from_key(Written),
    Found = find(Name),
    case beamtalk_class:exists(Found) of
        true -> {ok, beamtalk_class:object(Found, Side)};
        false -> error
    end.

%% @doc The shortest Symbol that stands for this run-time name.
-spec spelling(atom()) -> atom().
spelling(Name) ->
    Word = beamtalk_class_name:text(Name),
    case {is_map_key(Word, library_names()) andalso find_text(Word, nil), beamtalk_class_name:is_the_librarys(Name)} of
        {{ok, Name}, _} -> binary_to_atom(Word);
        {_Other, true} -> beamtalk_class_name:qualified(?LIBRARY, Name);
        {_Other, false} -> Name
    end.

%% @doc Whether this is a program's run-time name that is written as one of the library's is.
-spec hides(atom()) -> boolean().
hides(Name) ->
    case maps:find(beamtalk_class_name:text(Name), library_names()) of
        {ok, {Hidden, _Visibility}} -> Hidden =/= Name;
        error -> false
    end.

%% @doc The running classes, protocols and aliases that have such names.
-spec hiding() -> [atom()].
hiding() -> lists:filter(fun hides/1, beamtalk_class:all() ++ beamtalk_class:aliases()).

library_names() -> maps:get(names, maps:get(?LIBRARY, beamtalk_packages:all(), #{}), #{}).

running(Words, Scope) ->
    {Package, Known} = with_scope(Scope, beamtalk_packages:all()),
    Library = library_names(),
    Contested = [binary_to_atom(Name) || Word <- Words, Name <- [unqualified(Word)], is_map_key(Name, Library)],
    Refresh = fun
        (?LIBRARY, Record) -> Record;
        (P, #{names := Names} = Record) ->
            Record#{names := lists:foldl(fun(Name, Now) -> refresh(Name, P, Scope, Now) end, Names, Contested)}
    end,
    {Package, maps:map(Refresh, Known)}.

with_scope(nil, Installed) ->
    {nil, Installed#{nil => #{names => #{}, homes => outermost(Installed), dependencies => maps:keys(Installed)}}};
with_scope({prompt, Home}, Installed) ->
    #{Home := #{dependencies := Direct} = Own} = Installed,
    Loose = #{names => #{}, homes => [Home], dependencies => lists:usort(Direct ++ outermost(Installed))},
    {nil, Installed#{nil => maps:merge(maps:with([strict], Own), Loose)}};
with_scope(Scope, Installed) ->
    Package = package(Scope),
    {Package, maps:merge(#{Package => #{names => #{}, dependencies => maps:keys(Installed)}}, Installed)}.

outermost(Installed) ->
    Used = [Package || #{dependencies := Direct} <- maps:values(Installed), Package <- Direct],
    maps:keys(maps:without([?LIBRARY | Used], Installed)).

unqualified(Word) -> lists:last(binary:split(Word, <<"@">>)).

%% A build's table does not know of the classes that have come and gone since.
refresh(Name, Package, Scope, Names) ->
    Word = atom_to_binary(Name),
    Given = beamtalk_class_name:given(Package, Name),
    case Names of
        #{Word := {Built, _}} ->
            case declaration(Built, Scope) of
                none -> maps:remove(Word, Names);
                #{} -> Names
            end;
        #{} ->
            case declaration(Given, Scope) of
                #{package := Owner} when Owner =:= Package; Given =/= Name -> Names#{Word => {Given, public}};
                _ -> Names
            end
    end.

declaration(Name, Scope) ->
    case {beamtalk_class:info(Name), Scope} of
        {none, _} -> beamtalk_class:alias(Name);
        {Class, {sources, _}} -> case is_test(Class) of true -> none; false -> Class end;
        {Class, _} -> Class
    end.

%% To declare a name that is one's own already is to define that class again.
declare(Name, Package, Packages) ->
    #{Package := #{names := Names} = Record} = Packages,
    Word = atom_to_binary(Name),
    case nearest(Word, map_get(own, view(Package, Packages))) of
        {{class, _}, _} -> Packages;
        _ -> Packages#{Package := Record#{names := Names#{Word => {beamtalk_class_name:given(Package, Name), public}}}}
    end.

%%% Meanings

%% The packages whose classes can be named, in groups from the nearest to the farthest.
view(Package, Packages) ->
    #{Package := #{dependencies := Direct} = Own} = Packages,
    Severity = case Own of #{strict := true} -> error; _ -> warning end,
    Group = fun(Members) -> [{P, Names} || P <- Members, #{P := #{names := Names}} <- [Packages]] end,
    Indirect = dependencies(Package, Packages) -- [?LIBRARY | Direct],
    #{
        own => [{direct, Group([Package])}, {direct, Group(maps:get(homes, Own, []))}],
        library => [{direct, Group([?LIBRARY])}],
        others => [{direct, Group(Direct -- [?LIBRARY])}, {{indirect, Severity}, Group(Indirect)}]
    }.

is_in(Groups, Name) -> lists:any(fun({_Package, Names}) -> is_map_key(Name, Names) end, members(Groups)).

members(Groups) -> lists:append([Group || {_Reach, Group} <- Groups]).

meaning(Word, #{own := Own, library := Library, others := Others}) ->
    case binary:split(Word, <<"@">>) of
        [Package, Name] ->
            qualified(Package, Name, Own ++ Library ++ Others);
        [Name] ->
            case is_in(Library, Name) andalso not gives_way(Name, Others) of
                true -> nearest(Name, Own ++ Library);
                false -> nearest(Name, Own ++ Others)
            end
    end.

%% Whether a program could have meant a dependency's class by this name before the library had it.
gives_way(Name, Others) ->
    not beamtalk_class_name:is_the_librarys(Name) andalso
        lists:any(fun({_Package, Names}) -> is_public(maps:find(Name, Names)) end, members(Others)) andalso
        case nearest(Name, Others) of
            {_, {error, _Message, _Help}} -> false;
            _ -> true
        end.

is_public({ok, {_RunTime, Visibility}}) -> Visibility =:= public;
is_public(error) -> false.

qualified(Package, Name, Groups) ->
    IsNamed = fun(P) -> beamtalk_class_name:qualifier(P) =:= Package end,
    case [{Reach, Names} || {Reach, Group} <- Groups, {P, Names} <- Group, IsNamed(P)] of
        [{Reach, #{Name := {RunTime, _}}} | _] ->
            {{class, RunTime}, reach_note(Reach, Package, Name)};
        [_ | _] ->
            {unknown, none};
        [] ->
            Help = ["Add ", Package, " to [dependencies] in beamtalk.toml"],
            {unknown, note(error, ["Unknown package '", Package, "'"], Help)}
    end.

%% The nearest packages that define a name decide it, and an internal class is no rival to a public one.
nearest(_Name, []) ->
    {unknown, none};
nearest(Name, [{Reach, Group} | Farther]) ->
    Found = [{Package, RunTime, Visibility} || {Package, #{Name := {RunTime, Visibility}}} <- Group],
    case {lists:ukeysort(2, [{Package, RunTime} || {Package, RunTime, public} <- Found]), Found} of
        {[], []} ->
            nearest(Name, Farther);
        {[], [{_, RunTime, internal} | _]} ->
            {{class, RunTime}, none};
        {[{Package, RunTime}], _} ->
            {{class, RunTime}, reach_note(Reach, Package, Name)};
        {Rivals, _} ->
            Owners = lists:sort([Package || {Package, _} <- Rivals]),
            Message = ["'", Name, "' is ambiguous: it is exported by ", lists:join(" and ", Owners)],
            {unknown, note(error, Message, ["Write ", lists:join(" or ", [[P, "@", Name] || P <- Owners])])}
    end.

reach_note(direct, _Package, _Name) ->
    none;
reach_note({indirect, Severity}, Package, Name) ->
    Message = ["'", Name, "' is from ", Package, ", which is only an indirect dependency"],
    note(Severity, Message, ["Add ", Package, " to [dependencies] in beamtalk.toml"]).

note(Severity, Message, Help) -> {Severity, iolist_to_binary(Message), iolist_to_binary(Help)}.
