%% @doc Makes, amends and raises the `#beamtalk_error{}' record that every Beamtalk exception holds.
-module(beamtalk_error).

-include("beamtalk.hrl").

-export([new/2, new/3, new/4, does_not_understand/2]).
-export([with_selector/2, with_message/2, with_hint/2, with_details/2]).
-export([raise/1, raise/3, raise/4, raise_type_error/3, raise_user_error/2]).
-export([format/1, hint/1, message_from/1]).
-export_type([error/0, hint/0]).

-type error() :: #beamtalk_error{}.
-type hint() :: unicode:chardata() | undefined.

-define(SPELLING_HINT, <<"Check spelling or use 'respondsTo:' to verify method exists">>).

-spec new(atom(), atom()) -> error().
new(Kind, Class) -> new(Kind, Class, undefined).

-spec new(atom(), atom(), atom()) -> error().
new(Kind, Class, Selector) ->
    Message = beamtalk_error_message:standard(Kind, Class, Selector),
    #beamtalk_error{kind = Kind, class = Class, selector = Selector, message = Message}.

-spec new(atom(), atom(), atom(), hint()) -> error().
new(Kind, Class, Selector, Hint) -> with_hint(new(Kind, Class, Selector), Hint).

%% @doc The error of a failed lookup.
-spec does_not_understand(atom(), atom()) -> error().
does_not_understand(Class, Selector) -> new(does_not_understand, Class, Selector, ?SPELLING_HINT).

%% @doc Also makes the standard message again, so call it before `with_message/2'.
-spec with_selector(error(), atom()) -> error().
with_selector(#beamtalk_error{kind = Kind, class = Class} = Error, Selector) ->
    Error#beamtalk_error{selector = Selector, message = beamtalk_error_message:standard(Kind, Class, Selector)}.

-spec with_message(error(), unicode:chardata()) -> error().
with_message(Error, Message) -> Error#beamtalk_error{message = text(Message)}.

-spec with_hint(error(), hint()) -> error().
with_hint(Error, undefined) -> Error#beamtalk_error{hint = undefined};
with_hint(Error, Hint) -> Error#beamtalk_error{hint = text(Hint)}.

-spec with_details(error(), map()) -> error().
with_details(Error, Details) -> Error#beamtalk_error{details = Details}.

-spec raise(error()) -> no_return().
raise(Error) -> erlang:error(beamtalk_exception:wrap(Error)).

-spec raise(atom(), atom(), atom()) -> no_return().
raise(Kind, Class, Selector) -> raise(new(Kind, Class, Selector)).

-spec raise(atom(), atom(), atom(), hint()) -> no_return().
raise(Kind, Class, Selector, Hint) -> raise(new(Kind, Class, Selector, Hint)).

-spec raise_type_error(atom(), atom(), hint()) -> no_return().
raise_type_error(Class, Selector, Hint) -> raise(type_error, Class, Selector, Hint).

%% @doc What `error:' does. The exception is a plain Error even when `Class' is an exception class.
-spec raise_user_error(atom(), term()) -> no_return().
raise_user_error(Class, Message) ->
    Error = #beamtalk_error{kind = user_error, class = Class, message = message_from(Message)},
    erlang:error(beamtalk_exception:new('Error', Error)).

%% @doc The text for the argument of `error:' or `signal:'.
-spec message_from(term()) -> binary().
message_from(Text) when is_binary(Text) -> Text;
message_from(Symbol) when is_atom(Symbol) -> atom_to_binary(Symbol);
message_from(Term) -> beamtalk_term_text:abridged(Term).

%% @doc The message, then the hint on a line of its own.
-spec format(error()) -> binary().
format(#beamtalk_error{message = Message} = Error) ->
    case hint(Error) of
        undefined -> Message;
        Hint -> <<Message/binary, "\nHint: ", Hint/binary>>
    end.

-spec hint(error()) -> binary() | undefined.
hint(#beamtalk_error{hint = Hint}) -> Hint.

text(Binary) when is_binary(Binary) -> Binary;
text(Characters) -> <<_/binary>> = unicode:characters_to_binary(Characters).
