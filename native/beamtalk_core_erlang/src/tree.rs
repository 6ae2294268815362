//! The part of Core Erlang that the emitter uses.

use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::SegmentFormat;

/// Variables are numbers, so that compiling makes no atoms for them.
pub type Var = u32;

/// A line of the source, from 1.
pub type Line = u32;

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Module {
    pub name: String,
    pub file: String,
    pub exports: Vec<FunctionName>,
    pub functions: Vec<(FunctionName, Fun)>,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct FunctionName {
    pub name: String,
    pub arity: usize,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Fun {
    pub params: Vec<Var>,
    pub body: Box<Expr>,
    pub line: Line,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub enum Expr {
    Var(Var),
    Function(FunctionName),
    Literal(Constant),
    Values(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// The last is the tail.
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// A map, a key that it has, and the key's new value.
    Update(Box<[Expr; 3]>),
    /// Joins binaries.
    Concat(Vec<Expr>, Line),
    Call {
        module: String,
        function: String,
        args: Vec<Expr>,
        line: Line,
    },
    Apply {
        function: Box<Expr>,
        args: Vec<Expr>,
        line: Line,
    },
    BuildStacktrace(Box<Expr>),
    Let {
        vars: Vec<Var>,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    /// With `is_goto`, the function becomes a label in the enclosing one, and may be applied only as a last step.
    Letrec {
        name: FunctionName,
        fun: Fun,
        is_goto: bool,
        body: Box<Expr>,
    },
    Case(Box<Expr>, Vec<Clause>),
    /// Has the values of `body`, which it binds to `vars` on the way, or those of `handler`.
    Try {
        body: Box<Expr>,
        vars: Vec<Var>,
        caught: [Var; 3],
        handler: Box<Expr>,
    },
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Clause {
    pub pattern: Pattern,
    pub guard: Expr,
    pub body: Expr,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub enum Pattern {
    Var(Var),
    Literal(Constant),
    Alias(Var, Box<Pattern>),
    Tuple(Vec<Pattern>),
    Cons(Var, Var),
    Map(Vec<(Constant, Pattern)>),
    Binary(Vec<Segment>),
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct Segment {
    pub value: Expr,
    pub size: Expr,
    /// `None` for UTF-8, which has no size either.
    pub unit: Option<u8>,
    pub format: SegmentFormat,
}

impl Segment {
    /// All that there is of a bit string whose size is a multiple of `unit`.
    pub fn whole(value: Expr, unit: u8) -> Self {
        let format = SegmentFormat { kind: "binary", signedness: "unsigned", endianness: "big" };
        Self { value, size: Expr::atom("all"), unit: Some(unit), format }
    }
}

impl Clause {
    pub fn new(pattern: Pattern, body: Expr) -> Self {
        Self { pattern, guard: Expr::atom("true"), body }
    }
}

impl Expr {
    pub fn atom(name: &str) -> Self {
        Self::Literal(Constant::atom(name))
    }

    pub fn var(&self) -> Option<Var> {
        if let Self::Var(var) = self { Some(*var) } else { None }
    }

    /// Visits the expressions that lie directly inside this one, but not those of patterns.
    pub fn each_part(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Self::Var(_) | Self::Function(_) | Self::Literal(_) => {}
            Self::Values(parts) | Self::Tuple(parts) | Self::List(parts) | Self::Concat(parts, _) => {
                parts.iter_mut().for_each(visit)
            }
            Self::Call { args, .. } => args.iter_mut().for_each(visit),
            Self::Map(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).for_each(visit),
            Self::Update(parts) => parts.iter_mut().for_each(visit),
            Self::Apply { function, args, .. } => std::iter::once(&mut **function).chain(args).for_each(visit),
            Self::BuildStacktrace(raw) => visit(raw),
            Self::Let { value: first, body: second, .. }
            | Self::Letrec { fun: Fun { body: first, .. }, body: second, .. }
            | Self::Try { body: first, handler: second, .. } => {
                [&mut **first, &mut **second].into_iter().for_each(visit)
            }
            Self::Case(subject, clauses) => {
                visit(subject);
                clauses.iter_mut().flat_map(|clause| [&mut clause.guard, &mut clause.body]).for_each(visit)
            }
        }
    }

    pub fn values(mut values: Vec<Expr>) -> Self {
        if values.len() == 1 { values.remove(0) } else { Self::Values(values) }
    }

    pub fn case(subject: Expr, clauses: Vec<Clause>) -> Self {
        Self::Case(Box::new(subject), clauses)
    }

    /// A value that is only passed on needs no name, which keeps a last call a tail call.
    pub fn bind(vars: Vec<Var>, value: Expr, body: Expr) -> Self {
        match (vars.as_slice(), &body) {
            ([var], Self::Var(answer)) if var == answer => value,
            _ => Self::Let { vars, value: Box::new(value), body: Box::new(body) },
        }
    }
}
