//! What the verifier can find.

use thiserror::Error;

use crate::ir::Label;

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
    #[error("UnboundLabel: {label} cannot be reached from a jump to it")]
    UnboundLabel { label: Label },
    #[error("MakerMismatch: block{maker} does not exist, or takes other values")]
    MakerMismatch { maker: usize },
}
