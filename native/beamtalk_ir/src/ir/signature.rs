//! What each operation takes, gives and can do.

use super::{Effect, Op, Route, RuntimeFn};

pub struct Signature {
    pub operands: Count,
    /// Without the state.
    pub results: usize,
    pub state: StateUse,
}

#[derive(Debug, Clone, Copy)]
pub enum Count {
    Exactly(usize),
    Either(usize, usize),
    AtLeast(usize),
    Pairs,
}

/// Positions are those of operands. A new version of the state is always the last result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateUse {
    None,
    /// Any operand may be the state.
    Carries,
    MayRead(usize),
    Reads(usize),
    /// If the first operand is the state, the result is its next version.
    MayUpdate,
    Updates(usize),
    /// Gives the state as other code has left it.
    Takes,
}

impl Count {
    pub fn allows(self, count: usize) -> bool {
        match self {
            Self::Exactly(only) => count == only,
            Self::Either(one, other) => count == one || count == other,
            Self::AtLeast(least) => count >= least,
            Self::Pairs => count.is_multiple_of(2),
        }
    }
}

impl Op {
    pub fn signature(&self) -> Signature {
        use Count::{AtLeast, Either, Exactly, Pairs};
        let (operands, results, state) = match self {
            Self::Copy | Self::Class | Self::Stacktrace | Self::RaiseAgain => (Exactly(1), 1, StateUse::None),
            Self::Tuple => (AtLeast(0), 1, StateUse::Carries),
            Self::Concat | Self::MakeBlock(_) => (AtLeast(0), 1, StateUse::None),
            Self::List | Self::Apply => (AtLeast(1), 1, StateUse::None),
            Self::Map => (Pairs, 1, StateUse::None),
            Self::Arithmetic(_) | Self::Compare(_) | Self::PutPublishedField(_) => (Exactly(2), 1, StateUse::None),
            Self::Call(function) => {
                let (results, state) = match function {
                    RuntimeFn::StateAfterRaise => (0, StateUse::Updates(2)),
                    RuntimeFn::FieldCopies => (1, StateUse::Reads(2)),
                    _ => (1, StateUse::None),
                };
                (Exactly(function.describe().arity), results, state)
            }
            Self::Send(selector, route) => {
                let message = 1 + beamtalk_link::arity(selector);
                match route {
                    Route::Other | Route::Own => (Either(message, message + 2), 1, StateUse::None),
                    Route::Passing => (Either(message + 1, message + 2), 1, StateUse::Updates(message)),
                    Route::Published => (Either(2, 3), 1, StateUse::None),
                }
            }
            Self::GetField(_) => (Exactly(2), 1, StateUse::MayRead(0)),
            Self::PutField(_) => (Exactly(2), 1, StateUse::MayUpdate),
            Self::Publish => (AtLeast(1), 0, StateUse::Reads(0)),
            Self::TakeState => (Exactly(0), 0, StateUse::Takes),
        };
        Signature { operands, results, state }
    }

    fn effect(&self) -> Effect {
        match self {
            Self::Copy | Self::Tuple | Self::List | Self::Map | Self::Compare(_) => Effect::Pure,
            Self::MakeBlock(_) | Self::Stacktrace => Effect::Pure,
            Self::PutField(_) | Self::Publish | Self::TakeState => Effect::Changes,
            Self::Concat | Self::Arithmetic(_) | Self::Class | Self::RaiseAgain => Effect::Raises,
            // A self-send that is handed the state leaves the publishing to its method.
            Self::GetField(_) | Self::PutPublishedField(_) | Self::Send(_, Route::Passing) => Effect::Raises,
            Self::Send(..) | Self::Apply => Effect::RunsCode,
            Self::Call(function) => function.describe().effect,
        }
    }

    pub fn may_raise(&self) -> bool {
        self.effect() >= Effect::Raises
    }

    /// Whether leaving it out changes nothing, if its result is not used.
    pub fn is_pure(&self) -> bool {
        self.effect() == Effect::Pure
    }

    /// Whether code that was not handed the state may read or write it meanwhile.
    pub fn exposes_state(&self) -> bool {
        self.effect() == Effect::RunsCode
    }

    /// What is raised again may be a `^`, whose method takes the state from where it is published.
    pub fn needs_published_state(&self) -> bool {
        self.exposes_state() || *self == Self::RaiseAgain
    }
}
