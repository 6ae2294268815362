//! Every way in which text can fail to be a program, with its wording.

use crate::ast::Span;
use crate::limits::{
    MAX_ARGUMENTS, MAX_CLASS_NAME_CHARS, MAX_DEPTH, MAX_ERRORS, MAX_NAME_CHARS, MAX_NUMBER_CHARS, MAX_SOURCE_BYTES,
};
use crate::{Category, Diagnostic};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SyntaxError {
    #[error("The source is too large: the limit is {} MiB", MAX_SOURCE_BYTES >> 20)]
    SourceTooLarge,
    #[error("The nesting is too deep: the limit is {MAX_DEPTH} levels")]
    TooDeep,
    #[error("This name is too long: the limit is {MAX_NAME_CHARS} characters")]
    NameTooLong,
    #[error("This class name is too long: the limit is {MAX_CLASS_NAME_CHARS} characters")]
    ClassNameTooLong,
    #[error("This number is too long: the limit is {MAX_NUMBER_CHARS} characters")]
    NumberTooLong,
    #[error("Too many arguments: the limit is {MAX_ARGUMENTS}")]
    TooManyArguments,
    #[error("After {MAX_ERRORS} syntax errors, the source from here on was not read")]
    TooManyErrors,

    #[error("Unexpected character: {0}")]
    Stray(String),
    #[error("Single-quoted strings are not supported: {0}")]
    SingleQuotes(String),
    #[error("Unterminated string: {0}")]
    UnclosedString(String),
    #[error("Unterminated symbol: {0}")]
    UnclosedSymbol(String),
    #[error("Unterminated comment: {0}")]
    UnclosedComment(String),
    #[error("Unknown directive {0}")]
    UnknownDirective(String),
    #[error("Invalid radix in {0}")]
    BadRadix(String),
    #[error("Invalid digits for base {radix} in {text}")]
    BadDigits { text: String, radix: u32 },
    #[error("The exponent of {0} has no digits")]
    EmptyExponent(String),
    #[error("{0} is too large for a Float")]
    FloatOverflow(String),

    #[error("expected expression, found {0}")]
    ExpectedExpression(String),
    #[error("Expected {expected}, found {found}")]
    Expected { expected: String, found: String },
    #[error("'{0}' is not an operator")]
    NotAnOperator(String),
    #[error("There is no binary literal: '<<' is only for patterns")]
    BinaryValue,
    #[error("Variables are not declared between bars")]
    Temporaries,
    #[error("An interpolation needs an expression")]
    EmptyInterpolation,
    #[error("Cannot access the field '{field}' of '{owner}': an object's fields are its own")]
    ForeignField { owner: String, field: String },
    #[error("A type annotation takes '::', not ':'")]
    SingleColon { name: String, annotation: String },
    #[error("The method '{0}' has an empty body")]
    EmptyMethod(String),
    #[error("A protocol's method cannot have a body")]
    ProtocolBody,
    #[error("'handleScope:' must come before the class's fields and methods")]
    LateHandleScope,
    #[error("This @expect has no field or method after it")]
    DanglingExpect,
    #[error("Expected exactly one method definition")]
    NotOneMethod,

    #[error("'!' must follow a message send")]
    CastWithoutSend,
    #[error("A bare word cannot be a Dictionary key: {0}")]
    BareKey(String),
    #[error("Cannot assign to the class name '{0}'")]
    AssignsClass(String),
    #[error("Cannot assign to the reserved word '{0}'")]
    AssignsReserved(String),
    #[error("Cannot assign to this expression")]
    NotAssignable,
    #[error("'...' is only allowed in a pattern")]
    RestOutsidePattern,
    #[error("'...' must come last in an Array or List pattern")]
    RestNotLast,
    #[error("A pattern holds only names, '_', literals and other patterns")]
    NotAPattern,
    #[error("A key in a pattern must be a Symbol or a String")]
    BadPatternKey,
    #[error("A bare '{0}' is not a pattern")]
    BooleanPattern(String),
    #[error("The class name '{0}' is not a pattern")]
    ClassPattern(String),
    #[error("'nil' cannot have a type in a pattern")]
    TypedNil,
    #[error("A type pattern cannot have type arguments")]
    PatternTypeArguments(String),
    #[error(r"'&' and '\' cannot be mixed in a type without parentheses")]
    MixedTypeOperators,
}

