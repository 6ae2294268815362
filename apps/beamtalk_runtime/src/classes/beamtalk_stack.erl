%% @doc What an Erlang stack trace says about a Beamtalk program.
-module(beamtalk_stack).

-include("beamtalk_terms.hrl").

-export([methods/1, frames/1, format/1, report/1, for_other_node/1]).
-export_type([frame/0]).

-define(LONGEST_MESSAGE, 20000).

%% Code that is in no method, such as an input at the prompt, has `nil' for its class and a function for its selector.
-type frame() :: #{
    class := atom(),
    side := beamtalk_class:side(),
    selector := atom(),
    arity := arity(),
    module := module(),
    file := binary() | nil,
    line := pos_integer() | nil,
    node := node()
}.

%% @doc The frames of the program's own methods, innermost first.
-spec methods(beamtalk_exception:stack()) -> [frame()].
methods(Stack) -> without_repeats(lists:filter(fun is_own_method/1, compiled(Stack))).

%% @doc The same or, where none of them is on the stack, the frames of any Beamtalk code.
-spec frames(beamtalk_exception:stack()) -> [frame()].
frames(Stack) ->
    case methods(Stack) of
        [] -> without_repeats(compiled(Stack));
        Methods -> Methods
    end.

%% @doc `Class>>selector (file:line)'.
-spec format(frame()) -> binary().
format(#{class := nil} = Frame) ->
    iolist_to_binary(["a block or an input", place(Frame), on(Frame)]);
format(#{class := Class, side := Side, selector := Selector} = Frame) ->
    Title = beamtalk_class_name:method_title(beamtalk_class:key(Class, Side), Selector),
    iolist_to_binary([Title, place(Frame), on(Frame)]).

%% @doc An exception's message and hint, and then its frames, one to a line.
-spec report(beamtalk_exception:exception()) -> binary().
report(Exception) ->
    Lines = [["\n  at ", format(Frame)] || Frame <- frames(beamtalk_exception:stack(Exception))],
    iolist_to_binary([beamtalk_term_text:cut(beamtalk_exception:format(Exception), ?LONGEST_MESSAGE) | Lines]).

%% @doc An entry of a stack trace with its method and its node. The name of its module means other code over there.
-spec for_other_node(tuple()) -> tuple().
for_other_node({_, _, _, [{beamtalk_node, _, _} | _]} = Entry) ->
    Entry;
for_other_node({Module, Function, Arity, Location} = Entry) ->
    case is_compiled(atom_to_list(Module)) of
        true -> {Module, Function, Arity, [{beamtalk_node, node(), beamtalk_method:frame(Entry)} | Location]};
        false -> Entry
    end.

compiled(Stack) -> [frame(Entry) || {Module, _, _, _} = Entry <- Stack, is_compiled(atom_to_list(Module))].

is_compiled(Module) -> lists:prefix("bt@", Module) orelse lists:prefix("bt_test@", Module).

frame({Module, Function, Arity, Location} = Entry) ->
    {Class, Side, Selector} =
        case beamtalk_method:frame(Entry) of
            {ok, Definer, DefinerSide, Name} -> {Definer, DefinerSide, Name};
            error -> {nil, instance, Function}
        end,
    #{
        class => Class,
        side => Side,
        selector => Selector,
        arity => arity(Arity),
        module => Module,
        file => file(proplists:get_value(file, Location)),
        line => proplists:get_value(line, Location, nil),
        node => case Location of [{beamtalk_node, Node, _} | _] -> Node; _ -> node() end
    }.

arity(Args) when is_list(Args) -> length(Args);
arity(Arity) -> Arity.

file(undefined) -> nil;
file(Path) -> unicode:characters_to_binary(Path).

%% A patch or an extension to a library class is the program's code, and lives in another module than the class.
is_own_method(#{class := nil, file := File, module := Module}) ->
    % The statements of a script have a place worth showing.
    File =/= nil andalso File =/= <<"repl">> andalso not lists:prefix("bt@stdlib@", atom_to_list(Module));
is_own_method(#{class := Class, module := Module}) ->
    case beamtalk_class:info(Class) of
        #{package := ?LIBRARY, module := Module} -> false;
        _ -> true
    end.

place(#{file := File, line := Line}) when File =:= nil; Line =:= nil -> [];
place(#{file := File, line := Line}) -> [" (", File, ":", integer_to_binary(Line), ")"].

on(#{node := Node}) when Node =/= node() -> [" on ", atom_to_binary(Node)];
on(#{}) -> [].

%% A block or a loop is a frame of its own, often on the line of the method's frame.
without_repeats([Inner, Outer | Rest]) ->
    case format(Inner) =:= format(Outer) of
        true -> without_repeats([Outer | Rest]);
        false -> [Inner | without_repeats([Outer | Rest])]
    end;
without_repeats(Last) ->
    Last.
