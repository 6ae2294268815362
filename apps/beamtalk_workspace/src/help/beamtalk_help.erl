%% @doc The pages of `Beamtalk help:' and `:help', for classes, methods, protocols and type aliases.
-module(beamtalk_help).

-export([class_page/1, method_page/2]).

-define(LISTED_IN_FULL, 5).
-define(LISTED_OF_MANY, 3).

%% @doc `Subject' is a class, a metaclass, or a name as a Symbol or a String.
-spec class_page(term()) -> binary().
class_page(Subject) ->
    case alias_named(Subject) of
        none -> page(class_lines(behaviour(Subject, 'help:')));
        Alias -> page(alias_lines(Alias))
    end.

-spec method_page(term(), Selector :: term()) -> binary().
method_page(Subject, Selector) when is_atom(Selector) ->
    method_page(Subject, atom_to_binary(Selector));
method_page(Subject, Selector) when is_binary(Selector) ->
    {Class, Side} = behaviour(Subject, 'help:selector:'),
    Found = [
        Method
     || {ok, Name} <- [beamtalk_vocabulary:existing(Selector)],
        {Where, WhichSide} <- places_to_search(Class, Side),
        #{} = Method <- [beamtalk_method:find(Where, WhichSide, Name)]
    ],
    case Found of
        [Method | _] -> page(method_lines(Class, Side, Method));
        [] -> not_understood(Class, Side, Selector)
    end;
method_page(_Subject, Other) ->
    beamtalk_argument:refuse(symbol, Other, {'BeamtalkInterface', 'help:selector:'}).

behaviour(Name, Selector) when is_atom(Name), Name =/= nil, not is_boolean(Name) ->
    behaviour(atom_to_binary(Name), Selector);
behaviour(Name, _Selector) when is_binary(Name) ->
    case binary:split(Name, <<" ">>) of
        [Class, <<"class">>] -> {beamtalk_vocabulary:fetch_class(Class), class};
        _ -> {beamtalk_vocabulary:fetch_class(Name), instance}
    end;
behaviour(Object, Selector) ->
    beamtalk_class:is_class(Object) orelse
        beamtalk_argument:refuse("a class, or its name as a Symbol", Object, {'BeamtalkInterface', Selector}),
    {beamtalk_behaviour:class_name(Object), beamtalk_class:side(Object)}.

alias_named(Name) when is_atom(Name) ->
    beamtalk_class:alias(beamtalk_namespace:find(Name, beamtalk_vocabulary:scope()));
alias_named(Text) when is_binary(Text) ->
    case beamtalk_vocabulary:existing(Text) of
        {ok, Name} -> alias_named(Name);
        error -> none
    end;
alias_named(_) ->
    none.

alias_lines(#{name := Name, definition := Definition, doc := Doc, package := Package}) ->
    Home = hd([Package || Package =/= nil] ++ ["REPL"]),
    Header = ["type ", text(Name), " = ", beamtalk_type:text(Definition)],
    lists:join("", [Header] ++ [Doc || Doc =/= nil] ++ [["Declared in: ", Home]]).

class_lines({Class, Side}) ->
    #{modifiers := Modifiers, doc := Doc} = beamtalk_class:info(Class),
    Title = [text(beamtalk_class:key(Each, Side)) || Each <- lists:sublist(beamtalk_class:ancestry(Class), 2)],
    Marks = [["[", text(Mark), "]"] || Mark <- [sealed, abstract], lists:member(Mark, Modifiers)],
    lists:append([
        [["== ", lists:join(" < ", Title), " =="]],
        [lists:join(" ", Marks) || Marks =/= []],
        [Doc || Doc =/= nil],
        requirements(beamtalk_class:protocol(Class)),
        own_methods(Class, Side),
        inherited_methods(Class, Side),
        [Line || Side =:= instance, Line <- own_methods(Class, class)],
        [["Use Beamtalk help: ", spelt(Class, Side), " selector: #name for a method's details."]]
    ]).

requirements(#{requirements := Requirements}) ->
    Signatures = [[["class " || Side =:= class], Text] || #{side := Side, signature := Text} <- Requirements],
    section("Required methods:", Signatures);
requirements(none) ->
    [].

own_methods(Class, Side) ->
    section(maps:get(Side, #{instance => "Instance methods:", class => "Class methods:"}), [
        [text(Selector), [" [sealed]" || is_sealed(beamtalk_method:info(Class, Side, Selector))]]
     || Selector <- beamtalk_method:selectors(Class, Side)
    ]).

section(_Heading, []) -> [];
section(Heading, Items) -> [Heading | [["  ", Item] || Item <- Items]].

%% A selector counts for the nearest class that defines it.
inherited_methods(Class, Side) ->
    Claim = fun(Each, Seen) ->
        Selectors = beamtalk_method:selectors(Each, Side),
        {{Each, Selectors -- Seen}, Selectors ++ Seen}
    end,
    {[_Own | Inherited], _} = lists:mapfoldl(Claim, [], beamtalk_class:ancestry(Class)),
    [inherited_line(beamtalk_class:key(Each, Side), Selectors) || {Each, [_ | _] = Selectors} <- lists:sort(Inherited)].

inherited_line(Ancestor, Selectors) ->
    Count = length(Selectors),
    Names = lists:map(fun text/1, Selectors),
    Listed =
        case Count =< ?LISTED_IN_FULL of
            true -> Names;
            false -> lists:sublist(Names, ?LISTED_OF_MANY) ++ [["... (", text(Count - ?LISTED_OF_MANY), " more)"]]
        end,
    ["Inherited from ", text(Ancestor), " (", text(Count), " methods): ", lists:join(", ", Listed)].

%% Making instances is what people ask Metaclass about, though those methods are on the class side of Actor.
places_to_search('Metaclass', instance) -> [{'Metaclass', instance}, {'Metaclass', class}, {'Actor', class}];
places_to_search(Class, instance) -> [{Class, instance}, {Class, class}];
places_to_search(Class, class) -> [{Class, class}].

method_lines(Class, Side, #{class := Owner, selector := Selector, signature := Signature, doc := Doc} = Method) ->
    lists:append([
        [["== ", text(beamtalk_class:key(Class, Side)), " >> ", text(Selector), " =="]],
        ["[sealed]" || is_sealed(Method)],
        [["(inherited from ", text(Owner), ")"] || Owner =/= Class],
        [["  ", hd([Signature || is_binary(Signature), Signature =/= <<>>] ++ [text(Selector)])]],
        [["\n", Doc] || Doc =/= nil]
    ]).

-spec not_understood(atom(), beamtalk_class:side(), binary()) -> no_return().
not_understood(Class, Side, Selector) ->
    Name = hd([Atom || {ok, Atom} <- [beamtalk_vocabulary:existing(Selector)]] ++ [undefined]),
    Hint = ["Use Beamtalk help: ", spelt(Class, instance), " to list its methods"],
    Details = #{side => Side, name => Selector},
    Error = beamtalk_error:with_details(beamtalk_error:new(does_not_understand, Class, Name, Hint), Details),
    beamtalk_error:raise(beamtalk_error:with_message(Error, [text(Class), " does not understand '", Selector, "'"])).

spelt(Class, Side) -> [atom_to_binary(beamtalk_namespace:spelling(Class)) | [" class" || Side =:= class]].

is_sealed(#{modifiers := Modifiers}) -> lists:member(sealed, Modifiers).

text(Name) when is_atom(Name) -> beamtalk_class_name:text(Name);
text(Count) -> integer_to_binary(Count).

page(Lines) -> iolist_to_binary(lists:join("\n", Lines)).