impl SyntaxError {
    pub fn at(self, span: Span) -> Located {
        let help = self.help();
        Located { error: self, span, help }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::TooDeep => "keep parts of the expression in variables, or move them to methods".into(),
            Self::TooManyArguments => "pass the values in a List or a Dictionary".into(),
            Self::SingleQuotes(text) => {
                let text = text.trim_matches('\'');
                format!("use double quotes: write \"{text}\" for a String, or #'{text}' for a Symbol")
            }
            Self::UnclosedString(_) => {
                r#"end it with '"'; inside a string, write "" for a quote and \{ for a brace"#.into()
            }
            Self::UnclosedComment(_) => "end it with */".into(),
            Self::UnknownDirective(_) => "the directives are @expect, @primitive and @intrinsic".into(),
            Self::BadRadix(_) => "a radix is from 2 to 36 and has no sign, as in 16rFF or 16rFF negated".into(),
            Self::BinaryValue => "write \"text\" for a String, or Binary fromBytes: #(1, 2)".into(),
            Self::Temporaries => "leave the declaration out: the first `name := value` makes a variable".into(),
            Self::EmptyInterpolation => r"write \{ and \} for braces in a string".into(),
            Self::ForeignField { owner, field } => format!("send a message: write `{owner} {field}`"),
            Self::SingleColon { name, annotation } => format!("write `{name} :: {annotation}`"),
            Self::EmptyMethod(_) => "a method needs a statement; write `nil` if it has nothing to do".into(),
            Self::ProtocolBody => "leave out '=>' and what follows it; the classes that conform have the bodies".into(),
            Self::LateHandleScope => "move it to the class's header, after the name".into(),
            Self::NotOneMethod => "a method is a selector, '=>' and a body, as in `double: n => n * 2`".into(),
            Self::CastWithoutSend => "a cast is one whole statement, as in `counter increment!`".into(),
            Self::BareKey(word) => format!("write #{word} for a Symbol, or ({word}) for the word's value"),
            Self::AssignsClass(name) => {
                format!("a variable starts with a small letter: write `{}{}`", name[..1].to_lowercase(), &name[1..])
            }
            Self::NotAssignable => "the left of ':=' is a variable, a field such as self.count, or a pattern".into(),
            Self::RestOutsidePattern => "write #(a | rest) to put an element in front of a List".into(),
            Self::BooleanPattern(word) => format!("write `_ :: {}{}`", word[..1].to_uppercase(), &word[1..]),
            Self::ClassPattern(name) => {
                format!("write `_ :: {name}` to test the class; a variable starts with a small letter")
            }
            Self::TypedNil => "write `nil` alone".into(),
            Self::PatternTypeArguments(class) => format!("only the class is tested: write `{class}` alone"),
            _ => return None,
        })
    }
}

/// An error with its place, and what to do about it.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    error: SyntaxError,
    span: Span,
    help: Option<String>,
}

impl Located {
    pub fn span(&self) -> Span {
        self.span
    }

    /// A hint knows the tokens around the error, so it replaces the general help of a vague error.
    pub fn with_hint(self, hint: Option<String>) -> Self {
        let is_vague = matches!(self.error, SyntaxError::UnclosedString(_) | SyntaxError::NotAssignable);
        Self { help: if is_vague { hint.or(self.help) } else { self.help.or(hint) }, ..self }
    }
}

impl From<Located> for Diagnostic {
    fn from(Located { error, span, help }: Located) -> Self {
        Diagnostic { help, ..Diagnostic::error(Category::Syntax, error, span) }
    }
}
