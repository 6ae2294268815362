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
        {"Transcript Stdio", "Console"},
        {"Socket SocketStream", "TcpSocket"},
        {"ZnClient ZnEasy", "Http"},
        {"STON STONJSON NeoJSONReader NeoJSONWriter", "Json"},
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
        {"valuesDo:", "do:"},
        {"collectWithIndex:", "withIndexCollect:"},
        {"fold:", "reduce:"},
        {"sumNumbers:", "sum:"},
        {"removeKey:ifAbsent:", "removeKey:"},
        {"findString: indexOfSubCollection:", "indexOf:"},
        {"isAllDigits", "isDigit"},
        {"capitalized", "capitalize"},
        {"mod:", "%"},
        {"description", "message"},
        {"messageText:", "signal:"},
        {"now", "nowMs"},
        {"today", "now"},
        {"spawn", "new"}
    ]).

%% @doc A sentence, where the habit takes more than another selector.
-spec advice(binary()) -> [binary()].
advice(Selector) ->
    lookup(Selector, [
        {"printNl displayNl print logCr traceCr crTrace", "To print a value, write `Console printLine: value`."},
        {"copy deepCopy", "Values and collections are immutable, so they need no copy."},
        {"at:ifAbsentPut:", "A Dictionary does not change: write `d := d at: key put: (d at: key ifAbsent: block)`."},
        {"removeFirst removeLast", "A List does not change: write `#(first | others) := list`."},
        {"-> key", "There are no Associations: write `#{key => value}`, or `{key, value}` for a pair."},
        {"return: retry resume:", "A handler's value is that of `on:do:`. To try again, use a loop or a RetryPolicy."},
        {"associations", "There are no Associations: use `keys`, `values` or `keysAndValuesDo:`."},
        {"at:put:", "A List and a String have no `at:put:`. An Array's answers a changed copy."},
        {"at:update: at:update:initial:", "A Dictionary does not change: write `d := d at: key put: value`."},
        {"with: with:with: with:with:with:", "Write a literal: `#(a, b)`, `#[a, b]` or `#(a, b) asSet`."},
        {"new:withAll:", "Write `((1 to: size) collect: [:_i | value]) asArray`."},
        {"select:thenCollect: collect:thenSelect:", "Write `(items select: [...]) collect: [...]`."},
        {"detect:ifFound:ifNone:", "Write `(items detect: [...] ifNone: [nil]) ifNotNil: [...] ifNil: [...]`."},
        {"max: min:", "For the element with the most or the least, use `detectMax:` or `detectMin:`."},
        {"removeAll: copyWithoutAll:", "Write `items reject: [:each | others includes: each]`."},
        {"isEmptyOrNil", "Write `x isNil or: [x isEmpty]`."},
        {"asCommaString", "Write `(items collect: [:each | each displayString]) join: \", \"`."},
        {"join:", "The List is the receiver: write `parts join: \", \"`."},
        {"format:", "Put the expression in the String: `\"{count} cups\"`."},
        {"copyFrom:to:", "Write `(text take: last) drop: first - 1`."},
        {"isVowel", "Write `\"aeiou\" includes: letter`."},
        {"asCharacter", "Write `String fromCodePoint: n`."},
        {"cr lf", "Write `\"\\n\"`."},
        {"printPaddedWith:to: printStringPadded:", "Write `n printString padLeft: width with: \"0\"`."},
        {"isDivisibleBy:", "Write `n % divisor == 0`."},
        {"atRandom", "Write `Random nextInteger: n`."},
        {"downTo: downTo:do:", "Write `from to: last by: -1`."},
        {"to:collect:", "Write `(from to: last) collect: block`."},
        {"assert: assert:description:", "Outside a TestCase, write `condition ifFalse: [self error: \"why\"]`."},
        {"isArray isCollection isBlock isDictionary", "Ask `isKindOf:`, as in `x isKindOf: Collection`."},
        {"className", "Write `x class name`."},
        {"ifError:", "Write `[...] on: Error do: [:e | ...]`."},
        {"timeToRun millisecondsToRun:", "Subtract two readings of `Time nowMs`."},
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
