%% The frames in what a process has under `?FRAMES'. Each call of a debugged method needs them, so this is inlined.
-compile({inline, [frames/1]}).

frames(#step{frames = [#frame{} = Top | Below], site = Site, values = Values}) ->
    #frame{kind = Kind, activation = Activation, level = Level, depth = Depth, to_cells = ToCells} = Top,
    Now = #frame{
        kind = Kind, activation = Activation, level = Level, depth = Depth, to_cells = ToCells,
        site = Site, values = Values
    },
    [Now | Below];
frames(#between{frames = Frames}) ->
    Frames;
frames(undefined) ->
    [].
