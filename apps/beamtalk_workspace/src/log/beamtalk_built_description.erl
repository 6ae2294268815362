%% @doc A class that a ClassBuilder made, as text for the log: its header, its defaults and the source of its methods.
-module(beamtalk_built_description).

-export([of_class/1, read/1]).

%% @doc `nil' for any other class.
-spec of_class(atom()) -> binary() | nil.
of_class(Name) ->
    case beamtalk_class:info(Name) of
        #{built := true} = Info ->
            Methods = [
                maps:with([side, selector, source, receiver, doc, signature, return_type], Method)
             || Side <- [instance, class],
                #{origin := defined} = Method <- beamtalk_method_table:infos(beamtalk_class:key(Name, Side))
            ],
            Header = maps:with([name, superclass, kind, modifiers, native, doc, fields, class_vars], Info),
            base64:encode(term_to_binary(Header#{methods => Methods}));
        _ ->
            nil
    end.

-spec read(binary()) -> #{name := atom(), superclass := atom(), _ => _}.
read(Text) ->
    try
        #{name := _, superclass := _, methods := _} = binary_to_term(base64:decode(Text))
    catch
        error:_ -> beamtalk_workspace_error:raise(io_error, "The class's record in the change log is damaged")
    end.
