//! Source text to tokens and comments. It never fails: text that is no token becomes an `Invalid` one.

use logos::Logos;

use crate::ast::{Comment, CommentKind, Span, Trivia};
use crate::token::{Flaw, Kind, Operator, Token};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub docs: Vec<DocComment>,
    pub trivia: Trivia,
}

/// Consecutive `///` lines.
pub struct DocComment {
    pub span: Span,
    /// Where the token directly below starts, if there is one.
    pub above: Option<u32>,
}

/// Makes each String one token, whatever it interpolates.
pub fn with_whole_strings(tokens: Vec<Token>) -> Vec<Token> {
    let mut whole: Vec<Token> = Vec::new();
    let mut depth = 0;
    for token in tokens {
        match whole.last_mut().filter(|_| depth > 0) {
            Some(string) => *string = Token { kind: Kind::String, span: string.span.to(token.span), ..*string },
            None => whole.push(token),
        }
        depth += i32::from(token.kind == Kind::StringStart) - i32::from(token.kind == Kind::StringEnd);
    }
    whole
}

pub fn lex(source: &str) -> Lexed {
    lex_with(source, None)
}

/// A missing quote turns all later code into strings, and the strings into code. So the string that most likely lacks
/// it ends with its line: the first that runs over what looks like a method's header, or else the one left open.
pub fn lex_tolerantly(source: &str) -> Lexed {
    let lexed = lex(source);
    let is_open = |token: &&Token| token.kind == Kind::Invalid(Flaw::UnclosedString);
    // Read as code, an apostrophe hides the quote after it, so that no string is left open.
    let hides_quote =
        |token: &&Token| token.kind == Kind::Invalid(Flaw::SingleQuotes) && token.span.text(source).contains('"');
    let Some(sign) = lexed.tokens.iter().find(|token| is_open(token) || hides_quote(token)) else { return lexed };
    let swallows_header = |token: &&Token| {
        matches!(token.kind, Kind::String | Kind::StringStart | Kind::StringMiddle | Kind::StringEnd)
            && token.span.text(source).lines().skip(1).any(|line| line.contains(" =>"))
    };
    let earlier = lexed.tokens.iter().take_while(|token| *token != sign).find(swallows_header);
    match earlier.or(lexed.tokens.last().filter(is_open)) {
        Some(string) => lex_with(source, Some(string.span.start as usize)),
        None => lexed,
    }
}

fn lex_with(source: &str, unclosed_string: Option<usize>) -> Lexed {
    let mut lexer = Lexeme::lexer_with_extras(source, Context { braces: Vec::new(), unclosed_string });
    if source.starts_with(BYTE_ORDER_MARK) {
        lexer.bump(BYTE_ORDER_MARK.len_utf8());
    }
    let mut lexed = Lexed::default();
    // `None` once the line has a token.
    let mut line_start = Some(lexer.span().end as u32);
    let mut doc_is_open = false;
    let mut line_is_blank = true;

    while let Some(lexeme) = lexer.next() {
        let span = Span { start: lexer.span().start as u32, end: lexer.span().end as u32 };
        let lexeme = lexeme.unwrap_or(Lexeme::Token(Kind::Invalid(Flaw::Stray)));
        lexed.trivia.comments.extend(comment(lexeme, span.start, lexer.slice()));
        let open_doc = lexed.docs.last_mut().filter(|_| doc_is_open);
        match lexeme {
            Lexeme::LineBreak => {
                doc_is_open &= !line_is_blank;
                lexed.trivia.blank_lines.extend(line_is_blank.then_some(span.start));
                line_start = Some(span.end);
            }
            Lexeme::LineComment if is_doc(lexer.slice()) => {
                match open_doc {
                    Some(doc) => doc.span.end = span.end,
                    None => lexed.docs.push(DocComment { span, above: None }),
                }
                doc_is_open = line_is_blank;
            }
            Lexeme::LineComment => doc_is_open = false,
            Lexeme::BlockComment(true) => {
                doc_is_open = false;
                line_start = lexer.slice().rfind('\n').map(|at| span.start + at as u32 + 1).or(line_start);
            }
            Lexeme::BlockComment(false) => {
                lexed.tokens.push(Token { kind: Kind::Invalid(Flaw::UnclosedComment), span, column: None });
            }
            Lexeme::Token(kind) => {
                if let Some(doc) = open_doc {
                    doc.above = Some(span.start);
                }
                doc_is_open = false;
                lexed.tokens.push(Token { kind, span, column: line_start.take().map(|start| span.start - start) });
            }
        }
        line_is_blank = lexeme == Lexeme::LineBreak;
    }
    lexed
}

