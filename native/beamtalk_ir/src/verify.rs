//! The verifier.

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Side, Span};
use thiserror::Error;

use crate::ir::Method;

#[derive(Debug, Error, PartialEq)]
pub enum VerifyError {
    #[error("the write to {variable} escapes")]
    StateEffectEscapesExpression { variable: String },
}

impl VerifyError {
    pub fn in_closure(&self, _source: &str, _side: Side, _send: Span, at: Span) -> Diagnostic {
        Diagnostic::error("state", self, at)
    }
}

pub fn verify(_method: &Method) -> Result<(), VerifyError> {
    Ok(())
}
