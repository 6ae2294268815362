//! The messages of an expression, and the name by which a keyword message is looked up.

use crate::ast::{Expr, ExprKind, Message};
use crate::limits::MAX_NAME_CHARS;

impl Expr {
    /// The receiver and the messages of a send, a cast or a cascade.
    pub fn messages(&self) -> Option<(&Expr, &[Message])> {
        match &self.kind {
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => {
                Some((receiver, std::slice::from_ref(message)))
            }
            ExprKind::Cascade(receiver, messages) => Some((receiver, messages)),
            _ => None,
        }
    }
}

/// Joins keywords, each with its colon. `None` if the selector cannot be an atom.
///
/// The constructor of a Value with many fields is easily too long for one. It keeps its first keyword and its colons,
/// which give the number of arguments, and a digest stands for the rest.
pub fn keyword_selector(keywords: &[impl AsRef<str>]) -> Option<String> {
    let whole: String = keywords.iter().map(AsRef::as_ref).collect();
    let selector = match keywords {
        [first, rest @ ..] if whole.len() > MAX_NAME_CHARS => {
            format!("{}...{:016x}{}", first.as_ref(), digest(&whole), ":".repeat(rest.len()))
        }
        _ => whole,
    };
    (selector.len() <= MAX_NAME_CHARS).then_some(selector)
}

/// FNV-1a. Code from different builds must agree on it, which the standard library's hasher does not promise.
fn digest(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
