//! What the verifier can find, and the one finding that a user's program can cause.

use beamtalk_syntax::ast::{Side, Span};
use beamtalk_syntax::{Category, Diagnostic};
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

/// Longer code is not quoted in a message.
const QUOTED_BYTES: usize = 80;

impl VerifyError {
    /// The user's error for the expression `at`, in a block that `send` needs as a real closure.
    pub fn in_closure(&self, source: &str, side: Side, send: Span, at: Span) -> Diagnostic {
        let Self::StateEffectEscapesExpression { variable } = self else {
            return Diagnostic::error(Category::Internal, self, at);
        };
        let state = if side == Side::Class { "class state" } else { "actor state" };
        let subject = quotable(source, at).map_or("The code".into(), |text| format!("`{text}`"));
        let example = hoisted(source, send, at).map(|text| format!(": `{text}`")).unwrap_or_default();
        Diagnostic::error(Category::State, format!("{subject} inside this block cannot thread {state}"), at)
            .with_label(format!("mutates `{variable}` in a closure that runs outside this method's state"))
            .with_help(format!("bind the value before the block{example}"))
    }
}

fn quotable(source: &str, span: Span) -> Option<&str> {
    source.get(span.start as usize..span.end as usize).filter(|text| text.len() <= QUOTED_BYTES && !text.contains('\n'))
}

/// The send with the expression moved in front of it, unless that would take it away from a block's parameter.
fn hoisted(source: &str, send: Span, at: Span) -> Option<String> {
    let (whole, moved) = (quotable(source, send)?, quotable(source, at)?);
    let before = source.get(send.start as usize..at.start as usize)?;
    let after = source.get(at.end as usize..send.end as usize)?;
    let mut params = before.split(':').skip(1).filter_map(|text| text.split(is_separator).next());
    if params.any(|param| !param.is_empty() && has_word(moved, param)) {
        return None;
    }
    let (before, after) = before.strip_suffix('(').zip(after.strip_prefix(')')).unwrap_or((before, after));
    let name = ["n", "value", "result"].into_iter().find(|name| !has_word(whole, name))?;
    Some(format!("{name} := {moved}. {before}{name}{after}"))
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(is_separator).any(|each| each == word)
}
