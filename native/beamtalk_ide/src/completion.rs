//! What may be written at a place. A name is put there, and the repaired tree tells what that name would be.

use beamtalk_syntax::ast::{Expr, ExprKind, File, Literal, Message, Method, Param, Side, Span, Statement};
use beamtalk_syntax::token::{Flaw, Kind, Operator, Token};
use beamtalk_syntax::{Lexed, lex, lex_tolerantly, parse};

/// A capitalised word is allowed as an operand, a selector and a type alike.
pub(crate) const PROBE: &str = "Cursor";
/// How many tokens of a line that makes no sense by itself are tried as the start of a statement.
const MAX_RESTARTS: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    /// What has been typed of the name. It may be empty, or have several keywords.
    pub word: Span,
    pub expected: Expected,
    /// The text with a name in place of the word, in which the receivers have their spans.
    pub probed: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expected {
    Nothing,
    Type,
    /// With the parameters and variables that the text itself has by then.
    Operand(Vec<String>),
    /// A field of this class.
    Field(String),
    /// A selector of any of the receivers, or the rest of one that starts with the keywords beside it.
    Selector(Vec<(Receiver, String)>),
}

/// A value, as what answers when these selectors are sent in turn. The caller knows what each one returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Receiver {
    pub origin: Origin,
    pub selectors: Vec<String>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    Instance(String),
    /// A class, a global or a variable.
    Name(String),
    /// Only inference can tell.
    Other,
}

/// `offset` counts bytes.
pub fn complete(source: &str, offset: usize) -> Completion {
    let (before, after) = source.split_at(source.floor_char_boundary(offset));
    let end = before.len() as u32;
    let Lexed { tokens, trivia, .. } = lex(&format!("{} ", without_open_string(source, before)));
    let (word, earlier) = typed_word(&tokens, end);
    let is_in_comment = trivia.comments.last().is_some_and(|comment| comment.span.end > end);
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let mut probed = String::new();
    let expected = match earlier.last() {
        _ if is_in_comment => Expected::Nothing,
        Some(last) if last.span.end > end || last.span.end == word.start && takes_a_name(last.kind) => {
            Expected::Nothing
        }
        Some(last) if last.kind == Kind::DoubleColon || is_return_arrow(earlier) => Expected::Type,
        _ if rest.starts_with(" subclass:") => Expected::Type,
        _ => probe(&source[..word.start as usize], rest, earlier, &mut probed),
    };
    Completion { word, expected, probed }
}

/// A String that an earlier line has left open would run on to the cursor, so digits take its place.
fn without_open_string(source: &str, before: &str) -> String {
    let mut text = before.to_owned();
    let open =
        lex_tolerantly(source).tokens.into_iter().find(|token| token.kind == Kind::Invalid(Flaw::UnclosedString));
    if let Some(Span { start, end }) = open.map(|token| token.span).filter(|span| (span.end as usize) < before.len()) {
        text.replace_range(start as usize..end as usize, &"0".repeat((end - start) as usize));
    }
    text
}

/// The word that ends at `end`, and the tokens before it.
fn typed_word(tokens: &[Token], end: u32) -> (Span, &[Token]) {
    let (mut word, mut earlier) = (Span { start: end, end }, tokens);
    while let [rest @ .., last] = earlier
        && last.span.end == word.start
    {
        match last.kind {
            Kind::Field => return (Span { start: last.span.start + "self.".len() as u32, end }, rest),
            kind if kind.is_word() || kind == Kind::Keyword => (word.start, earlier) = (last.span.start, rest),
            _ => break,
        }
    }
    (word, earlier)
}

/// Whether a name that touches this token is new, or a part of it.
fn takes_a_name(kind: Kind) -> bool {
    matches!(kind, Kind::Symbol | Kind::Colon | Kind::Invalid(Flaw::Stray | Flaw::UnknownDirective))
}

/// In a block, `->` leads to the body of an arm.
fn is_return_arrow(tokens: &[Token]) -> bool {
    let count = |kinds: &[Kind]| tokens.iter().filter(|token| kinds.contains(&token.kind)).count();
    tokens.last().is_some_and(|last| last.kind == Kind::Operator(Operator::Arrow))
        && count(&[Kind::OpenBracket, Kind::OpenArray]) <= count(&[Kind::CloseBracket])
}

/// The prompt gives one line of a longer input, which may start anywhere. So its ends are tried by themselves too.
fn probe(before: &str, after: &str, tokens: &[Token], probed: &mut String) -> Expected {
    let line = tokens.iter().rposition(|token| token.starts_line()).map_or(tokens, |first| &tokens[first..]);
    let restarts = line.iter().take(MAX_RESTARTS).map(|token| (&before[token.span.end as usize..], ""));
    let mut attempts = [(before, after)].into_iter().chain(restarts);
    let found = attempts.find_map(|(before, after)| {
        *probed = format!("{before}{PROBE} {after}");
        let file = parse(probed).0;
        Search { at: before.len() as u32, owner: None, locals: Vec::new(), parameters: Vec::new() }.file(&file)
    });
    found.unwrap_or(Expected::Nothing)
}

/// A walk down to the probe.
struct Search {
    at: u32,
    /// The class whose method holds it.
    owner: Option<(String, Side)>,
    locals: Vec<String>,
    parameters: Vec<String>,
}

impl Search {
    fn file(mut self, file: &File) -> Option<Expected> {
        let members =
            file.classes.iter().flat_map(|class| class.methods.iter().map(|method| (class.name.text.clone(), method)));
        let mut methods = members.chain(file.standalones.iter().map(|each| (each.class.written(), &each.method)));
        if let Some((class, method)) = methods.find(|(_, method)| self.is_in(method.span)) {
            return self.method(class, method);
        }
        let mut defaults =
            file.classes.iter().flat_map(|class| &class.fields).filter_map(|field| field.default.as_ref());
        defaults.find_map(|default| self.expression(default)).or_else(|| self.statements(&file.statements))
    }