fn comment(lexeme: Lexeme, start: u32, text: &str) -> Option<Comment> {
    let kind = match lexeme {
        Lexeme::LineComment if is_doc(text) => CommentKind::Doc,
        Lexeme::LineComment => CommentKind::Line,
        Lexeme::BlockComment(true) => CommentKind::Block,
        _ => return None,
    };
    Some(Comment { kind, span: Span { start, end: start + text.trim_end_matches('\r').len() as u32 } })
}

fn is_doc(comment: &str) -> bool {
    comment.starts_with("///") && !comment.starts_with("////")
}

/// What an open `{` belongs to, which decides what its `}` does.
#[derive(PartialEq)]
enum Brace {
    Code,
    Interpolation,
}

struct Context {
    braces: Vec<Brace>,
    /// Where the string starts that is taken to end, unclosed, with its line.
    unclosed_string: Option<usize>,
}

type Lexer<'a> = logos::Lexer<'a, Lexeme>;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(extras = Context)]
#[logos(skip r"[ \t\r]+")]
enum Lexeme {
    #[token("\n")]
    LineBreak,

    #[token("//", |lexer| { take_while(lexer, |c| c != '\n'); })]
    #[token("#!/", |lexer| { take_while(lexer, |c| c != '\n'); })]
    #[token("#! /", |lexer| { take_while(lexer, |c| c != '\n'); })]
    LineComment,

    /// Holds whether the comment is closed.
    #[token("/*", block_comment)]
    BlockComment(bool),

    #[regex("[A-Za-z_][A-Za-z0-9_]*", word)]
    #[regex("-?[0-9]+(r[0-9A-Za-z]*)?", |_| Kind::Integer)]
    #[regex(r"-?[0-9]+(\.[0-9]+|(\.[0-9]+)?[eE][+-]?[0-9]*)", |_| Kind::Float)]
    #[regex(r"\$\\?(\r\n|(?s:.))", |_| Kind::Character)]
    #[regex("#[A-Za-z_][A-Za-z0-9_]*", symbol)]
    #[regex(r"#[-+*/<>=~%&?,\\]+", |_| Kind::Symbol)]
    #[regex("#'([^']|'')*'", |_| Kind::Symbol)]
    #[token("#'", unclosed_symbol)]
    #[regex(r"'[^'\r\n]*'?", |_| Kind::Invalid(Flaw::SingleQuotes))]
    #[token("\"", |lexer| string(lexer, Kind::String, Kind::StringStart))]
    #[token("(", |_| Kind::OpenParen)]
    #[token(")", |_| Kind::CloseParen)]
    #[token("[", |_| Kind::OpenBracket)]
    #[token("]", |_| Kind::CloseBracket)]
    #[token("#(", |_| Kind::OpenList)]
    #[token("#[", |_| Kind::OpenArray)]
    #[token("{", |lexer| open_brace(lexer, Kind::OpenBrace))]
    #[token("#{", |lexer| open_brace(lexer, Kind::OpenDictionary))]
    #[token("}", close_brace)]
    #[token("<<", |_| Kind::OpenBinary)]
    #[token("^", |_| Kind::Caret)]
    #[token(";", |_| Kind::Semicolon)]
    #[token(".", |_| Kind::Dot)]
    #[token("...", |_| Kind::Ellipsis)]
    #[token("!", |_| Kind::Bang)]
    #[regex("!==?", |_| Kind::Invalid(Flaw::BangEquals))]
    #[token("|", |_| Kind::Bar)]
    #[token(":", |_| Kind::Colon)]
    #[token("::", |_| Kind::DoubleColon)]
    #[token(":=", |_| Kind::Assign)]
    #[token("=>", |_| Kind::FatArrow)]
    #[token("@", at_sign)]
    #[regex("=:=|=/=|->|>>", |lexer| Kind::Operator(Operator::of(lexer.slice())))]
    // One character only, so that comments, negative numbers and the tokens above win at the start of a run.
    #[regex(r"[-+*/<>=~%&?,\\]", operator)]
    Token(Kind),
}

