%% @doc Runs the one program that this VM exists for: a script, or a message to a class.
-module(beamtalk_cli_program).

-export([run/3, entry/2, receiver/1, send/3]).
-export_type([entry/0]).

-type entry() :: {Class :: string(), Selector :: atom(), takes_words | takes_nothing}.

%% @doc `Name' and `Words' are what `Program' answers for its command and its arguments.
-spec run(string(), [string()], fun(() -> term())) -> beamtalk_cli_command:status().
run(Name, Words, Main) ->
    beamtalk_exception:keep_deep_stacks(),
    beamtalk_capacity:limit_heap(),
    beamtalk_program:called_as(unicode:characters_to_binary(Name), texts(Words)),
    try
        beamtalk_program:run(Main, fun beamtalk_cli_exit:halt/1)
    catch
        Class:Reason:Stack ->
            beamtalk_cli_output:line(beamtalk_error_report:format({Class, Reason, Stack})),
            1
    end.

-spec entry(Class :: string(), Selector :: string()) -> {ok, entry()} | {error, unicode:chardata()}.
entry(Class, Selector) ->
    case re:run(Selector, "\\A[[:alpha:]_]\\w{0,250}(:?)\\z", [unicode, {capture, [1], list}]) of
        {match, [":"]} -> {ok, {Class, list_to_atom(Selector), takes_words}};
        {match, [""]} -> {ok, {Class, list_to_atom(Selector), takes_nothing}};
        nomatch -> {error, ["'", Selector, "' is not a unary selector or one keyword"]}
    end.

-spec receiver(entry()) -> beamtalk_class:object().
receiver({Written, _Selector, _Takes}) ->
    case beamtalk_namespace:find_class(list_to_atom(lists:sublist(Written, 255))) of
        {ok, Class} -> Class;
        error -> beamtalk_build_diagnostic:stop(["class '", Written, "' not found"])
    end.

-spec send(string(), entry(), [string()]) -> beamtalk_cli_command:status().
send(Name, {_Class, Selector, Takes} = Entry, Words) ->
    Receiver = receiver(Entry),
    run(Name, Words, fun() -> beamtalk_dispatch:send(Receiver, Selector, [texts(Words) || Takes =:= takes_words]) end).

texts(Words) -> lists:map(fun unicode:characters_to_binary/1, Words).
