//! Pairs opening brackets with closing ones.

use crate::token::{Kind, Token};

/// For each token, the index of the bracket that closes it.
///
/// A bracket that is never closed gets `None`, and so encloses nothing: the members after it are still found.
pub fn closers(tokens: &[Token]) -> Vec<Option<usize>> {
    const KINDS: [Kind; 4] = [Kind::CloseParen, Kind::CloseBracket, Kind::CloseBrace, Kind::StringEnd];
    let mut closers = vec![None; tokens.len()];
    let mut open: [Vec<usize>; 4] = Default::default();
    for (at, token) in tokens.iter().enumerate() {
        let closer = token.kind.closer().unwrap_or(token.kind);
        let Some(slot) = KINDS.iter().position(|kind| *kind == closer) else { continue };
        if token.kind.opens() {
            open[slot].push(at);
        } else if let Some(opener) = open[slot].pop() {
            closers[opener] = Some(at);
            for unclosed in &mut open {
                unclosed.truncate(unclosed.partition_point(|index| *index < opener));
            }
        }
    }
    closers
}

/// The indices of the brackets that are open after `tokens`, outermost first. Any closing bracket closes the innermost.
pub fn still_open(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.kind.opens() {
            open.push(at);
        } else if token.kind.closes() {
            open.pop();
        }
    }
    open
}