fn is_name_start(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn take_while<'a>(lexer: &mut Lexer<'a>, wanted: impl Fn(char) -> bool) -> &'a str {
    let rest = lexer.remainder();
    let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
    lexer.bump(length);
    &rest[..length]
}

/// Takes `expected` if it comes next and what follows it is `allowed`.
fn take_if(lexer: &mut Lexer, expected: char, allowed: impl Fn(&str) -> bool) -> bool {
    let found = lexer.remainder().strip_prefix(expected).is_some_and(allowed);
    if found {
        lexer.bump(expected.len_utf8());
    }
    found
}

fn block_comment(lexer: &mut Lexer) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + "*/".len()));
    end.is_some()
}

fn word(lexer: &mut Lexer) -> Kind {
    if take_if(lexer, ':', |rest| !rest.starts_with(['=', ':'])) {
        return Kind::Keyword;
    }
    match lexer.slice() {
        "self" if take_if(lexer, '.', |rest| rest.starts_with(is_name_start)) => {
            take_while(lexer, is_name_part);
            Kind::Field
        }
        "self" => Kind::SelfWord,
        "super" => Kind::Super,
        "nil" => Kind::Nil,
        "true" | "false" => Kind::Boolean,
        name if name.starts_with(|c: char| c.is_ascii_uppercase()) => Kind::Upper,
        _ => Kind::Lower,
    }
}

fn symbol(lexer: &mut Lexer) -> Kind {
    while take_if(lexer, ':', |rest| !rest.starts_with('=')) && lexer.remainder().starts_with(is_name_start) {
        take_while(lexer, is_name_part);
    }
    Kind::Symbol
}

fn unclosed_symbol(lexer: &mut Lexer) -> Kind {
    take_while(lexer, |c| c != '\n');
    Kind::Invalid(Flaw::UnclosedSymbol)
}

fn operator(lexer: &mut Lexer) -> Kind {
    take_while(lexer, |c| r"-+*/<>=~%&?,\".contains(c));
    Kind::Operator(Operator::of(lexer.slice()))
}

fn open_brace(lexer: &mut Lexer, kind: Kind) -> Kind {
    lexer.extras.braces.push(Brace::Code);
    kind
}

fn close_brace(lexer: &mut Lexer) -> Kind {
    match lexer.extras.braces.pop() {
        Some(Brace::Interpolation) => string(lexer, Kind::StringEnd, Kind::StringMiddle),
        _ => Kind::CloseBrace,
    }
}

/// Takes a string's text, up to and with the `"` that closes it or the `{` that interrupts it.
fn string(lexer: &mut Lexer, closed: Kind, interrupted: Kind) -> Kind {
    if lexer.extras.unclosed_string == Some(lexer.span().start) {
        take_while(lexer, |c| !matches!(c, '\r' | '\n'));
        return Kind::Invalid(Flaw::UnclosedString);
    }
    let text = lexer.remainder().as_bytes();
    let mut at = 0;
    let kind = loop {
        match text[at..] {
            [] => break Kind::Invalid(Flaw::UnclosedString),
            [b'\\', _, ..] | [b'"', b'"', ..] => at += 2,
            [b'"', ..] => break closed,
            [b'{', ..] => break interrupted,
            _ => at += 1,
        }
    };
    lexer.bump(text.len().min(at + 1));
    if kind == interrupted {
        lexer.extras.braces.push(Brace::Interpolation);
    }
    kind
}

fn at_sign(lexer: &mut Lexer) -> Kind {
    if lexer.source()[..lexer.span().start].ends_with(is_name_part) {
        return Kind::At;
    }
    match take_while(lexer, is_name_part) {
        "expect" => Kind::Expect,
        "primitive" | "intrinsic" => Kind::Primitive,
        "" => Kind::Invalid(Flaw::Stray),
        _ => Kind::Invalid(Flaw::UnknownDirective),
    }
}
