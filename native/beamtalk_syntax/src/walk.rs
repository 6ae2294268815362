//! The one traversal of expressions and patterns, and the spans that nodes do not store.

use crate::ast::{
    ClassRef, Expr, ExprKind, Message, Name, Pattern, PatternKind, Span, Statement, TextPart, Type, TypeKind,
};

impl Expr {
    pub fn unparenthesised(&self) -> &Expr {
        let mut expr = self;
        while let ExprKind::Parenthesised(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }

    /// Visits the expressions directly inside this one in the order of evaluation: a block's statements, and the
    /// segment sizes, guard and body of each arm, among them.
    pub fn for_each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::SelfRef
            | ExprKind::Super
            | ExprKind::Field(_)
            | ExprKind::ClassRef(_)
            | ExprKind::Primitive { .. }
            | ExprKind::Error => {}
            ExprKind::Interpolation(parts) => {
                for part in parts {
                    if let TextPart::Expr(expr) = part {
                        visit(expr);
                    }
                }
            }
            ExprKind::Block(block) => block.body.iter().filter_map(Statement::as_expr).for_each(visit),
            ExprKind::List(elements, tail) => elements.iter().chain(tail.as_deref()).for_each(visit),
            ExprKind::Array(elements) | ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Dictionary(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            ExprKind::Parenthesised(value)
            | ExprKind::Return(value)
            | ExprKind::Assign { value, .. }
            | ExprKind::AssignField { value, .. } => visit(value),
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => {
                visit(receiver);
                message.arguments.iter().for_each(visit);
            }
            ExprKind::Cascade(receiver, messages) => {
                visit(receiver);
                messages.iter().flat_map(|message| &message.arguments).for_each(visit);
            }
            ExprKind::Destructure { pattern, value } => {
                visit(value);
                pattern.for_each_size(visit);
            }
            ExprKind::Match { subject, arms, .. } => {
                visit(subject);
                for arm in arms {
                    arm.pattern.for_each_size(visit);
                    arm.guard.iter().chain([&arm.body]).for_each(&mut *visit);
                }
            }
        }
    }

    /// Visits this expression and every one inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }
}

impl Pattern {
    /// Visits this pattern and every one inside it, outermost first and from left to right.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern)) {
        visit(self);
        let descend = |inner: &'a Pattern| inner.walk(visit);
        match &self.kind {
            PatternKind::Wildcard | PatternKind::Variable(_) | PatternKind::Literal(_) => {}
            PatternKind::Typed(target, _) => [&**target].into_iter().for_each(descend),
            PatternKind::Constructor { arguments: parts, .. } | PatternKind::Tuple(parts) => {
                parts.iter().for_each(descend)
            }
            PatternKind::Array(elements, rest) | PatternKind::List(elements, rest) => {
                elements.iter().chain(rest.as_deref()).for_each(descend)
            }
            PatternKind::Map(pairs) => pairs.iter().map(|(_, value)| value).for_each(descend),
            PatternKind::Binary(segments) => segments.iter().map(|segment| &segment.target).for_each(descend),
        }
    }

    /// The names that it binds, from left to right.
    pub fn names(&self) -> Vec<&Name> {
        let mut names = Vec::new();
        self.walk(&mut |pattern| {
            if let PatternKind::Variable(name) = &pattern.kind {
                names.push(name);
            }
        });
        names
    }

    fn for_each_size<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk(&mut |pattern| {
            if let PatternKind::Binary(segments) = &pattern.kind {
                segments.iter().filter_map(|segment| segment.size.as_ref()).for_each(&mut *visit);
            }
        });
    }
}

impl Type {
    /// The classes, protocols, aliases and parameters that it mentions, from left to right.
    pub fn names(&self) -> Vec<&Name> {
        let (name, parts) = match &self.kind {
            TypeKind::Named(name, arguments) => (Some(name), arguments.as_slice()),
            TypeKind::ClassOf(name) => return vec![name],
            TypeKind::Symbol(_) => return Vec::new(),
            TypeKind::Union(parts) | TypeKind::Intersection(parts) | TypeKind::Difference(parts) => (None, &parts[..]),
        };
        name.into_iter().chain(parts.iter().flat_map(Type::names)).collect()
    }
}

impl ClassRef {
    /// `Parser` or `json@Parser`.
    pub fn written(&self) -> String {
        match &self.package {
            Some(package) => format!("{}@{}", package.text, self.name.text),
            None => self.name.text.clone(),
        }
    }

    pub fn span(&self) -> Span {
        self.package.as_ref().unwrap_or(&self.name).span.to(self.name.span)
    }
}

impl Statement {
    pub fn as_expr(&self) -> Option<&Expr> {
        match self {
            Statement::Expr(expr) => Some(expr),
            Statement::Expect(_) => None,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Statement::Expr(expr) => expr.span,
            Statement::Expect(expect) => expect.span,
        }
    }
}

impl Message {
    pub fn unary(selector: Name) -> Self {
        Self { parts: vec![selector.span], selector, arguments: Vec::new() }
    }

    /// From the first part of the selector to the end of the last argument.
    pub fn span(&self) -> Span {
        self.arguments.last().map_or(self.selector.span, |last| self.selector.span.to(last.span))
    }
}
