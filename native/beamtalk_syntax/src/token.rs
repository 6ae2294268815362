//! The tokens that the lexer makes, the layout pass retags and the grammar reads.

use crate::ast::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// The number of bytes before the token on its line, if a line break parts it from the token before.
    pub column: Option<u32>,
}

impl Token {
    pub fn starts_line(self) -> bool {
        self.column.is_some()
    }

    pub fn touches(self, next: Token) -> bool {
        self.span.end == next.span.start
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Lower,
    Upper,
    SelfWord,
    Super,
    Nil,
    Boolean,
    Keyword,
    Field,

    Integer,
    Float,
    Character,
    Symbol,
    String,
    StringStart,
    StringMiddle,
    StringEnd,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    /// A `{` that cannot open a Tuple value.
    OpenPattern,
    CloseBrace,
    OpenList,
    OpenArray,
    OpenDictionary,
    OpenBinary,

    Caret,
    Semicolon,
    Dot,
    Ellipsis,
    Bang,
    Bar,
    Colon,
    DoubleColon,
    Assign,
    FatArrow,
    At,
    Primitive,
    Expect,
    Operator(Operator),

    // The layout pass makes the rest.
    Separator,
    Item(ItemKind),
    Modifier,
    Subclass,
    Native,
    HandleScope,
    Extending,
    FieldKeyword,
    Returns,
    Match,
    When,
    /// A primitive whose name follows it on the same line.
    NamedPrimitive,

    /// What recovery puts in place of a statement that does not parse, or of an operand that is missing.
    Error,

    /// Text that is no token. The grammar refuses it wherever it stands.
    Invalid(Flaw),
}

/// Operators are told apart only as far as the grammar needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Power,
    Multiplicative,
    Slash,
    Additive,
    Minus,
    Ordering,
    Equality,
    Chevrons,
    Arrow,
    Comma,
    Equals,
    Ampersand,
    Backslash,
    Other,
}

/// What a run of tokens that is parsed alone holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Class,
    Protocol,
    Alias,
    Standalone,
    Field,
    Expect,
    Method,
    Requirement,
    Statements,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Stray,
    BangEquals,
    SingleQuotes,
    UnclosedString,
    UnclosedSymbol,
    UnclosedComment,
    UnknownDirective,
    ForeignField,
    LateHandleScope,
}

impl Kind {
    pub fn is_name(self) -> bool {
        matches!(self, Kind::Lower | Kind::Upper)
    }

    pub fn is_word(self) -> bool {
        self.is_name() || matches!(self, Kind::SelfWord | Kind::Super | Kind::Nil | Kind::Boolean)
    }

    fn is_operand(self) -> bool {
        use Kind::{Character, Field, Float, Integer, Primitive, String, Symbol};
        self.is_word() || matches!(self, Integer | Float | Character | Symbol | String | Field | Primitive)
    }

    pub fn opens(self) -> bool {
        self.closer().is_some()
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::StringEnd)
    }

    /// The token that closes this one, if it is an opening bracket.
    pub fn closer(self) -> Option<Kind> {
        match self {
            Kind::OpenParen | Kind::OpenList => Some(Kind::CloseParen),
            Kind::OpenBracket | Kind::OpenArray => Some(Kind::CloseBracket),
            Kind::OpenBrace | Kind::OpenPattern | Kind::OpenDictionary => Some(Kind::CloseBrace),
            Kind::StringStart => Some(Kind::StringEnd),
            _ => None,
        }
    }

    /// Invalid text counts, so that the line after it is laid out as its author meant.
    pub fn ends_operand(self) -> bool {
        self.is_operand() || self.closes() || matches!(self, Kind::Invalid(_))
    }

    pub fn starts_statement(self) -> bool {
        self.is_operand()
            || self.opens()
            || matches!(self, Kind::Expect | Kind::Caret | Kind::OpenBinary | Kind::NamedPrimitive)
    }
}

impl Operator {
    pub fn of(text: &str) -> Operator {
        match text {
            "**" => Operator::Power,
            "*" | "%" => Operator::Multiplicative,
            "/" => Operator::Slash,
            "+" | "++" => Operator::Additive,
            "-" => Operator::Minus,
            "<" | ">" | "<=" | ">=" => Operator::Ordering,
            "==" | "/=" | "=:=" | "=/=" => Operator::Equality,
            ">>" => Operator::Chevrons,
            "->" => Operator::Arrow,
            "," => Operator::Comma,
            "=" => Operator::Equals,
            "&" => Operator::Ampersand,
            "\\" => Operator::Backslash,
            _ => Operator::Other,
        }
    }
}
