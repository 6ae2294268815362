%% @doc A term on its way to another node, with all in it that means something only here put in a form that lasts.
%%
%% Blocks become data, since a fun runs only where its very module is. Names get their node, stack frames their method,
%% and exceptions their ancestry. A term with none of these goes as it is.
-module(beamtalk_wire).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").
-include("beamtalk_cell.hrl").

-export([pack/2, unpack/1, is_plain/1]).

-define(PACKED(From, Data, Parcels), {'$beamtalk_packed', From, Data, Parcels}).
-define(BLOCK(Arity, Identity, Function, Environment), {'$beamtalk_block', Arity, Identity, Function, Environment}).
%% A fun of `beamtalk_block' around Erlang code.
-define(WRAPPED(Arity, Entry, Environment), {'$beamtalk_wrapped', Arity, Entry, Environment}).
-define(ERLANG_FUN(Head, Captured), {'$beamtalk_fun', Head, Captured}).
-define(ANCESTRY, '$beamtalk_ancestry').
-define(IS_FRAME(Term), (tuple_size(Term) =:= 4 andalso is_atom(element(1, Term)) andalso is_list(element(4, Term)))).
%% The VM copies a shared part each time too.
-define(ANY_SIZE, (1 bsl 58)).

%% @doc A tuple stays a tuple.
-spec pack(term(), node()) -> term().
pack(Term, Node) when Node =:= node(); not ?IS_COMPOUND(Term), not is_function(Term) ->
    Term;
pack(Term, Node) ->
    case is_plain(Term) of
        true ->
            Term;
        false ->
            {Data, {Node, Parcels}} = outward(Term, {Node, #{}}),
            ?PACKED(node(), Data, Parcels)
    end.

%% @doc Whether the term means the same on any node.
-spec is_plain(term()) -> boolean().
is_plain(Term) -> beamtalk_parts:fold(fun look/2, true, Term, ?ANY_SIZE) =:= {ok, true}.

look(Fun, true) when is_function(Fun) -> {done, false};
look(#beamtalk_object{address = #registered{name = Name}}, true) when is_atom(Name) -> {done, false};
look(?ORIGIN(nonode@nohost), true) -> {done, false};
look(#beamtalk_error{}, true) -> {done, false};
look(Frame, true) when ?IS_FRAME(Frame) -> {done, false};
look(_Tuple, true) -> {inside, true}.

outward(Term, Acc) -> beamtalk_parts:mapfold(fun leaving/2, Acc, Term).

leaving(Fun, Acc) when is_function(Fun) ->
    fun_leaving(Fun, beamtalk_portable_block:describe(Fun), Acc);
leaving(#cell{token = Token, copy = Copy} = Cell, {Node, _} = Before) ->
    {Data, After} = outward(Copy, Before),
    {Cell#cell{token = beamtalk_remote_hold:lend(Token, Node), copy = Data}, After};
leaving(#beamtalk_object{address = #registered{name = Name}} = Actor, Acc) when is_atom(Name) ->
    {Actor#beamtalk_object{address = #registered{name = {Name, node()}}}, Acc};
leaving(?ORIGIN(nonode@nohost), Acc) ->
    {beamtalk_node:origin(), Acc};
leaving(#{?TAG := Class, error := #beamtalk_error{}} = Exception, Before) ->
    {Fields, After} = outward(maps:remove(?TAG, Exception), Before),
    {maps:merge(#{?TAG => Class, ?ANCESTRY => beamtalk_hierarchy:ancestry(Class)}, Fields), After};
leaving(Frame, Before) when ?IS_FRAME(Frame) ->
    beamtalk_parts:mapfold_inside(fun outward/2, Before, beamtalk_stack:for_other_node(Frame));
leaving(_Other, _Acc) ->
    inside.

fun_leaving(_Fun, #{arity := Arity, identity := Identity, function := Function} = Block, {Node, Parcels}) ->
    Enclosed = beamtalk_code_exchange:enclose(Block, Node, Parcels),
    {Environment, After} = outward(map_get(environment, Block), {Node, Enclosed}),
    {?BLOCK(Arity, Identity, Function, Environment), After};
fun_leaving(Fun, none, Before) ->
    {env, Captured} = erlang:fun_info(Fun, env),
    case beamtalk_block:parts(Fun) of
        {Arity, Entry, Environment} ->
            {Data, After} = outward(Environment, Before),
            {?WRAPPED(Arity, Entry, Data), After};
        none when Captured =:= [] ->
            {Fun, Before};
        none ->
            {Data, After} = outward(Captured, Before),
            {?ERLANG_FUN(head(Fun, Captured), Data), After}
    end.

%% @doc Never raises: a block whose code cannot be had does, when it is called.
-spec unpack(term()) -> term().
unpack(?PACKED(From, Data, Parcels)) ->
    beamtalk_code_exchange:accept(Parcels, From),
    element(1, inward(Data, From));
unpack(Plain) ->
    Plain.

inward(Data, From) -> beamtalk_parts:mapfold(fun arriving/2, From, Data).

arriving(?BLOCK(Arity, Identity, Function, Data), From) ->
    {Environment, From} = inward(Data, From),
    Block = #{arity => Arity, identity => Identity, function => Function, environment => Environment},
    {beamtalk_portable_block:make(maps:merge(Block, beamtalk_code_exchange:find(Identity))), From};
arriving(?WRAPPED(Arity, Entry, Data), From) ->
    {beamtalk_block:new(Arity, Entry, element(1, inward(Data, From))), From};
arriving(?ERLANG_FUN(Head, Data), From) ->
    {erlang_fun(Head, element(1, inward(Data, From))), From};
arriving(#cell{token = Token, copy = Data} = Cell, From) ->
    {Cell#cell{token = beamtalk_remote_hold:borrow(Token, From), copy = element(1, inward(Data, From))}, From};
%% An exception of a class that is missing here counts as one of the nearest that is not, until it travels on.
arriving(#{?TAG := _, ?ANCESTRY := [Own | _] = Ancestry} = Data, From) ->
    {Fields, From} = inward(maps:remove(?TAG, Data), From),
    case lists:dropwhile(fun(Class) -> not beamtalk_class:exists(Class) end, Ancestry) of
        [Own | _] -> {maps:remove(?ANCESTRY, Fields#{?TAG => Own}), From};
        Known -> {Fields#{?TAG => hd(Known ++ ['Error'])}, From}
    end;
arriving(_Other, _From) ->
    inside.

%%% The library's own funs, such as a Stream's, hold blocks. Only the external format can give a fun other captures.

head(Fun, Captured) ->
    <<131, 112, _Size:32, Body/binary>> = term_to_binary(Fun),
    binary:part(Body, 0, byte_size(Body) - byte_size(encoded(Captured))).

erlang_fun(Head, Captured) ->
    Body = <<Head/binary, (encoded(Captured))/binary>>,
    Fun = binary_to_term(<<131, 112, (byte_size(Body) + 4):32, Body/binary>>),
    %% As bytes, the holds in there keep nothing.
    lists:foreach(fun beamtalk_code:let_go/1, Captured),
    Fun.

encoded(Terms) -> <<<<Bytes/binary>> || Term <- Terms, <<131, Bytes/binary>> <- [term_to_binary(Term)]>>.
