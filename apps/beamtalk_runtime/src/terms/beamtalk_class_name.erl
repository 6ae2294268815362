%% @doc The name that a class has at run time, which is in its instances and so in what programs store.
%%
%% Plain names are shared out once and for all: those listed here are the library's, and every other is for programs.
%% A class with no right to its plain name is called `package@Name'. So neither side ever renames a class of the other.
-module(beamtalk_class_name).

-include("beamtalk_terms.hrl").

-export([given/2, qualified/2, qualifier/1, is_the_librarys/1, shown/1, text/1, method_title/2, snake_case/1]).

%% Never add to these: some program may have the name already.
-define(THE_LIBRARYS, [
    'Actor', 'ActorSpawned', 'ActorStopped', 'Announcement', 'AnnouncementNavigation', 'Announcer', 'Array',
    'AtomicCounter', 'BEAMError', 'Bag', 'BeamtalkInterface', 'Behaviour', 'Binary', 'BindingChanged', 'BindingsView',
    'Block', 'Boolean', 'ChangeEntry', 'ChangeLog', 'Character', 'Class', 'ClassBuilder', 'ClassLoaded', 'ClassRemoved',
    'Collection', 'CompiledMethod', 'Console', 'DateTime', 'Dictionary', 'Digest', 'Duration', 'DynamicSupervisor',
    'Erlang', 'ErlangModule', 'Error', 'Ets', 'Exception', 'ExitError', 'False', 'File', 'FileHandle', 'Float',
    'FlushCompleted', 'FlushResult', 'InstantiationError', 'Integer', 'Interval', 'Json', 'JsonRepresentable', 'List',
    'Logger', 'Metaclass', 'Number', 'OS', 'Object', 'ObjectStateChanged', 'Package', 'Parallel', 'Pid', 'Port',
    'Printable', 'Program', 'ProtoObject', 'Protocol', 'Queue', 'Random', 'ReactiveSubprocess', 'Reference', 'Regex',
    'Result', 'RetryPolicy', 'RuntimeError', 'Server', 'Session', 'Set', 'StackFrame', 'Stream', 'String', 'Subprocess',
    'Subscription', 'SubscriptionNode', 'SupervisionChildAdded', 'SupervisionChildCrashed', 'SupervisionSpec',
    'Supervisor', 'Symbol', 'System', 'SystemAnnouncer', 'SystemNavigation', 'TestCase', 'TestResult', 'TestRunner',
    'ThrowError', 'Time', 'TimeoutProxy', 'Timer', 'TranscriptStream', 'True', 'Tuple', 'TypeError', 'UndefinedObject',
    'Uuid', 'Value', 'WorkspaceInterface'
]).

%% @doc The run-time name of a class, a protocol or an alias that this package declares.
-spec given(binary() | nil, Name) -> Name when Name :: atom() | binary().
given(Package, Name) ->
    case (Package =:= ?LIBRARY) =:= is_the_librarys(Name) of
        true -> Name;
        false -> qualified(Package, Name)
    end.

-spec qualified(binary() | nil, Name) -> Name when Name :: atom() | binary().
qualified(Package, Name) when is_binary(Name) -> <<(qualifier(Package))/binary, "@", Name/binary>>;
qualified(Package, Name) -> binary_to_atom(qualified(Package, atom_to_binary(Name))).

%% @doc No package may be called `workspace', so that stands for code that has none.
-spec qualifier(binary() | nil) -> binary().
qualifier(nil) -> <<"workspace">>;
qualifier(Package) -> Package.

%% @doc Whether this plain name is kept for the library.
-spec is_the_librarys(atom() | binary()) -> boolean().
is_the_librarys(Name) when is_binary(Name) ->
    try is_the_librarys(binary_to_existing_atom(Name)) catch error:badarg -> false end;
is_the_librarys(Name) -> lists:member(Name, ?THE_LIBRARYS).

%% @doc What a user sees of a run-time name or a class side's key. Only a clash between programs' packages shows.
-spec text(atom()) -> binary().
text(Key) ->
    Text = atom_to_binary(Key),
    case {Text, after_package(Text)} of
        {_, none} ->
            Text;
        {<<"stdlib@", _/binary>>, Rest} ->
            Rest;
        {_, Rest} ->
            case is_the_librarys(hd(binary:split(Rest, <<" ">>))) of
                true -> Rest;
                false -> Text
            end
    end.

after_package(<<$@, Rest/binary>>) -> Rest;
after_package(<<Byte, Rest/binary>>) when Byte < $A; Byte > $Z -> after_package(Rest);
after_package(_Plain) -> none.

%% @doc That text as a Symbol.
-spec shown(atom()) -> atom().
shown(Key) -> binary_to_atom(text(Key)).

%% @doc How a method is named to a user: `Till>>sell:' or `Till class>>open'.
-spec method_title(Key :: atom(), Selector :: atom()) -> binary().
method_title(Key, Selector) -> <<(text(Key))/binary, ">>", (atom_to_binary(Selector))/binary>>.

%% @doc How a name such as `PriceList' is written in that of a file or a module: `price_list'.
-spec snake_case(binary()) -> binary().
snake_case(Name) -> list_to_binary(lowered(binary_to_list(Name))).

lowered([Lower, Upper | Rest]) when Lower >= $a, Lower =< $z, Upper >= $A, Upper =< $Z ->
    [Lower, $_ | lowered([Upper | Rest])];
lowered([Upper | Rest]) when Upper >= $A, Upper =< $Z -> [Upper - $A + $a | lowered(Rest)];
lowered([Other | Rest]) -> [Other | lowered(Rest)];
lowered([]) -> [].
