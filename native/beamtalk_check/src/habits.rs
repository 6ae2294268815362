//! Warns of habits from other languages that happen to parse here, and mean something else.

use beamtalk_semantics::LIBRARY;
use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Message, Method, Span, TextPart};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::Warning;

impl Checker<'_> {
    pub fn foreign_send(&mut self, receiver: &Expr, message: &Message) {
        let selector = &message.selector;
        let first_argument = message.arguments.first().map(|argument| &argument.kind);
        let instead = match (&receiver.kind, selector.text.as_str(), first_argument) {
            (ExprKind::Literal(Literal::Integer(_) | Literal::Float(_)), word, None)
                if receiver.span.end == selector.span.start && continues_number(self.text(receiver.span), word) =>
            {
                let span = receiver.span.to(selector.span);
                return self.report(Warning::ForeignNumber(self.text(span).into()), span);
            }
            (_, "ifFalse:ifTrue:", _) => "swap the two parts: write `ifTrue: [...] ifFalse: [...]`",
            (ExprKind::Block(_), "whileTrue", _) => "write `[...] whileTrue: []`",
            (ExprKind::Block(_), "whileFalse", _) => "write `[...] whileFalse: []`",
            (ExprKind::Block(_), "ifCurtailed:", _) => "use `ensure:`, or `on: Error do: [:e | ... e signal]`",
            (ExprKind::ClassRef(_), keywords, Some(ExprKind::Literal(Literal::Symbol(_))))
                if keywords.starts_with("subclass:") =>
            {
                "a class is defined by `Object subclass: Name`, without '#', and its members on the lines below"
            }
            _ => return,
        };
        if !self.file_defines(&selector.text) {
            self.report(Warning::ForeignSelector { selector: selector.text.clone(), instead }, selector.span);
        }
    }

    /// In Smalltalk `printString` sends it.
    pub fn print_on(&mut self, class: &str, method: &Method) {
        let selector = &method.signature.selector;
        if selector.text == "printOn:"
            && let Some((owner, _)) = self.hierarchy.lookup(class, method.side, "printString")
            && owner.package.as_deref() == Some(LIBRARY)
        {
            self.report(Warning::PrintOn, selector.span);
        }
    }

    /// `"\d{4}"`: nobody interpolates digits on purpose.
    pub fn interpolated_counts(&mut self, parts: &[TextPart]) {
        for part in parts {
            if let TextPart::Expr(Expr { span, .. }) = part
                && self.text(*span).bytes().all(|byte| byte.is_ascii_digit())
            {
                self.report(Warning::InterpolatedCount(self.text(*span).into()), *span);
            }
        }
    }

    fn file_defines(&self, selector: &str) -> bool {
        self.unit.methods().any(|method| method.selector() == selector)
    }

    /// `7 // 2`: a comment that follows a possible number closely and starts as a divisor would.
    pub fn commented_divisor(&mut self, statement: &Expr, scope: Scope) {
        let rest = &self.unit.source[statement.span.end as usize..];
        let slashes = rest.strip_prefix(' ').unwrap_or(rest);
        let Some(comment) = slashes.strip_prefix("//").and_then(|after| after.lines().next()) else { return };
        let is_operand = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_digit()) && word.parse::<f64>().is_ok()
                || word.starts_with("self.")
                || scope.analysis.locals.iter().any(|local| local.name == word && !local.is_receiver())
        };
        let words: Vec<&str> = comment.trim_end().trim_end_matches('.').split_whitespace().collect();
        let is_arithmetic = words.len() % 2 == 1
            && words.chunks(2).all(|pair| is_operand(pair[0]) && pair.get(1).is_none_or(|op| "+-*/%".contains(op)));
        if is_arithmetic && may_end_in_number(statement) {
            let start = statement.span.end + (rest.len() - slashes.len()) as u32;
            self.report(Warning::SlashesDivide { divisor: words[0].into() }, Span { start, end: start + 2 });
        }
    }
}

/// `1_000`, `0xFF` and `0b101` are each a number and a unary selector.
fn continues_number(digits: &str, word: &str) -> bool {
    let Some((marker, rest)) = word.split_at_checked(1) else { return false };
    let is_prefix = digits == "0" && matches!(marker, "x" | "X" | "b" | "o");
    (is_prefix || marker == "_") && !rest.is_empty() && rest.chars().all(|c| c.is_ascii_hexdigit() || c == '_')
}

fn may_end_in_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(Literal::Integer(_) | Literal::Float(_))
        | ExprKind::Variable(_)
        | ExprKind::Field(_)
        | ExprKind::Parenthesised(_) => true,
        ExprKind::Assign { value, .. } | ExprKind::AssignField { value, .. } | ExprKind::Return(value) => {
            may_end_in_number(value)
        }
        ExprKind::Send(_, message) => message.arguments.last().is_none_or(may_end_in_number),
        _ => false,
    }
}
