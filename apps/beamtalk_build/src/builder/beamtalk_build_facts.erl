%% @doc What the compiler may ask about other files, and a record of what it did ask.
%%
%% A fact holds nothing of a method's body or position, so an edit rebuilds only the files that its declarations affect.
-module(beamtalk_build_facts).

-export([of_manifest/1, renamed/2, table/1, digest/1, lookup/1, recording/2, still_hold/2]).
-export_type([fact/0, asked/0]).

-type fact() :: {Question :: tuple(), Answer :: map()}.
-type question() :: tuple() | class_names.
-type answer() :: map() | [atom()] | none.
-type asked() :: [{question(), answer()}].

-spec of_manifest(map()) -> [fact()].
of_manifest(#{classes := Classes, protocols := Protocols, aliases := Aliases, extensions := Extensions}) ->
    Methods = Extensions ++ [Method || #{methods := Own} <- Classes, Method <- Own],
    [{{class, Name}, class(Class)} || #{name := Name} = Class <- Classes] ++
        [{{protocol, Name}, bare(Protocol)} || #{name := Name} = Protocol <- Protocols] ++
        [{{alias, Name}, bare(Alias)} || #{name := Name} = Alias <- Aliases] ++
        [{{method, C, Side, S}, bare(Method)} || #{class := C, side := Side, selector := S} = Method <- Methods].

class(#{fields := Fields, class_vars := ClassVars} = Class) ->
    bare(Class#{fields := [bare(Field) || Field <- Fields], class_vars := [bare(Var) || Var <- ClassVars]}).

bare(Declaration) ->
    maps:without([doc, line, span, methods, source, sends, references, reads, impl, default], Declaration).

%% @doc The same fact, about run-time names.
-spec renamed(fact(), fun((atom()) -> atom())) -> fact().
renamed({{class, Name}, #{superclass := Superclass} = Class}, Rename) ->
    {{class, Rename(Name)}, Class#{name := Rename(Name), superclass := Rename(Superclass)}};
renamed({{protocol, Name}, #{extending := Parent} = Protocol}, Rename) ->
    {{protocol, Rename(Name)}, Protocol#{name := Rename(Name), extending := Rename(Parent)}};
renamed({{method, Class, Side, Selector}, Method}, Rename) ->
    {{method, Rename(Class), Side, Selector}, Method#{class := Rename(Class)}};
renamed(Alias, _Rename) ->
    Alias.

%% @doc Of two facts about one thing, the later holds. The caller owns the table.
-spec table([fact()]) -> ets:table().
table(Facts) ->
    Table = ets:new(?MODULE, [{read_concurrency, true}]),
    lists:foreach(fun(Fact) -> ets:insert(Table, Fact) end, Facts),
    Table.

-spec digest(ets:table()) -> binary().
digest(Table) -> erlang:md5(term_to_binary(lists:sort(ets:tab2list(Table)), [deterministic])).

%% @doc The compiler's `lookup' option.
-spec lookup(ets:table()) -> fun((question()) -> answer()).
lookup(Table) -> fun(Question) -> answer(Table, Question) end.

answer(Table, class_names) ->
    lists:sort(ets:select(Table, [{{{class, '$1'}, '_'}, [], ['$1']}]));
answer(Table, Question) ->
    case ets:lookup(Table, Question) of
        [{_, Answer}] -> Answer;
        [] -> none
    end.

%% @doc Calls `Compile' with a `lookup', and answers also what was asked of it.
-spec recording(ets:table(), fun((fun((question()) -> answer())) -> Result)) -> {Result, asked()}.
recording(Table, Compile) ->
    Asked = ets:new(asked, [public]),
    Lookup = fun(Question) ->
        Answer = answer(Table, Question),
        ets:insert(Asked, {Question, Answer}),
        Answer
    end,
    try
        Result = Compile(Lookup),
        {Result, ets:tab2list(Asked)}
    after
        ets:delete(Asked)
    end.

-spec still_hold(ets:table(), asked()) -> boolean().
still_hold(Table, Asked) ->
    lists:all(fun({Question, Answer}) -> answer(Table, Question) =:= Answer end, Asked).
