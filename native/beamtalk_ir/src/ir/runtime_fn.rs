//! The functions of the runtime and of OTP that compiled code calls. Each is documented in its own module.

use beamtalk_semantics::selectors::{self, Row, Treatment};

use super::Kinds;

/// What a call can do besides answering. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It can be left out if its answer is not used.
    Pure,
    /// It changes something, and never raises.
    Changes,
    Raises,
    /// It may run the program's code in this process, so the state has to be published.
    RunsCode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Description {
    pub module: &'static str,
    pub name: &'static str,
    pub arity: usize,
    pub effect: Effect,
    pub result: Kinds,
}

macro_rules! runtime_fns {
    ($($variant:ident = $module:ident : $name:ident / $arity:literal, $effect:ident, $result:ident;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum RuntimeFn {
            $($variant,)*
            /// The function that the selector table names for this selector.
            Intrinsic(&'static str),
        }

        impl RuntimeFn {
            pub fn all() -> impl Iterator<Item = Self> {
                let intrinsics = selectors::TABLE.iter().filter(|row| row.intrinsic_name().is_some());
                [$(Self::$variant),*].into_iter().chain(intrinsics.map(|row| Self::Intrinsic(row.selector)))
            }

            pub fn describe(self) -> Description {
                match self {
                    $(Self::$variant => Description {
                        module: stringify!($module),
                        name: stringify!($name).trim_start_matches("r#"),
                        arity: $arity,
                        effect: Effect::$effect,
                        result: Kinds::$result,
                    },)*
                    Self::Intrinsic(selector) => intrinsic(selectors::lookup(selector).expect("it is the table's")),
                }
            }
        }
    };
}

runtime_fns! {
    Error = erlang:error/1, Raises, ANY;
    Raise = erlang:raise/3, Raises, ANY;
    MakeFun = erlang:make_fun/3, Pure, FUNCTION;
    MapGet = erlang:map_get/2, Raises, ANY;
    MapPut = maps:put/3, Raises, MAP;
    Reverse = lists:reverse/1, Raises, PROPER_LIST;

    Field = beamtalk_object:field/3, Raises, ANY;
    MissingField = beamtalk_object:missing_field/2, Raises, ANY;
    IsInstance = beamtalk_object:is_instance/2, Raises, BOOLEAN;
    CurrentShape = beamtalk_value_shape:current/1, Raises, ANY;
    Equal = beamtalk_value_shape:equal/2, Raises, BOOLEAN;
    ExactlyEqual = beamtalk_value_shape:exactly_equal/2, Raises, BOOLEAN;
    Global = beamtalk_globals:read/1, Raises, ANY;
    Count = beamtalk_counts:count/1, Changes, ANY;
    TestSelf = beamtalk_test_notes:current/1, Raises, ANY;
    TestAssigned = beamtalk_test_notes:assigned/2, Raises, ANY;

    ReadPublished = beamtalk_state:read/3, Raises, ANY;
    WritePublished = beamtalk_state:write/3, Raises, ANY;
    SendPublished = beamtalk_state:send/3, RunsCode, ANY;
    SendPublishedFrom = beamtalk_state:send/4, RunsCode, ANY;
    PublishedState = beamtalk_state:published/0, Changes, MAP;
    FieldCopies = beamtalk_state:copies/3, Raises, MAP;
    FieldCopiesWithin = beamtalk_state:copies_within/3, Raises, MAP;
    StateAfterRaise = beamtalk_state:after_raise/3, Changes, MAP;

    CaptureCell = beamtalk_cell:capture/3, Raises, TUPLE;
    HoldingCell = beamtalk_cell:holding/2, Pure, TUPLE;
    CellOrValue = beamtalk_inline:value/1, Raises, ANY;
    ReadCell = beamtalk_cell:read/1, Raises, ANY;
    WriteCell = beamtalk_cell:write/2, Raises, TUPLE;
    ReleaseCell = beamtalk_cell:release/1, Raises, ANY;

    NewBlock = beamtalk_block:new/3, Pure, FUNCTION;
    MakeCarriedBlock = beamtalk_portable_block:call_maker/3, Raises, FUNCTION;
    LostBlock = beamtalk_lost_block:raise/0, Raises, ANY;
    LiteralMethod = beamtalk_method:literal/3, Raises, ANY;
    Home = beamtalk_role:home/0, Pure, ANY;
    OpenHome = beamtalk_home:open/0, Changes, TUPLE;
    CloseHome = beamtalk_home:close/1, Changes, ANY;
    ReturnHome = beamtalk_home:return/2, Raises, ANY;
    CaughtAtHome = beamtalk_home:caught/4, Raises, ANY;
    IsHomeWaiting = beamtalk_home:is_waiting/1, Raises, BOOLEAN;
    IsHomeWaitingNearby = beamtalk_home:is_waiting_nearby/1, Raises, BOOLEAN;
    RunAtHome = beamtalk_home:run/3, RunsCode, ANY;

    Send = beamtalk_dispatch:send/3, RunsCode, ANY;
    Attempt = beamtalk_inline:attempt/4, RunsCode, TUPLE;
    Elements = beamtalk_inline:elements/1, Raises, ANY;
    NotBoolean = beamtalk_inline:not_boolean/2, Raises, ANY;
    RaiseAgain = beamtalk_inline:raise_again/1, Raises, ANY;
    GrowList = beamtalk_growing_list:grow/3, Pure, ANY;
    SettleList = beamtalk_growing_list:settle/1, Pure, ANY;
    Cast = beamtalk_actor:cast/3, Raises, ANY;
    LinkSpawned = beamtalk_actor:link_spawned/1, Raises, ANY;
    CharacterRespondsTo = beamtalk_intrinsics:characterRespondsTo/2, Raises, ANY;
    CharacterPerform = beamtalk_intrinsics:characterSend/2, RunsCode, ANY;
    CharacterPerformWith = beamtalk_intrinsics:characterSend/3, RunsCode, ANY;

    Activation = beamtalk_debug:activation/0, Changes, TUPLE;
    BlockActivation = beamtalk_debug:block_activation/3, Changes, TUPLE;
    Step = beamtalk_debug:step/2, RunsCode, ANY;
    Amended = beamtalk_debug:amended/3, Changes, ANY;
    Assigned = beamtalk_debug:assigned/2, Changes, ANY;
    Failed = beamtalk_debug:failed/1, RunsCode, ANY;
    EnterBlock = beamtalk_debug:enter_block/1, Changes, ANY;
    LeaveBlock = beamtalk_debug:leave_block/2, RunsCode, ANY;
    IsDeep = beamtalk_debug:is_deep/0, Changes, BOOLEAN;
    BlockFailed = beamtalk_debug:block_failed/2, RunsCode, ANY;
    Protect = beamtalk_debug:protect/1, Changes, ANY;
    Unprotect = beamtalk_debug:unprotect/3, RunsCode, ANY;

    ErlangModule = beamtalk_ffi:module/1, Pure, MAP;
    CallErlang = beamtalk_ffi:call/3, RunsCode, ANY;
    CallNative = beamtalk_ffi:native/5, RunsCode, ANY;
    CallLibrary = beamtalk_ffi:library/4, RunsCode, ANY;

    Divide = beamtalk_number:divide/2, Raises, FLOAT;
    Incomparable = beamtalk_term_order:incomparable/3, Raises, ANY;
    TextExtended = beamtalk_text:extended/2, Changes, BINARY;
    ArrayFromList = beamtalk_array:from_list/1, Pure, MAP;
    ArrayLeading = beamtalk_array:leading/3, Raises, ANY;
    PatternRest = beamtalk_pattern:rest/2, RunsCode, ANY;
    MatchException = beamtalk_exception:r#match/2, Raises, ANY;
    ResultReason = beamtalk_result:reason/1, Raises, ANY;
    ResultHasReason = beamtalk_result:has_reason/2, Raises, BOOLEAN;
}

fn intrinsic(row: &Row) -> Description {
    Description {
        module: "beamtalk_intrinsics",
        name: row.intrinsic_name().expect("only a row that names an intrinsic is lowered to one"),
        arity: 1 + beamtalk_link::arity(row.selector),
        effect: if matches!(row.treatment, Treatment::Intrinsic(_, false)) { Effect::Raises } else { Effect::RunsCode },
        result: Kinds::ANY,
    }
}
