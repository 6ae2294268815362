//! The layout of statements and expressions.

use beamtalk_syntax::ast::{Arm, Block, Expr, ExprKind, Message, Span, Statement};
use beamtalk_syntax::token::Kind;

use crate::layout::{Layout, concat_of};
use crate::lines::{Lines, Role};
use crate::source::Source;

/// A send with this many keywords always breaks.
const MANY_KEYWORDS: usize = 3;

impl<'a> Source<'a> {
    pub fn statement(&self, statement: &Statement) -> Layout<'a> {
        match statement {
            Statement::Expect(expect) => self.header(expect.span),
            Statement::Expr(expr) if self.has_stray_comment(expr.span, expr) => self.copied(expr.span),
            Statement::Expr(expr) => self.expression(expr),
        }
    }

    /// Whether `span`, which holds `expr`, has a comment that no rule gives a place.
    pub fn has_stray_comment(&self, span: Span, expr: &Expr) -> bool {
        let count = self.comments(span.start, span.end).len();
        count > 0 && count > self.comments_in_bodies(expr)
    }

    fn comments_in_bodies(&self, expr: &Expr) -> usize {
        let count = |start, end| self.comments(start, end).len();
        let mut found = match &expr.kind {
            ExprKind::Block(block) => return count(self.block_opening(block).end, block.span.end),
            ExprKind::Match { keyword, arms, .. } => {
                let in_arms: usize = arms.iter().map(arm_span).map(|arm| count(arm.start, arm.end)).sum();
                count(self.rest(keyword.end)[0].span.end, expr.span.end) - in_arms
            }
            _ => 0,
        };
        expr.for_each_child(&mut |child| found += self.comments_in_bodies(child));
        found
    }

    pub fn expression(&self, expr: &Expr) -> Layout<'a> {
        match &expr.kind {
            ExprKind::Literal(_)
            | ExprKind::Interpolation(_)
            | ExprKind::Variable(_)
            | ExprKind::SelfRef
            | ExprKind::Super
            | ExprKind::Field(_)
            | ExprKind::Error => self.written(expr.span),
            ExprKind::ClassRef(_) | ExprKind::Primitive { .. } => self.words(expr.span.start, expr.span.end),
            ExprKind::Block(block) => self.block(block),
            ExprKind::List(elements, tail) => {
                let tail = tail.iter().map(|tail| concat_of![" | ", self.expression(tail)]);
                concat_of!["#(", self.elements(elements), Layout::concat(tail), ")"]
            }
            ExprKind::Array(elements) => concat_of!["#[", self.elements(elements), "]"],
            ExprKind::Tuple(elements) => concat_of!["{", self.elements(elements), "}"],
            ExprKind::Dictionary(pairs) => self.dictionary(pairs),
            ExprKind::Parenthesised(inner) => concat_of!["(", self.expression(inner), ")"],
            ExprKind::Send(receiver, message) => self.send(receiver, message),
            ExprKind::Cast(receiver, message) => concat_of![self.send(receiver, message), "!"],
            ExprKind::Cascade(receiver, messages) => self.cascade(receiver, messages),
            ExprKind::Assign { value, .. }
            | ExprKind::AssignField { value, .. }
            | ExprKind::Destructure { value, .. } => {
                concat_of![self.words(expr.span.start, value.span.start), " ", self.expression(value)]
            }
            ExprKind::Return(value) => concat_of!["^", self.expression(value)],
            ExprKind::Match { subject, keyword, arms, .. } => {
                concat_of![
                    self.expression(subject),
                    " ",
                    self.written(*keyword),
                    " ",
                    self.arms(*keyword, arms, expr.span.end)
                ]
            }
        }
    }

    fn elements(&self, elements: &[Expr]) -> Layout<'a> {
        let elements = elements.iter().map(|element| (self.expression(element), element.span.end));
        Layout::join(self.with_commas(elements), &" ".into())
    }

    /// Each element comes with where it ends.
    fn with_commas(&self, elements: impl ExactSizeIterator<Item = (Layout<'a>, u32)>) -> Vec<Layout<'a>> {
        let count = elements.len();
        let elements = elements.enumerate();
        elements
            .map(|(index, (each, end))| if index + 1 < count { concat_of![each, self.comma(end)] } else { each })
            .collect()
    }

    fn dictionary(&self, pairs: &[(Expr, Expr)]) -> Layout<'a> {
        if pairs.is_empty() {
            return "#{}".into();
        }
        let pair = |(key, value): &(Expr, Expr)| {
            (concat_of![self.expression(key), " => ", self.expression(value)], value.span.end)
        };
        let pairs = self.with_commas(pairs.iter().map(pair));
        let flat = concat_of!["#{", Layout::join(pairs.clone(), &" ".into()).indented(), "}"];
        Layout::group(flat, concat_of!["#{", on_own_lines(pairs), Layout::line(), "}"])
    }

    fn send(&self, receiver: &Expr, message: &Message) -> Layout<'a> {
        if message.selector.text == "++" {
            return self.chain(receiver, message);
        }
        let arguments: Vec<Layout> = message.arguments.iter().map(|argument| self.expression(argument)).collect();
        let breaks = message.selector.text.ends_with(':')
            && (arguments.len() >= MANY_KEYWORDS || arguments.iter().any(Layout::is_tall));
        let parts = self.parts(message, arguments);
        concat_of![self.expression(receiver), if breaks { on_own_lines(parts) } else { in_line(parts) }]
    }

    /// Each part of the selector with its argument.
    fn parts(&self, message: &Message, arguments: impl IntoIterator<Item = Layout<'a>>) -> Vec<Layout<'a>> {
        let mut arguments = arguments.into_iter();
        message.parts.iter().map(|part| concat_of![self.written(*part), in_line(arguments.next())]).collect()
    }

    fn unbroken_message(&self, message: &Message) -> Layout<'a> {
        let arguments = message.arguments.iter().map(|argument| self.expression(argument));
        Layout::join(self.parts(message, arguments), &" ".into())
    }

    fn chain(&self, mut first: &Expr, last: &Message) -> Layout<'a> {
        let mut links = vec![self.unbroken_message(last)];
        while let ExprKind::Send(receiver, message) = &first.kind
            && message.selector.text == "++"
        {
            links.push(self.unbroken_message(message));
            first = receiver;
        }
        links.reverse();
        let first = self.expression(first);
        let whole = concat_of![first.clone(), in_line(links.clone())];
        if whole.is_short() { whole } else { concat_of![first, on_own_lines(links)] }
    }

    fn cascade(&self, receiver: &Expr, messages: &[Message]) -> Layout<'a> {
        let (first, later) = match self.rest(receiver.span.end)[0].kind {
            Kind::Semicolon => (self.expression(receiver), messages),
            _ => (self.send(receiver, &messages[0]), &messages[1..]),
        };
        let later: Vec<Layout> = later.iter().map(|message| self.unbroken_message(message)).collect();
        let after =
            |separator: Layout<'a>| Layout::concat(later.iter().flat_map(|each| [separator.clone(), each.clone()]));
        let whole = concat_of![first.clone(), after("; ".into())];
        if later.len() == 1 || whole.is_short() {
            return whole;
        }
        concat_of![first, after(concat_of![";", Layout::line()]).indented()]
    }

    /// The bracket and any parameters, with their bar.
    fn block_opening(&self, block: &Block) -> Span {
        let bracket = Span { end: block.span.start + 1, ..block.span };
        block.params.last().map_or(bracket, |last| {
            let end = last.annotation.as_ref().map_or(last.name.span, |annotation| annotation.span).end;
            bracket.to(self.rest(end)[0].span)
        })
    }

    fn block(&self, block: &Block) -> Layout<'a> {
        let opening = self.block_opening(block);
        let words = self.words(opening.start, opening.end);
        let statements: Vec<Layout> = block.body.iter().map(|statement| self.statement(statement)).collect();
        let mut lines = self.body(opening.end, &block.body, &statements);
        lines.add_comments(false, self.comments(lines.at, block.span.end));
        let long = concat_of![words.clone(), lines.finish().indented(), Layout::line(), "]"];
        let space = if block.params.is_empty() { "" } else { " " };
        match &statements[..] {
            _ if !self.comments(block.span.start, block.span.end).is_empty() => long,
            [] => concat_of![words, space, "]"],
            [only] if !only.is_tall() => Layout::group(concat_of![words, space, only.clone(), "]"], long),
            _ => long,
        }
    }

    /// The statements that follow `start`, each on its line.
    pub fn body(&self, start: u32, statements: &[Statement], layouts: &[Layout<'a>]) -> Lines<'_, 'a> {
        let mut lines = Lines::after(self, start);
        for (statement, layout) in statements.iter().zip(layouts) {
            lines.add(Role::Statement, statement.span(), layout.clone());
        }
        lines
    }

    fn arms(&self, keyword: Span, arms: &[Arm], end: u32) -> Layout<'a> {
        let start = self.rest(keyword.end)[0].span.end;
        let has_comment = match arms {
            [only] => {
                self.comments(start, end).len() > self.comments(only.pattern.span.start, only.body.span.end).len()
            }
            _ => !self.comments(start, end).is_empty(),
        };
        if arms.len() <= 1 && !has_comment {
            return concat_of!["[", Layout::concat(arms.iter().map(|arm| self.arm(arm))), "]"];
        }
        let mut lines = Lines::after(self, start);
        for (index, arm) in arms.iter().enumerate() {
            lines.add(
                Role::Arm,
                arm_span(arm),
                concat_of![self.arm(arm), if index + 1 < arms.len() { ";" } else { "" }],
            );
        }
        lines.add_comments(false, self.comments(lines.at, end));
        concat_of!["[", lines.finish().indented(), Layout::line(), "]"]
    }

    fn arm(&self, Arm { pattern, guard, body }: &Arm) -> Layout<'a> {
        let guard = guard.iter().map(|guard| concat_of![" when: [", self.expression(guard), "]"]);
        concat_of![
            self.words(pattern.span.start, pattern.span.end),
            Layout::concat(guard),
            " -> ",
            self.expression(body)
        ]
    }
}

fn arm_span(arm: &Arm) -> Span {
    arm.pattern.span.to(arm.body.span)
}

fn in_line<'a>(parts: impl IntoIterator<Item = Layout<'a>>) -> Layout<'a> {
    Layout::concat(parts.into_iter().flat_map(|part| [" ".into(), part]))
}

pub fn on_own_lines<'a>(parts: impl IntoIterator<Item = Layout<'a>>) -> Layout<'a> {
    Layout::concat(parts.into_iter().flat_map(|part| [Layout::line(), part])).indented()
}
