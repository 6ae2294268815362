%% @doc A class as it runs now, written as a source file.
-module(beamtalk_class_text).

-export([of_class/1]).

-spec of_class(atom()) -> binary() | nil.
of_class(Class) ->
    case beamtalk_class:info(Class) of
        #{declaration := Declaration, doc := Doc} ->
            Comment = [["/// ", Line, $\n] || Doc =/= nil, Line <- binary:split(Doc, <<"\n">>, [global])],
            Methods =
                [["\n\n  ", lists:join($\n, beamtalk_method_text:indent(Text, <<"  ">>))] || Text <- texts(Class)],
            iolist_to_binary([Comment, Declaration, Methods, $\n]);
        _ ->
            nil
    end.

texts(Class) ->
    [
        Source
     || Side <- [class, instance],
        Selector <- beamtalk_method:selectors(Class, Side),
        #{source := <<_, _/binary>> = Source} <- [beamtalk_method:info(Class, Side, Selector)]
    ].
