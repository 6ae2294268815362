%% @doc The entry points of the runtime's NIF: terms that report their own collection, file locks, the JSON reader,
%% text, and the buffers of WriteStreams.
-module(beamtalk_runtime_nif).

-export([new_tracker/0, track/2, collected/1, notify_when_collected/2, is_token/1, json_parse/1]).
-export([link_of/1, lock_file/1, is_file_locked/1]).
-export([examine/2, first_grapheme_size/1, offset_in_text/2, starts_before/2]).
-export([new_buffer/0, clear_buffer/1, buffer_size/1, put_bytes/2, put_element/2]).
-export([buffer_bytes/1, buffer_graphemes/1, buffer_elements/3]).
-export_type([tracker/0]).

-on_load(load/0).
-nifs(
    [new_tracker/0, track/2, collected/1, notify_when_collected/2, is_token/1, json_parse_small/1, json_parse_large/1]
).
-nifs([link_of/1, lock_file/1, is_file_locked/1]).
-nifs([examine_small/2, examine_large/2, first_grapheme_size/1, offset_in_text/2, starts_before/2]).
-nifs([new_buffer/0, clear_buffer/1, buffer_size/1, put_bytes/2, put_element/2]).
-nifs([buffer_bytes/1, buffer_graphemes/1, buffer_elements/3]).

-type tracker() :: reference().

%% Text of this size is read in well under a millisecond, which is as long as a normal scheduler may be held.
-define(SMALL_JSON_BYTES, 8192).
-define(SMALL_TEXT_BYTES, 16384).
-define(SMALL_VALIDATION_BYTES, 262144).

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_runtime), "beamtalk_runtime_nif"), 0).

%% @doc The link module to which compiled code sends the selector, and how many arguments it takes.
-spec link_of(Selector :: binary()) -> {module(), arity()}.
link_of(_Selector) -> erlang:nif_error(not_loaded).

-spec new_tracker() -> tracker().
new_tracker() -> erlang:nif_error(not_loaded).

%% @doc A token for `Id', and the ids of the tracker's tokens that were collected since the last call.
-spec track(tracker(), Id :: integer()) -> {Token :: reference(), Collected :: [integer()]}.
track(_Tracker, _Id) -> erlang:nif_error(not_loaded).

%% @doc Those ids alone.
-spec collected(tracker()) -> [integer()].
collected(_Tracker) -> erlang:nif_error(not_loaded).

%% @doc A token that sends `{collected, Id}' to the process when its last copy has been collected.
-spec notify_when_collected(Server :: pid() | atom(), Id :: atom() | integer()) -> reference().
notify_when_collected(_Server, _Id) -> erlang:nif_error(not_loaded).

%% @doc False for a token that was turned into bytes and has been collected since.
-spec is_token(reference()) -> boolean().
is_token(_Reference) -> erlang:nif_error(not_loaded).

%% @doc Locks a file that exists, until the answer has been collected or the VM ends. `nil' if that cannot be done.
-spec lock_file(binary()) -> reference() | nil.
lock_file(_Path) -> erlang:nif_error(not_loaded).

-spec is_file_locked(binary()) -> boolean().
is_file_locked(_Path) -> erlang:nif_error(not_loaded).

%% @doc Reads one JSON value. Refuses nesting deeper than 512 and integers of more than 100,000 digits.
-spec json_parse(binary()) -> {ok, term()} | {error, Message :: binary()}.
json_parse(Text) when byte_size(Text) =< ?SMALL_JSON_BYTES -> json_parse_small(Text);
json_parse(Text) -> json_parse_large(Text).

json_parse_small(_Text) -> erlang:nif_error(not_loaded).

json_parse_large(_Text) -> erlang:nif_error(not_loaded).

%%% Text

%% @doc Any binary has a kind, and the other questions take only text. The starts are offsets of 32 bits.
-spec examine
    (kind, binary()) -> beamtalk_text:kind();
    (grapheme_count, binary()) -> non_neg_integer();
    (grapheme_starts | lowercase | uppercase, binary()) -> binary().
examine(kind, Bytes) when byte_size(Bytes) =< ?SMALL_VALIDATION_BYTES -> examine_small(kind, Bytes);
examine(Question, Text) when byte_size(Text) =< ?SMALL_TEXT_BYTES -> examine_small(Question, Text);
examine(Question, Text) -> examine_large(Question, Text).

examine_small(_Question, _Text) -> erlang:nif_error(not_loaded).

examine_large(_Question, _Text) -> erlang:nif_error(not_loaded).

-spec first_grapheme_size(binary()) -> non_neg_integer().
first_grapheme_size(_Text) -> erlang:nif_error(not_loaded).

%% @doc Where `Part' starts, if it lies in the very memory of the text `Whole' and cuts no character of it.
-spec offset_in_text(Part :: binary(), Whole :: binary()) -> non_neg_integer() | nil.
offset_in_text(_Part, _Whole) -> erlang:nif_error(not_loaded).

-spec starts_before(Starts :: binary(), Offset :: non_neg_integer()) -> non_neg_integer().
starts_before(_Starts, _Offset) -> erlang:nif_error(not_loaded).

%%% Buffers, which hold either bytes or elements

-spec new_buffer() -> reference().
new_buffer() -> erlang:nif_error(not_loaded).

-spec clear_buffer(reference()) -> {}.
clear_buffer(_Buffer) -> erlang:nif_error(not_loaded).

-spec buffer_size(reference()) -> non_neg_integer().
buffer_size(_Buffer) -> erlang:nif_error(not_loaded).

-spec put_bytes(reference(), binary()) -> {}.
put_bytes(_Buffer, _Bytes) -> erlang:nif_error(not_loaded).

-spec put_element(reference(), term()) -> {}.
put_element(_Buffer, _Element) -> erlang:nif_error(not_loaded).

-spec buffer_bytes(reference()) -> binary().
buffer_bytes(_Buffer) -> erlang:nif_error(not_loaded).

-spec buffer_graphemes(reference()) -> non_neg_integer().
buffer_graphemes(_Buffer) -> erlang:nif_error(not_loaded).

-spec buffer_elements(reference(), Offset :: non_neg_integer(), Count :: pos_integer()) -> list().
buffer_elements(_Buffer, _Offset, _Count) -> erlang:nif_error(not_loaded).
