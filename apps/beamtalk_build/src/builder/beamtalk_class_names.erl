%% @doc Decides which class a name means in a package.
%%
%% A running system has one class for each name. Where packages clash, the package being built keeps the plain name
%% and each dependency's class is called `package@Name'.
-module(beamtalk_class_names).

-export([assign/2, written_in/1, options/3, resolve/3, dependencies/2]).
-export_type([packages/0, names/0]).

-type names() :: #{Written :: binary() => {RunTime :: atom(), public | internal}}.
-type packages() :: #{binary() | nil => #{names := names(), dependencies := [binary()], atom() => term()}}.

%% @doc Gives run-time names to what each package defines.
-spec assign(#{Package => [{atom(), public | internal}]}, Package) -> #{Package => names()} when
    Package :: binary() | nil.
assign(Definitions, Root) ->
    All = lists:append([lists:usort([Name || {Name, _} <- Defined]) || Defined <- maps:values(Definitions)]),
    Clashing = sets:from_list(All -- lists:usort(All), [{version, 2}]),
    RunTime = fun(Package, Name) ->
        case Package =/= Root andalso sets:is_element(Name, Clashing) of
            true -> binary_to_atom(<<Package/binary, "@", (atom_to_binary(Name))/binary>>);
            false -> Name
        end
    end,
    Name = fun(Package, Defined) ->
        maps:from_list([{atom_to_binary(N), {RunTime(Package, N), Visibility}} || {N, Visibility} <- Defined])
    end,
    maps:map(Name, Definitions).

%% @doc Every word of a source that could name a class. Those in comments and strings do no harm.
-spec written_in(binary()) -> [binary()].
written_in(Source) ->
    case re:run(Source, "\\b(?:[a-z]\\w{0,63}@)?[A-Z]\\w{0,180}+\\b", [global, {capture, first, binary}]) of
        {match, Words} -> lists:usort(lists:append(Words));
        nomatch -> []
    end.

%% @doc The compiler's options for a source that has these words.
-spec options([binary()], binary() | nil, packages()) -> #{class_names := map(), name_notes := map()}.
options(Words, Package, Packages) ->
    Visible = visible(Package, Packages),
    Meanings = [{Word, meaning(Word, Visible)} || Word <- Words],
    #{
        class_names => maps:from_list([
            {binary_to_atom(Word), Name}
         || {Word, {{class, Name}, _}} <- Meanings, atom_to_binary(Name) =/= Word
        ]),
        name_notes => maps:from_list([{binary_to_atom(Word), Note} || {Word, {_, Note}} <- Meanings, Note =/= none])
    }.

%% @doc A function from a written name to its run-time name.
-spec resolve([binary()], binary() | nil, packages()) -> fun((atom()) -> atom()).
resolve(Words, Package, Packages) ->
    #{class_names := Names} = options(Words, Package, Packages),
    fun(Written) -> maps:get(Written, Names, Written) end.

%% The packages whose classes can be named, in groups from the nearest to the farthest.
visible(Package, Packages) ->
    #{Package := #{dependencies := Direct} = Own} = Packages,
    Severity = case Own of #{strict := true} -> error; _ -> warning end,
    Groups = [
        {direct, [Package]},
        {direct, [<<"stdlib">>]},
        {direct, Direct},
        {{indirect, Severity}, dependencies(Package, Packages) -- Direct}
    ],
    [{Reach, [{P, Names} || P <- Group, #{P := #{names := Names}} <- [Packages]]} || {Reach, Group} <- Groups].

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

meaning(Word, Visible) ->
    case binary:split(Word, <<"@">>) of
        [Package, Name] -> qualified(Package, Name, Visible);
        [Name] -> plain(Name, Visible)
    end.

qualified(Package, Name, Visible) ->
    case [{Reach, Names} || {Reach, Group} <- Visible, {P, Names} <- Group, P =:= Package] of
        [{Reach, #{Name := {RunTime, _}}} | _] ->
            {{class, RunTime}, reach_note(Reach, Package, Name)};
        [_ | _] ->
            {unknown, none};
        [] ->
            Help = ["Add ", Package, " to [dependencies] in beamtalk.toml"],
            {unknown, note(error, ["Unknown package '", Package, "'"], Help)}
    end.

%% The nearest packages that define a name decide it, and an internal class is no rival to a public one.
plain(_Name, []) ->
    {unknown, none};
plain(Name, [{Reach, Group} | Farther]) ->
    Found = [{Package, RunTime, Visibility} || {Package, #{Name := {RunTime, Visibility}}} <- Group],
    case {[{Package, RunTime} || {Package, RunTime, public} <- Found], Found} of
        {[], []} ->
            plain(Name, Farther);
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
