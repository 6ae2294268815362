%% @doc Functions that answer what they are given, under specs of each form.
-module(interop_specs).

-export([text/1, numbers/1, anything/1, either/1, nested/1, record/1, dictionary/1, hidden/1, outcome/1, by_key/2]).
-export([got_text/1, got_both/1, got_options/1, got_bytes/1, got_pid/1, got_overloaded/2]).
-export_type([secret/0]).

-record(person, {name :: name(), marks :: [0..100]}).

-type name() :: file:filename().
-type pair(First, Second) :: {First, Second}.
-opaque secret() :: string().

-spec text(term()) -> name() | false.
text(Term) -> Term.

-spec numbers(term()) -> [byte()].
numbers(Term) -> Term.

-spec anything(Term) -> Term.
anything(Term) -> Term.

-spec either(term()) -> string() | [integer()].
either(Term) -> Term.

-spec nested(term()) -> {ok, [Pair]} | {error, string()} | {other, [integer()]} when Pair :: pair(name(), [byte()]).
nested(Term) -> Term.

-spec record(term()) -> #person{}.
record(Term) -> Term.

-spec dictionary(term()) -> #{name := string(), marks := [integer()]}.
dictionary(Term) -> Term.

-spec hidden(term()) -> secret().
hidden(Term) -> Term.

-spec outcome(term()) -> ok | atom().
outcome(Term) -> Term.

-spec by_key(name, term()) -> string(); (marks, term()) -> [integer()].
by_key(_Key, Term) -> Term.

-spec got_text(name() | atom()) -> term().
got_text(Term) -> Term.

-spec got_both(string() | binary()) -> term().
got_both(Term) -> Term.

-spec got_options([verbose | {path, name()} | {data, binary()} | {owner, pid()}]) -> term().
got_options(Term) -> Term.

-spec got_bytes(iolist()) -> term().
got_bytes(Term) -> Term.

-spec got_pid(pid() | {global, term()}) -> term().
got_pid(Term) -> Term.

-spec got_overloaded(list, string()) -> term(); (binary, binary()) -> term().
got_overloaded(_Form, Term) -> Term.
