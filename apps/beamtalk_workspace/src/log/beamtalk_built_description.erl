%% @doc A class that a ClassBuilder made, for the log or a deploy: its header, its defaults and its methods' source.
-module(beamtalk_built_description).

-export([describe/1, of_class/1, read/1]).
-export_type([t/0]).

-type t() :: #{name := atom(), superclass := atom(), methods := [map()], _ => _}.

-spec describe(beamtalk_class_table:info()) -> t().
describe(#{name := Name} = Info) ->
    Methods = [
        maps:with([side, selector, source, receiver, doc, signature, return_type], Method)
     || Side <- [instance, class],
        #{origin := defined} = Method <- beamtalk_method_table:infos(beamtalk_class:key(Name, Side))
    ],
    Header = maps:with([name, superclass, kind, modifiers, native, doc, fields, class_vars], Info),
    Header#{methods => Methods}.

%% @doc The same as text. `nil' for any other class.
-spec of_class(atom()) -> binary() | nil.
of_class(Name) ->
    case beamtalk_class:info(Name) of
        #{built := true} = Info -> base64:encode(term_to_binary(describe(Info)));
        _ -> nil
    end.

-spec read(binary()) -> t().
read(Text) ->
    try
        #{name := _, superclass := _, methods := _} = binary_to_term(base64:decode(Text))
    catch
        error:_ -> beamtalk_workspace_error:raise(io_error, "The class's record in the change log is damaged")
    end.
