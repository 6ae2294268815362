//! The limits on source text, enforced on tokens so that no tree past them is ever built.

use crate::error::{Located, SyntaxError};
use crate::token::{Kind, Operator, Token};

pub const MAX_SOURCE_BYTES: usize = 16 * 1024 * 1024;
/// How deep a tree may be. Each bracket is a level, and so is each send, operator or assignment in a chain.
pub const MAX_DEPTH: usize = 1000;
/// Names, selectors and symbols become atoms, and this is the longest atom.
pub const MAX_NAME_CHARS: usize = 255;
/// The name of its metaclass is an atom too.
pub const MAX_CLASS_NAME_CHARS: usize = MAX_NAME_CHARS - " class".len();
/// For a selector or a block. The VM allows 255, and generated code needs some of them.
pub const MAX_ARGUMENTS: usize = 200;
pub const MAX_NUMBER_CHARS: usize = 10_000;
/// Text that is no program at all would otherwise take far longer to refuse than a program takes to compile.
pub const MAX_ERRORS: usize = 1000;

pub fn check(tokens: &[Token]) -> Result<(), Located> {
    let mut enclosing: Vec<Level> = Vec::new();
    let mut level = Level::default();
    for pair in tokens.windows(2) {
        let (previous, token) = (pair[0].kind, pair[1]);
        check_length(token)?;
        if token.kind.opens() {
            let inner = Level { holds_arms: previous == Kind::Match, ..Level::default() };
            enclosing.push(std::mem::replace(&mut level, inner));
        } else if let Some(outer) = enclosing.pop_if(|_| token.kind.closes()) {
            level = Level { tallest_operand: outer.tallest_operand.max(level.height() + 1), ..outer };
        } else {
            level.count(previous, token.kind);
        }
        if enclosing.len() + level.height() > MAX_DEPTH {
            return Err(SyntaxError::TooDeep.at(token.span));
        }
    }
    Ok(())
}

fn check_length(token: Token) -> Result<(), Located> {
    let length = (token.span.end - token.span.start) as usize;
    match token.kind {
        Kind::Upper if length > MAX_CLASS_NAME_CHARS => Err(SyntaxError::ClassNameTooLong.at(token.span)),
        Kind::Lower if length > MAX_NAME_CHARS => Err(SyntaxError::NameTooLong.at(token.span)),
        Kind::Keyword if length > MAX_NAME_CHARS + ":".len() => Err(SyntaxError::NameTooLong.at(token.span)),
        Kind::Field if length > "self.".len() + MAX_NAME_CHARS => Err(SyntaxError::NameTooLong.at(token.span)),
        Kind::Integer | Kind::Float if length > MAX_NUMBER_CHARS => Err(SyntaxError::NumberTooLong.at(token.span)),
        _ => Ok(()),
    }
}

/// An upper bound on the height of the trees inside one pair of brackets.
#[derive(Default)]
struct Level {
    holds_arms: bool,
    /// Of the statements or elements that have ended.
    tallest_finished: usize,
    /// These stand above everything to the end of the statement, a cascade included.
    assignments: usize,
    /// Each of these may put every operand of the chain one level deeper.
    links: usize,
    /// Keywords and union bars make one node, however many there are.
    has_parts: bool,
    tallest_operand: usize,
}

impl Level {
    fn height(&self) -> usize {
        self.tallest_finished.max(self.assignments + self.links + usize::from(self.has_parts) + self.tallest_operand)
    }

    fn count(&mut self, previous: Kind, kind: Kind) {
        let next = Level { holds_arms: self.holds_arms, tallest_finished: self.height(), ..Level::default() };
        match kind {
            Kind::Separator | Kind::Dot | Kind::Bang | Kind::StringMiddle => *self = next,
            Kind::Semicolon if self.holds_arms => *self = next,
            Kind::Semicolon => *self = Level { assignments: self.assignments, has_parts: true, ..next },
            Kind::Operator(Operator::Comma) if previous != Kind::Semicolon => *self = next,
            Kind::Assign | Kind::Caret => self.assignments += 1,
            Kind::Keyword | Kind::Match | Kind::Bar => self.has_parts = true,
            Kind::Operator(_) => self.links += 1,
            _ if kind.is_word() && previous.ends_operand() => self.links += 1,
            _ => {}
        }
    }
}
