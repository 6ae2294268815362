%% @doc Types as the compiler describes them, and how they are written.
-module(beamtalk_type).

-export([named/1, text/1]).
-export_type([t/0]).

-type t() ::
    {named, atom(), Arguments :: [t()]} | {class_of | symbol, atom()} | {union | intersection | difference, [t(), ...]}.

-spec named(atom()) -> t().
named(Name) -> {named, Name, []}.

-spec text(t()) -> binary().
text(Type) -> iolist_to_binary(write(Type)).

write({named, Name, []}) -> beamtalk_class_name:text(Name);
write({named, Name, Arguments}) -> [write(named(Name)), "(", lists:join(", ", lists:map(fun write/1, Arguments)), ")"];
write({class_of, Name}) -> [write(named(Name)), " class"];
write({symbol, Name}) -> symbol(atom_to_binary(Name));
write({union, Parts}) -> lists:join(" | ", lists:map(fun write/1, Parts));
write({intersection, Parts}) -> lists:join(" & ", lists:map(fun operand/1, Parts));
write({difference, Parts}) -> lists:join(" \\ ", lists:map(fun operand/1, Parts)).

operand({_Operator, Parts} = Type) when is_list(Parts) -> ["(", write(Type), ")"];
operand(Type) -> write(Type).

symbol(Name) ->
    case re:run(Name, "^[A-Za-z_][\\w:]*$", [{capture, none}]) of
        match -> ["#", Name];
        nomatch -> ["#'", Name, "'"]
    end.
