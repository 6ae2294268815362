//! The syntax tree. No two blocks, and no two names, share a span, so later stages key their facts by span.

use num_bigint::BigInt;

pub use crate::order::{Item, Member};

/// A range of bytes in the source exactly as it was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[must_use]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct File {
    pub classes: Vec<Class>,
    pub protocols: Vec<Protocol>,
    pub aliases: Vec<Alias>,
    pub standalones: Vec<Standalone>,
    /// The top-level statements of the whole file, in order.
    pub statements: Vec<Statement>,
    /// Doc comments that document nothing.
    pub stray_docs: Vec<Span>,
    /// The methods, fields and runs of statements that have a syntax error and are in the tree as repaired, in order.
    pub broken: Vec<Span>,
    pub trivia: Trivia,
}

/// What the tree leaves out, in the order of the source.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Trivia {
    pub comments: Vec<Comment>,
    /// Where each line ends that has only white space, outside literals and comments.
    pub blank_lines: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comment {
    pub kind: CommentKind,
    /// Without the line's end.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommentKind {
    Line,
    /// One `///` line.
    Doc,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Side {
    #[default]
    Instance,
    Class,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Modifiers {
    pub is_abstract: bool,
    pub sealed: bool,
    pub typed: bool,
    pub internal: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Doc {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Class {
    pub doc: Option<Doc>,
    pub modifiers: Modifiers,
    /// `None` for `nil subclass:`.
    pub superclass: Option<ClassRef>,
    pub superclass_arguments: Vec<Type>,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub native: Option<Name>,
    pub handle_scope: Option<Name>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    /// From the first modifier to the last word before the members.
    pub header: Span,
    /// From the first modifier to the end of the last member.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ClassRef {
    pub package: Option<Name>,
    pub name: Name,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TypeParam {
    pub name: Name,
    pub bound: Option<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldKind {
    State,
    Field,
    ClassState,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub doc: Option<Doc>,
    pub expects: Vec<Expect>,
    pub kind: FieldKind,
    pub name: Name,
    pub annotation: Option<Type>,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub doc: Option<Doc>,
    pub expects: Vec<Expect>,
    /// `Class` after a `class` modifier, and in `Name class >> ...`.
    pub side: Side,
    pub modifiers: Modifiers,
    pub signature: Signature,
    pub body: Vec<Statement>,
    /// From the first modifier (after any `>>`) to the end of the body, without the doc comment.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    /// The whole selector; its span is that of the first part.
    pub selector: Name,
    /// Where each keyword is, or the one name or operator.
    pub parts: Vec<Span>,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
    /// From the selector to the end of the return type.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    /// May be `self` in a block.
    pub name: Name,
    pub annotation: Option<Type>,
}

/// `Name >> method`.
#[derive(Debug, Clone, PartialEq)]
pub struct Standalone {
    pub class: ClassRef,
    pub method: Method,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Protocol {
    pub doc: Option<Doc>,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub extending: Option<Name>,
    pub requirements: Vec<Requirement>,
    pub header: Span,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Requirement {
    pub doc: Option<Doc>,
    pub side: Side,
    pub signature: Signature,
    /// With any `class`.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Alias {
    pub doc: Option<Doc>,
    pub internal: bool,
    pub name: Name,
    pub definition: Type,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TypeKind {
    /// Also `nil`, `true` and `false`.
    Named(Name, Vec<Type>),
    /// `Name class`.
    ClassOf(Name),
    Symbol(String),
    Union(Vec<Type>),
    Intersection(Vec<Type>),
    Difference(Vec<Type>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expect {
    pub category: Name,
    pub reason: Option<String>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    Expr(Expr),
    Expect(Expect),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A string with at least one `{...}`.
    Interpolation(Vec<TextPart>),
    Variable(Name),
    SelfRef,
    Super,
    /// `self.name`.
    Field(Name),
    ClassRef(ClassRef),
    Block(Block),
    /// `#(a, b | tail)`.
    List(Vec<Expr>, Option<Box<Expr>>),
    Array(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dictionary(Vec<(Expr, Expr)>),
    Parenthesised(Box<Expr>),
    Send(Box<Expr>, Message),
    /// A send that ends in `!`.
    Cast(Box<Expr>, Message),
    /// The receiver that all the messages go to, and every message, the first included.
    Cascade(Box<Expr>, Vec<Message>),
    Assign {
        name: Name,
        annotation: Option<Type>,
        value: Box<Expr>,
    },
    AssignField {
        name: Name,
        value: Box<Expr>,
    },
    Destructure {
        pattern: Pattern,
        value: Box<Expr>,
    },
    Return(Box<Expr>),
    Match {
        subject: Box<Expr>,
        keyword: Span,
        arms: Vec<Arm>,
        exhaustive: bool,
    },
    /// After either directive, a bare name is an intrinsic and a quoted one is not.
    Primitive {
        intrinsic: bool,
        name: Option<String>,
    },
    /// A statement that does not parse or, with an empty span, an operand that is missing. See [`File::broken`].
    Error,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Integer(BigInt),
    Float(f64),
    String(String),
    /// Also `nil`, `true` and `false`, with or without a `#`.
    Symbol(String),
    Character(char),
}

#[derive(Debug, Clone, PartialEq)]
pub enum TextPart {
    Text(String),
    Expr(Expr),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    /// The whole selector; its span is that of the first part.
    pub selector: Name,
    /// Where each keyword is, or the one name or operator.
    pub parts: Vec<Span>,
    pub arguments: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub params: Vec<Param>,
    pub body: Vec<Statement>,
    /// With the brackets.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PatternKind {
    Wildcard,
    Variable(Name),
    Literal(Literal),
    /// `x :: Class`; the first part is a variable or a wildcard.
    Typed(Box<Pattern>, Name),
    /// `Result ok: p`: the class, the whole selector and the arguments.
    Constructor {
        class: Name,
        selector: Name,
        arguments: Vec<Pattern>,
    },
    Tuple(Vec<Pattern>),
    /// `#[a, ...rest]`, and `#(a, ...rest)` on the left of `:=`. The rest is a variable or a wildcard.
    Array(Vec<Pattern>, Option<Box<Pattern>>),
    /// `#(a, b | tail)`, and `#(a, b)` in an arm.
    List(Vec<Pattern>, Option<Box<Pattern>>),
    Map(Vec<(Literal, Pattern)>),
    Binary(Vec<Segment>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// A variable or a wildcard.
    pub target: Pattern,
    /// An Integer literal or a variable.
    pub size: Option<Expr>,
    pub specifiers: Vec<Name>,
}
