%% @doc Saves what a command has made of a user's file.
-module(beamtalk_cli_rewrite).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([file/3]).

%% @doc Stops the command if the file cannot be written, or no longer has the old text.
-spec file(Path :: binary(), Old :: binary(), New :: binary()) -> ok.
file(Path, Old, New) ->
    try beamtalk_file_writer:write_all([{Path, Old, New}]) of
        ok -> ok;
        {changed, _} -> beamtalk_build_diagnostic:stop([Path, " was edited meanwhile, and is left as it is"])
    catch
        error:#{error := #beamtalk_error{message = Message}} -> beamtalk_build_diagnostic:stop(Message)
    end.