    fn method(&mut self, class: String, method: &Method) -> Option<Expected> {
        self.owner = Some((class, method.side));
        self.declare(&method.signature.params);
        self.statements(&method.body)
    }

    fn declare(&mut self, parameters: &[Param]) {
        self.parameters.extend(parameters.iter().map(|parameter| parameter.name.text.clone()));
    }

    fn statements(&mut self, statements: &[Statement]) -> Option<Expected> {
        statements.iter().filter_map(Statement::as_expr).find_map(|expr| self.expression(expr))
    }

    fn expression(&mut self, expr: &Expr) -> Option<Expected> {
        if expr.span.end <= self.at {
            match &expr.kind {
                ExprKind::Assign { name, .. } => self.locals.push(name.text.clone()),
                ExprKind::Destructure { pattern, .. } => {
                    self.locals.extend(pattern.names().iter().map(|name| name.text.clone()))
                }
                _ => {}
            }
        }
        if !self.is_in(expr.span) {
            return None;
        }
        let (receiver, messages) = match &expr.kind {
            ExprKind::ClassRef(_) => return Some(Expected::Operand([&self.parameters[..], &self.locals].concat())),
            ExprKind::Field(_) => {
                return Some(self.owner.clone().map_or(Expected::Nothing, |(class, _)| Expected::Field(class)));
            }
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => {
                (receiver, std::slice::from_ref(message))
            }
            ExprKind::Cascade(receiver, messages) => (receiver, &messages[..]),
            ExprKind::Block(block) => {
                self.declare(&block.params);
                return self.statements(&block.body);
            }
            _ => {
                if let ExprKind::Match { arms, .. } = &expr.kind {
                    let around = arms.iter().find(|arm| self.is_in(arm.pattern.span.to(arm.body.span)));
                    self.parameters
                        .extend(around.iter().flat_map(|arm| arm.pattern.names()).map(|name| name.text.clone()));
                }
                let mut found = None;
                expr.for_each_child(&mut |child| found = found.take().or_else(|| self.expression(child)));
                return found;
            }
        };
        match messages.iter().find(|message| self.is_in(message.span())) {
            Some(message) => self.message(receiver, message),
            None => self.expression(receiver),
        }
    }

    fn message(&mut self, receiver: &Expr, message: &Message) -> Option<Expected> {
        let to = self.receiver(receiver);
        let Some(index) = message.arguments.iter().position(|argument| self.is_in(argument.span)) else {
            return Some(Expected::Selector(vec![(to, String::new())]));
        };
        let argument = &message.arguments[index];
        let mut expected = self.expression(argument)?;
        // A keyword after a whole argument would go on with this message, or be sent to what it answers.
        if let Expected::Selector(choices) = &mut expected
            && argument.span.end == self.at + PROBE.len() as u32
            && matches!(argument.kind, ExprKind::Send(..))
        {
            let typed: String = message.selector.text.split_inclusive(':').take(index + 1).collect();
            choices.push((to.clone().answering(&typed, receiver.span.to(argument.span)), String::new()));
            choices.extend(typed.ends_with(':').then_some((to, typed)));
        }
        Some(expected)
    }

    fn receiver(&self, expr: &Expr) -> Receiver {
        let instance = |class: &str| Origin::Instance(format!("stdlib@{class}"));
        let origin = match &expr.unparenthesised().kind {
            ExprKind::Literal(Literal::Integer(_)) => instance("Integer"),
            ExprKind::Literal(Literal::Float(_)) => instance("Float"),
            ExprKind::Literal(Literal::Character(_)) => instance("Character"),
            ExprKind::Literal(Literal::String(_)) | ExprKind::Interpolation(_) => instance("String"),
            ExprKind::Literal(Literal::Symbol(name)) => instance(match name.as_str() {
                "nil" => "UndefinedObject",
                "true" => "True",
                "false" => "False",
                _ => "Symbol",
            }),
            ExprKind::Block(_) => instance("Block"),
            ExprKind::List(..) => instance("List"),
            ExprKind::Array(_) => instance("Array"),
            ExprKind::Tuple(_) => instance("Tuple"),
            ExprKind::Dictionary(_) => instance("Dictionary"),
            ExprKind::Variable(name) if !self.parameters.contains(&name.text) => Origin::Name(name.text.clone()),
            ExprKind::ClassRef(class) => Origin::Name(class.written()),
            ExprKind::SelfRef | ExprKind::Super => match self.owner.clone() {
                Some((class, Side::Instance)) => Origin::Instance(class),
                Some((class, Side::Class)) => Origin::Name(class),
                None => Origin::Other,
            },
            ExprKind::Send(receiver, message) => {
                return self.receiver(receiver).answering(&message.selector.text, expr.span);
            }
            ExprKind::Cascade(receiver, messages) => {
                return self.receiver(receiver).answering(&messages[messages.len() - 1].selector.text, expr.span);
            }
            ExprKind::Assign { value, .. } | ExprKind::AssignField { value, .. } => return self.receiver(value),
            _ => Origin::Other,
        };
        Receiver { origin, selectors: Vec::new(), span: expr.span }
    }

    fn is_in(&self, span: Span) -> bool {
        span.start <= self.at && self.at < span.end
    }
}

impl Receiver {
    fn answering(mut self, selector: &str, span: Span) -> Self {
        self.selectors.push(selector.into());
        Self { span, ..self }
    }
}
