%% How references and instances are made. Programs store these terms and Erlang code matches them, so their shapes stay.
-ifndef(BEAMTALK_TERMS_HRL).
-define(BEAMTALK_TERMS_HRL, true).

%% The address of an actor that was found by name, on a node or in the cluster. `beamtalk_address' finds its process.
-record(registered, {name :: atom() | {atom(), node()} | {via, global, atom()}}).

%% An actor, a class or a metaclass. The macros below tell them apart.
-record(beamtalk_object, {
    %% Where the lookup of a method starts: `Till', `Till class' or `Metaclass'.
    class :: atom(),
    %% For an actor, `beamtalk_actor' or `beamtalk_native_actor'. For a class and its metaclass, the class's name.
    detail :: atom(),
    address :: pid() | #registered{} | class | metaclass
}).

-record(beamtalk_supervisor, {class :: atom(), module = beamtalk_supervisor :: beamtalk_supervisor, pid :: pid()}).

%% These three are both patterns and expressions.
-define(ACTOR(Class, Address), #beamtalk_object{class = Class, detail = beamtalk_actor, address = Address}).
-define(
    NATIVE_ACTOR(Class, Address), #beamtalk_object{class = Class, detail = beamtalk_native_actor, address = Address}
).
-define(METACLASS(Name), #beamtalk_object{class = 'Metaclass', detail = Name, address = metaclass}).
%% A pattern only: `beamtalk_class:object/1' makes a class.
-define(CLASS_OBJECT(Name), #beamtalk_object{detail = Name, address = class}).

-define(IS_ACTOR(Term),
    (is_record(Term, beamtalk_object) andalso
        (is_pid(Term#beamtalk_object.address) orelse is_record(Term#beamtalk_object.address, registered)))
).
-define(IS_CLASS_OR_METACLASS(Term),
    (is_record(Term, beamtalk_object) andalso
        (Term#beamtalk_object.address =:= class orelse Term#beamtalk_object.address =:= metaclass))
).

%% The key under which an instance, or an actor's state, has the name of its class.
-define(TAG, '$beamtalk_class').
-define(IS_DICTIONARY(Term), (is_map(Term) andalso not is_map_key(?TAG, Term))).
%% Whether a term can have others inside it.
-define(IS_COMPOUND(Term), (is_map(Term) orelse is_list(Term) orelse is_tuple(Term))).

%% The node that a handle belongs to. See `beamtalk_node:origin/0'.
-define(ORIGIN(Node), {'$beamtalk_origin', Node}).
-define(IS_OTHER_NODE(Node), (Node =/= node() andalso Node =/= nonode@nohost)).

%% The package of the class library.
-define(LIBRARY, <<"stdlib">>).

-endif.
