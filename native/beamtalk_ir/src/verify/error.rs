//! What the verifier can find, and how it is shown.

use beamtalk_syntax::ast::Span;
use thiserror::Error;

use crate::ir::{Label, Method, Place};

#[derive(Debug, Error, PartialEq)]
pub enum VerifyError {
    #[error("UnboundVersion: no enclosing body binds {version}")]
    UnboundVersion { version: String },
    #[error("NonLinearVersion: {version} is bound twice, or is used when it is no longer the newest")]
    NonLinearVersion { version: String },
    #[error("ThreadingModeUnpackMismatch: a jump does not bring the values that {label} takes")]
    ThreadingModeUnpackMismatch { label: Label },
    #[error("ShadowWriteMissing: {version} is not published before `{before}`")]
    ShadowWriteMissing { version: String, before: String },
    #[error("EarlyExitGateSlotMismatch: a jump to the exit {label} does not bring the answer and then the state")]
    EarlyExitGateSlotMismatch { label: Label },
    #[error("StateEffectEscapesExpression: {variable} is written in code that does not hand it back")]
    StateEffectEscapesExpression { variable: String },
    #[error("NothingToTake: no call has been lent the state, so taking it would lose what {version} has")]
    NothingToTake { version: String },
    #[error("UnrelatedState: {version} is not made from the version before it")]
    UnrelatedState { version: String },
    #[error("SignatureMismatch: `{op}` takes other operands, or gives other results")]
    SignatureMismatch { op: String },
    #[error("UnboundLabel: {label} cannot be reached from a jump to it")]
    UnboundLabel { label: Label },
    #[error("MakerMismatch: block{maker} does not exist, or takes other values")]
    MakerMismatch { maker: usize },
}

#[derive(Debug)]
pub struct Finding<'m> {
    pub error: VerifyError,
    pub place: Place<'m>,
    /// Of the last operation up to that place.
    pub span: Span,
}

/// The method's text, with each error under its line.
pub fn listing(method: &Method, findings: &[Finding]) -> String {
    let notes: Vec<_> = findings.iter().map(|found| (found.place, format!("^ {}", found.error))).collect();
    method.annotated(&notes).to_string()
}
