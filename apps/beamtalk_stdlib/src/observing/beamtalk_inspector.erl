%% @doc The native methods of Inspector: a cursor, which is a view of an object and the way that led to it.
-module(beamtalk_inspector).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([on/1, kind/1, subject/1, fields/1, size/1, at/2, page/2, parent/1, path/1, refresh/1, evaluate/2]).
-export([asDictionaries/1, asDictionary/1, printStringExpanded/2]).
-compile({no_auto_import, [size/1]}).

-define(CLASS, 'stdlib@Inspector').
-define(PAGE, 50).

-type cursor() :: #{
    ?TAG := ?CLASS, view := beamtalk_inspection:view(), parent := cursor() | nil,
    path := [term()], page := pos_integer()
}.

-spec on(term()) -> cursor().
on(Object) ->
    #{?TAG => ?CLASS, view => beamtalk_inspection:of_object(Object, plain), parent => nil, path => [], page => 1}.

-spec kind(cursor()) -> beamtalk_inspection:kind().
kind(#{view := #{kind := Kind}}) -> Kind.

-spec subject(cursor()) -> term().
subject(#{view := #{subject := Subject}}) -> Subject.

-spec parent(cursor()) -> cursor() | nil.
parent(#{parent := Parent}) -> Parent.

-spec path(cursor()) -> [term()].
path(#{path := Path}) -> Path.

-spec size(cursor()) -> non_neg_integer().
size(#{view := View}) -> beamtalk_inspection:size(View).

-spec fields(cursor()) -> [map()].
fields(#{view := View, page := Page}) ->
    [
        #{
            ?TAG => 'stdlib@InspectorField',
            name => Name,
            label => label(Kind, Name),
            value => Value,
            kind => Kind,
            drillable => beamtalk_inspection:is_drillable(Value)
        }
     || {Kind, Name, Value} <- beamtalk_inspection:parts(View, (Page - 1) * ?PAGE, ?PAGE)
    ].

label(element, Index) -> <<"[", (integer_to_binary(Index))/binary, "]">>;
label(association, Key) -> <<(label(slot, Key))/binary, " →"/utf8>>;
label(_Kind, Name) when is_atom(Name) -> atom_to_binary(Name);
label(_Kind, Name) ->
    case beamtalk_object:class_name(Name) of
        'String' -> Name;
        _ -> beamtalk_print:element(Name)
    end.

-spec at(cursor(), term()) -> beamtalk_result:result().
at(#{view := View} = Cursor, Name) ->
    case beamtalk_inspection:find(View, Name) of
        {ok, Value} -> beamtalk_result:ok(below(Cursor, Name, Value));
        error -> failure(no_such_field, 'at:', ["There is no field ", beamtalk_print:element(Name)])
    end.

below(#{view := View, path := Path} = Cursor, Name, Value) ->
    Cursor#{view := beamtalk_inspection:below(View, Value), parent := Cursor, path := Path ++ [Name], page := 1}.

-spec page(cursor(), term()) -> beamtalk_result:result().
page(#{view := #{kind := collection}} = Cursor, Number) when is_integer(Number), Number > 0 ->
    beamtalk_result:ok(Cursor#{page := Number});
page(#{view := #{kind := collection}}, Other) ->
    failure(invalid_page, 'page:', ["A page is a positive Integer, not ", beamtalk_print:element(Other)]);
page(_Cursor, _Number) ->
    failure(not_a_collection, 'page:', "Only a collection has pages").

-spec refresh(cursor()) -> cursor().
refresh(#{view := View} = Cursor) -> Cursor#{view := beamtalk_inspection:again(View)}.

-spec evaluate(cursor(), term()) -> beamtalk_result:result().
evaluate(#{view := #{kind := Kind}}, _Source) when Kind =:= actor; Kind =:= foreign ->
    failure(
        actor_eval_unsupported, 'evaluate:', "An expression cannot be evaluated in a process. Inspect one of its fields"
    );
evaluate(#{view := #{subject := Subject}}, Source) ->
    try
        beamtalk_argument:check(string, Source, {?CLASS, 'evaluate:'}),
        case beamtalk_workspace_api:is_registered() of
            true -> beamtalk_result:ok(beamtalk_workspace_api:evaluate(Source, Subject));
            false -> failure(eval_unavailable, 'evaluate:', "This node has no compiler")
        end
    catch
        Class:Reason:Stack -> beamtalk_result:error(beamtalk_exception:classify(Class, Reason, Stack))
    end.

failure(Kind, Selector, Message) ->
    beamtalk_result:failure(beamtalk_error:with_message(beamtalk_error:new(Kind, ?CLASS, Selector), Message)).

-spec asDictionaries(cursor()) -> [map()].
asDictionaries(Cursor) ->
    [maps:remove(?TAG, Field#{value := beamtalk_print:element(Value)}) || #{value := Value} = Field <- fields(Cursor)].

-spec asDictionary(cursor()) -> map().
asDictionary(#{path := Path, page := Page} = Cursor) ->
    #{kind => kind(Cursor), path => Path, childCount => size(Cursor), page => Page, fields => asDictionaries(Cursor)}.

-spec printStringExpanded(cursor(), term()) -> binary().
printStringExpanded(Cursor, Depth) ->
    beamtalk_argument:check(integer, Depth, {?CLASS, 'printStringExpanded:'}),
    iolist_to_binary(text(Cursor, Depth, <<"\n  ">>, [])).

%% `Open' has the processes on the way down to here.
text(#{view := View} = Cursor, Depth, Break, Open) ->
    Inside = [Pid || #{process := Pid} <- [View]] ++ Open,
    Line = fun(#{label := Label} = Field) -> [Break, Label, ": ", value_text(Cursor, Field, Depth, Break, Inside)] end,
    ["Inspector(", beamtalk_inspection:heading(View), ")" | [Line(Field) || Depth > 0, Field <- fields(Cursor)]].

value_text(Cursor, #{name := Name, value := Value, drillable := true}, Depth, Break, Open) when Depth > 1 ->
    case [Title || {Pid, Title} <- [beamtalk_inspection:process(Value)], lists:member(Pid, Open)] of
        [Title] -> [<<"↩ "/utf8>>, Title];
        [] -> text(below(Cursor, Name, Value), Depth - 1, <<Break/binary, "  ">>, Open)
    end;
value_text(_Cursor, #{value := Value}, _Depth, _Break, _Open) ->
    beamtalk_print:element(Value).
