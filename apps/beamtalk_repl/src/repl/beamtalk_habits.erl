%% @doc What Beamtalk has in place of the names that Smalltalk and Erlang programmers reach for.
-module(beamtalk_habits).

-export([classes/1, selectors/1, advice/1, command/1]).

-spec classes(binary()) -> [binary()].
classes(Name) ->
    lookup(Name, [
        {"OrderedCollection SortedCollection LinkedList ArrayedCollection", "List"},
        {"Map IdentityDictionary", "Dictionary"},
        {"IdentitySet", "Set"},
        {"Smalltalk", "Beamtalk"},
        {"SmallInteger", "Integer"},
        {"Date DateAndTime", "DateTime"},
        {"Delay", "Timer"},
        {"ByteArray", "Binary"},
        {"BlockClosure", "Block"},
        {"Atom", "Symbol"},
        {"GenServer Process", "Actor"},
        {"MessageNotUnderstood", "RuntimeError"}
    ]).

%% @doc The selectors that do the same, each for some classes only.
-spec selectors(binary()) -> [binary()].
selectors(Selector) ->
    lookup(Selector, [
        {"length count", "size"},
        {"hd head", "first"},
        {"tl tail allButFirst", "rest"},
        {"nth:", "at:"},
        {"map:", "collect:"},
        {"filter:", "select:"},
        {"foreach: forEach:", "do:"},
        {"member: contains:", "includes:"},
        {"addLast:", "add:"},
        {"addAll: +", "++"},
        {"first:", "take:"},
        {"allButFirst:", "drop:"},
        {"copyFrom:to:", "from:to:"},
        {"asOrderedCollection", "asList"},
        {"asSortedCollection sorted", "sort"},
        {"asSortedCollection: sorted:", "sort:"},
        {"doWithIndex: withIndexDo:", "eachWithIndex:"},
        {"asUppercase", "uppercase"},
        {"asLowercase", "lowercase"},
        {"groupedBy:", "groupBy:"},
        {"flatCollect:", "flatMap:"},
        {"flattened", "flatten"},
        {"copyWith:", "add:"},
        {"remove:", "copyWithout:"},
        {"reverse", "reversed"},
        {"reversed", "reverse"},
        {"substrings: findTokens:", "split:"},
        {"asNumber", "asInteger"},
        {"asNumber", "asFloat"},
        {"associationsDo:", "keysAndValuesDo:"},
        {"keysAndValuesDo:", "eachWithIndex:"},
        {"printStringRadix: radix:", "printString:"},
        {"round: printShowingDecimals:", "printShowingDecimalPlaces:"},
        {"isLetter", "isAlpha"},
        {"isNotNil", "notNil"},
        {"crShow: traceCr:", "showCr:"},
        {"substrings", "words"},
        {"trimBoth trimmed", "trim"},
        {"beginsWith:", "startsWith:"},
        {"copyReplaceAll:with:", "replaceAll:with:"},
        {"asString", "printString"},
        {"asInteger", "truncated"},
        {"rem:", "%"},
        {"quo:", "div:"},
        {"even", "isEven"},
        {"odd", "isOdd"},
        {"numArgs", "arity"},
        {"messageText", "message"},
        {"pass", "signal"},
        {"isMemberOf:", "isKindOf:"},
        {"instVarNamed:", "fieldAt:"},
        {"selectors", "methods"},
        {"warning:", "warn:"},
        {"spawn", "new"}
    ]).

%% @doc A sentence, where the habit takes more than another selector.
-spec advice(binary()) -> [binary()].
advice(Selector) ->
    lookup(Selector, [
        {"printNl displayNl print", "To print a value, write `Console printLine: value`."},
        {"copy deepCopy", "Values and collections are immutable, so they need no copy."},
        {"at:ifAbsentPut:", "A Dictionary does not change: write `d := d at: key put: (d at: key ifAbsent: block)`."},
        {"removeFirst removeLast", "A List does not change: write `#(first | others) := list`."},
        {"-> key", "There are no Associations: write `#{key => value}`, or `{key, value}` for a pair."},
        {"return: retry resume:", "A handler's value is that of `on:do:`. To try again, use a loop or a RetryPolicy."},
        {"wait", "To wait, write `Timer sleep: 5 seconds`."},
        {"fork", "To run a block in another process, write `Timer after: 0 do: block`, or use Parallel."}
    ]).

%% @doc A sentence, for an input that is a command in other shells.
-spec command(binary()) -> [binary()].
command(Input) ->
    lookup(re:replace(Input, "(\\(\\))?\\.?\\s*$", "", [{return, binary}]), [
        {"exit quit q halt init:stop", "To leave, type :exit or Ctrl-D."},
        {"help h ?", "For help, type :help."}
    ]).

lookup(Name, Table) ->
    [list_to_binary(Ours) || {Theirs, Ours} <- Table, lists:member(binary_to_list(Name), string:lexemes(Theirs, " "))].
