%% @doc The entry points of the runtime's NIF: terms that report their own collection, file locks and the JSON reader.
-module(beamtalk_runtime_nif).

-export([new_tracker/0, track/2, notify_when_collected/2, json_parse/1]).
-export([lock_file/1, is_file_locked/1]).
-export_type([tracker/0]).

-on_load(load/0).
-nifs([new_tracker/0, track/2, notify_when_collected/2, json_parse_small/1, json_parse_large/1]).
-nifs([lock_file/1, is_file_locked/1]).

-type tracker() :: reference().

%% Text of this size is read in well under a millisecond, which is as long as a normal scheduler may be held.
-define(SMALL_JSON_BYTES, 8192).

load() -> erlang:load_nif(filename:join(code:priv_dir(beamtalk_runtime), "beamtalk_runtime_nif"), 0).

-spec new_tracker() -> tracker().
new_tracker() -> erlang:nif_error(not_loaded).

%% @doc A token for `Id', and the ids of the tracker's tokens that were collected since the last call.
-spec track(tracker(), Id :: integer()) -> {Token :: reference(), Collected :: [integer()]}.
track(_Tracker, _Id) -> erlang:nif_error(not_loaded).

%% @doc A token that sends `{collected, Id}' to `Pid' when its last copy has been collected.
-spec notify_when_collected(pid(), Id :: integer()) -> reference().
notify_when_collected(_Pid, _Id) -> erlang:nif_error(not_loaded).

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
