%% What a debugged process keeps in its dictionary.

%% The text that some code was compiled from, which begins at `line'. An input or a block to run is in no `method'.
-record(origin, {
    method = none :: beamtalk_method_id:id() | none,
    file = nil :: binary() | nil,
    line = 1 :: pos_integer(),
    source = <<>> :: binary(),
    %% The line of the method's header, and where its statements are.
    header = 1 :: pos_integer(),
    steps = [] :: [{Line :: pos_integer(), Column :: pos_integer()}]
}).

%% One run of a method. Its closures hold it too.
-record(activation, {id :: integer(), origin :: #origin{}, receiver :: term()}).

%% A statement, as the compiler describes it. An index is into the frame's values, and 0 where a closure has none.
-record(site, {
    position :: {Line :: pos_integer(), Column :: pos_integer()},
    is_first = false :: boolean(),
    variables = [] :: [{Name :: atom(), Local :: non_neg_integer(), Index :: non_neg_integer()}],
    has_cells = false :: boolean()
}).

%% A `native' frame runs code that tells the debugger nothing. Below the frames of a message lies its `caller', whose
%% values are where to find that one's frames. A method's `level' is above those of all the frames that were entered
%% before it, and a block has that of the frame below.
-record(frame, {
    kind :: method | block | native | caller,
    activation :: #activation{} | none,
    level :: integer(),
    site = none :: #site{} | none,
    values = {} :: tuple(),
    %% How many frames this process has up to this one, and how far down the nearest is whose site has cells.
    depth = 0 :: non_neg_integer(),
    to_cells = none :: pos_integer() | none
}).

%% A process's frames are in one of these two, which also link the steps that its run has yet to be given.
%% A step writes nothing else, and is itself the entry in the record, so it is as small as can be: the first of its
%% `frames' has an earlier site and values.
-record(step, {
    frames :: [#frame{}, ...],
    site :: #site{},
    values :: tuple(),
    moment :: beamtalk_debug_record:moment(),
    taken :: pos_integer(),
    earlier :: #step{} | none
}).
-record(between, {frames :: [#frame{}], steps = none :: #step{} | none}).

%% A debugged run, which goes from process to process with each call and each answer.
-record(run, {
    session :: beamtalk_debugger:session(),
    mode :: beamtalk_debug_run:mode(),
    %% The number of the last step that it has been given, and that of the step at which the record is next cut.
    count = 0 :: non_neg_integer(),
    cut_at = 0 :: non_neg_integer(),
    %% This process's part of the record, newest first.
    log = [] :: [beamtalk_debug_record:entry()],
    %% The last error that was let go, and the step at which it was.
    passed = none :: {non_neg_integer(), Reason :: term()} | none,
    %% The errors that it has paused at.
    errors = [] :: [beamtalk_exception:exception()],
    %% What ends it in this process.
    ends_with :: root | message | frame | answer,
    %% The frames that were there before it began, and the errors that they seem to handle.
    base = [] :: [#frame{}],
    assumed = [] :: [term()],
    %% These hold until the debugger's signal moves on from `signalled'.
    signalled = -1 :: integer(),
    armed = #{} :: #{beamtalk_method_id:id() => true},
    code = #{} :: #{module() => #{atom() => beamtalk_debug_code:code()}}
}).

%% The key of `beamtalk_watch'. It has a run or, while the debugger itself runs code, `{muted, Owner}'.
-define(RUN, '$beamtalk_followed').
-define(FRAMES, '$beamtalk_debug_frames').
%% The filters of the handlers that are waiting, in this process and its callers.
-define(HANDLERS, '$beamtalk_debug_handlers').
%% By activation and local, the versions that an assignment in the debugger replaces, and the value.
-define(AMENDMENTS, '$beamtalk_debug_amendments').

%% It travels as a `^' does: past every handler, through every `ensure:', and from an actor to its caller.
-define(UNWIND(Purpose), {'$beamtalk_return', '$beamtalk_debugger', Purpose}).
-define(LOWEST_LEVEL, 0).
%% A persistent term, which is quicker to read than an atomic. It is a small integer, so a change disturbs no process.
-define(SIGNAL, '$beamtalk_debug_signal').
%% Each step reads the cells of so many frames.
-define(FRAMES_READ, 4).
