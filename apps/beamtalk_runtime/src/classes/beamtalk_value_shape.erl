%% @doc Shows a Value with the fields that its class has now.
%%
%% A Value cannot change, so one from before a reload, or from another version, keeps the keys that it was made with.
%% Whatever looks at a Value as a whole asks here. Terms are searched in depth only once a class has been reshaped.
-module(beamtalk_value_shape).

-include("beamtalk_terms.hrl").

-export([current/1, current_throughout/1, refreshed/1, equal/2, exactly_equal/2, key_in/2]).
-export([of_classes/1, changed/1, has_changed/0]).
-export_type([shapes/0]).

%% The names of the fields that some classes had at one time.
-type shapes() :: #{Class :: atom() => [atom()]}.

%% @doc With the defaults of the fields that it lacks, and without those that are gone. Any other term stays as it is.
-spec current(term()) -> term().
current(#{?TAG := Class} = Value) when is_atom(Class) ->
    case beamtalk_layout:of_class(Class) of
        #{is_record := IsRecord, names := Names, fields := Fields} ->
            Filled = filled(Fields, Value),
            case IsRecord andalso map_size(Filled) > length(Names) + 1 of
                true -> maps:with([?TAG | Names], Filled);
                false -> Filled
            end;
        none ->
            Value
    end;
current(Other) ->
    Other.

filled([], Value) -> Value;
filled([#{name := Name} | Fields], Value) when is_map_key(Name, Value) -> filled(Fields, Value);
filled([#{name := Name} = Field | Fields], Value) -> filled(Fields, Value#{Name => beamtalk_object:default(Field)}).

%% @doc The same for every Value inside the term too.
-spec current_throughout(term()) -> term().
current_throughout(Term) -> rewrite(fun current/1, Term).

%% @doc The form in which to compare or store a term. It costs next to nothing until a class has been reshaped.
-spec refreshed(term()) -> term().
refreshed(Term) ->
    case ?IS_COMPOUND(Term) andalso has_changed() of
        true -> current_throughout(Term);
        false -> current(Term)
    end.

rewrite(Change, #{?TAG := _} = Instance) ->
    maps:map(fun(_, Field) -> rewrite(Change, Field) end, Change(Instance));
rewrite(Change, #{} = Dictionary) ->
    maps:from_list(rewrite(Change, maps:to_list(Dictionary)));
rewrite(Change, [Head | Tail]) ->
    [rewrite(Change, Head) | rewrite(Change, Tail)];
rewrite(Change, Tuple) when is_tuple(Tuple) ->
    list_to_tuple(rewrite(Change, tuple_to_list(Tuple)));
rewrite(_Change, Other) ->
    Other.

%%% Equality

%% @doc `==', for two terms that Erlang's own has found to differ.
-spec equal(term(), term()) -> boolean().
equal(A, B) -> may_be_stale(A, B) andalso alike(fun erlang:'=='/2, A, B).

%% @doc The same for `=:='.
-spec exactly_equal(term(), term()) -> boolean().
exactly_equal(A, B) -> may_be_stale(A, B) andalso alike(fun erlang:'=:='/2, A, B).

may_be_stale(#{?TAG := Class} = A, #{?TAG := Class} = B) when map_size(A) =/= map_size(B) -> true;
may_be_stale(_A, _B) -> has_changed().

%% Stops at the first difference, as Erlang's comparison does.
alike(Equal, [A | As], [B | Bs]) ->
    (Equal(A, B) orelse alike(Equal, A, B)) andalso alike(Equal, As, Bs);
alike(Equal, A, B) when tuple_size(A) =:= tuple_size(B) ->
    alike(Equal, tuple_to_list(A), tuple_to_list(B));
alike(Equal, #{?TAG := Class} = A, #{?TAG := Class} = B) ->
    alike(Equal, fields(A), fields(B));
alike(Equal, #{} = A, #{} = B) ->
    maps:find(?TAG, A) =:= maps:find(?TAG, B) andalso Equal(current_throughout(A), current_throughout(B));
alike(Equal, A, B) ->
    Equal(A, B).

fields(Value) -> lists:keysort(1, maps:to_list(current(Value))).

%%% Keys

%% @doc The key under which a Dictionary that lacks `Key' has an equal one, or else the form in which to add it.
-spec key_in(map(), term()) -> term().
key_in(Dictionary, Key) ->
    case history() of
        [] -> current(Key);
        History -> search(Dictionary, current_throughout(Key), History)
    end.

search(Dictionary, Current, History) ->
    Candidates =
        try
            [Current | [rewrite(fun(Value) -> as_of(Shapes, Value) end, Current) || Shapes <- History]]
        catch
            throw:field_is_gone -> maps:keys(Dictionary)
        end,
    IsIt = fun(Form) -> is_map_key(Form, Dictionary) andalso (Form =:= Current orelse exactly_equal(Form, Current)) end,
    case lists:search(IsIt, Candidates) of
        {value, Stored} -> Stored;
        false -> Current
    end.

%% What a field that is gone held cannot be known, so then every key has to be tried.
as_of(Shapes, #{?TAG := Class} = Value) ->
    case Shapes of
        #{Class := Names} ->
            case maps:with([?TAG | Names], Value) of
                Former when map_size(Former) > length(Names) -> Former;
                _ -> throw(field_is_gone)
            end;
        #{} ->
            Value
    end.

%%% Reloads

%% @doc The shapes of those of the classes whose instances are Values, to be taken before they change.
-spec of_classes([atom()]) -> shapes().
of_classes(Classes) ->
    maps:from_list([
        {Class, Names}
     || Class <- Classes, #{is_record := true, names := Names} <- [beamtalk_layout:work_out(Class)]
    ]).

%% @doc The class registry's note that classes are about to lose these shapes.
-spec changed(shapes()) -> ok.
changed(Former) when map_size(Former) =:= 0 ->
    ok;
changed(Former) ->
    persistent_term:put(?MODULE, lists:usort([Former | [maps:merge(Former, Earlier) || Earlier <- history()]])).

%% @doc Whether any Value class has been reshaped on this node.
-spec has_changed() -> boolean().
has_changed() -> history() =/= [].

history() -> persistent_term:get(?MODULE, []).
