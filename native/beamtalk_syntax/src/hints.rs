//! Guesses what the author of a syntax error meant, most often by a habit from Smalltalk, Erlang or C.

use crate::site::Site;
use crate::token::{Flaw, ItemKind, Kind, Operator, Token};

const COMMENT: &str = "a comment starts with '//'";
const METHOD_FORM: &str = "a method is a selector, '=>' and a body, as in `double: n => n * 2`";
const SEMICOLON: &str = "';' sends another message to the same receiver; a new line or '.' ends a statement";

impl Site<'_> {
    pub fn hint(&self) -> Option<String> {
        (self.runaway_string())
            .or_else(|| self.commented_closer())
            .or_else(|| self.foreign_space())
            .or_else(|| self.in_declaration().map(str::to_owned))
            .or_else(|| self.foreign_operator())
            .or_else(|| self.after_operand())
            .or_else(|| self.before_operand())
            .or_else(|| self.in_brackets().map(str::to_owned))
    }

    /// A string that lacks its closing quote ends at the next opening one, so the error shows far from its cause.
    fn runaway_string(&self) -> Option<String> {
        let is_suspect = |pair: &&[Token]| {
            pair[0].kind == Kind::String
                && self.text(pair[0]).contains('\n')
                && pair[0].touches(pair[1])
                && !pair[1].kind.closes()
        };
        let so_far: Vec<Token> = self.before.iter().chain(self.ahead.first()).copied().collect();
        let start = self.excerpt(so_far.windows(2).find(is_suspect)?[0]);
        Some(format!("the string that starts `{start}` runs over several lines; its closing quote may be missing"))
    }

    /// `(7 // 2)`.
    fn commented_closer(&self) -> Option<String> {
        let inside = &self.before[self.open?..];
        let unbalanced = |comment: &str| comment.matches([')', ']']).count() > comment.matches(['(', '[']).count();
        let hides_closer = |token: &Token| {
            let comment = self.source[token.span.end as usize..].trim_start_matches(' ').strip_prefix("//");
            token.kind.ends_operand() && comment.and_then(|rest| rest.lines().next()).is_some_and(unbalanced)
        };
        let help = "'//' starts a comment, which hides the closing bracket; to divide, write `a div: b` or `a / b`";
        (self.wants_closer() && inside.iter().any(hides_closer)).then(|| help.to_owned())
    }

    /// Text that is pasted from a page often has no-break spaces.
    fn foreign_space(&self) -> Option<String> {
        let token = self.ahead.first().filter(|token| token.kind == Kind::Invalid(Flaw::Stray))?;
        self.text(*token).starts_with(char::is_whitespace).then(|| "write an ordinary space".to_owned())
    }

    fn in_declaration(&self) -> Option<&'static str> {
        let found = *self.ahead.iter().find(|token| token.kind != Kind::Separator)?;
        let at_depth_zero = self.open.is_none();
        Some(match (self.item, found.kind) {
            (ItemKind::Class, Kind::Keyword) if self.text(found).ends_with("VariableNames:") => {
                "declare each field on a line of its own, as `state: count = 0` or `field: x = 0`"
            }
            (ItemKind::Class, Kind::OpenBracket | Kind::OpenBrace) => {
                "a class has no brackets: its fields and methods follow on indented lines"
            }
            (ItemKind::Class, _) if self.wants(".") => METHOD_FORM,
            (ItemKind::Field, Kind::Assign) if self.wants("=") => "a field's default follows '=', not ':='",
            (ItemKind::Field, _) if self.wants("=") && self.found() != Some(Kind::Separator) => {
                "a field is written `name`, `name = default` or `name :: Type = default`, one to a line"
            }
            (ItemKind::Statements, Kind::FatArrow) if at_depth_zero => {
                "a method belongs to a class: put it under `Object subclass: Name`, or write `Name >> selector => ...`"
            }
            (ItemKind::Method, Kind::FatArrow) if at_depth_zero && self.has_header() => {
                "a method's header must start its line, and be indented no further than the header before it \
                 (a tab counts as one space)"
            }
            (ItemKind::Method, _) if !self.has_header() => METHOD_FORM,
            (ItemKind::Field, Kind::Lower | Kind::Keyword) if found.starts_line() && at_depth_zero => METHOD_FORM,
            _ => return None,
        })
    }

    fn has_header(&self) -> bool {
        self.before.iter().any(|token| token.kind == Kind::FatArrow)
    }

    fn foreign_operator(&self) -> Option<String> {
        let token = *self.ahead.first()?;
        let text = self.text(token);
        let advice = match text {
            "." if self.open_bracket() == Some(Kind::OpenBrace) => "write #[a, b] for an Array, or {a, b} for a Tuple",
            "#" if !token.starts_line() => "a Symbol has no space after its '#', and a comment starts with '//'",
            "%" | "%%" | "%%%" | "#" | "--" if token.starts_line() || !self.wants_operator() => COMMENT,
            "\u{201c}" | "\u{201d}" | "\u{2018}" | "\u{2019}" | "`" => {
                "a string is written between plain quotes: \"text\""
            }
            "@" => "there are no Points; '@' only joins a package to a class, as in json@Parser",
            _ if token.kind == Kind::Invalid(Flaw::Stray) && !text.is_ascii() => {
                "outside strings, characters, quoted symbols and comments, source is ASCII"
            }
            _ if !self.wants_operator() => return None,
            "=" => "write `=:=` or `==` to compare, or `:=` to assign",
            "===" => "write `=:=`",
            "~=" | "~~" | "<>" | "!=" | "!==" => "write `/=`, or `=/=` to tell 1 from 1.0",
            "=<" => "write `<=`",
            "&" | "&&" => "write `a and: [b]`",
            "|" if self.open_bracket() == Some(Kind::OpenBracket) && self.only_names_in_bracket() => {
                "a block's parameters start with ':', as in [:each | ...]"
            }
            "|" => "write `a or: [b]`",
            "\\\\" => "write `a % b` for the remainder",
            "^" => "write `**` for a power; '^' returns, and starts a statement",
            "<-" => "write `:=` to assign",
            "<<" => "write `bitShift:` to shift bits",
            "?" => "write `condition ifTrue: [a] ifFalse: [b]`",
            "," if self.open_bracket() == Some(Kind::OpenBracket) => {
                "write #(a, b) for a List, `a ++ b` to join Strings or Lists, or '.' between statements"
            }
            "," => "write `a ++ b` to join Strings or Lists, or interpolate: \"{a}{b}\"",
            "+=" | "-=" | "*=" => return Some(format!("write `x := x {} value`", &text[..1])),
            _ => return self.glued_minus(token),
        };
        Some(advice.to_owned())
    }

    /// `3*-1` and `#(1,-2)`.
    fn glued_minus(&self, operator: Token) -> Option<String> {
        let first = self.text(operator).strip_suffix('-').filter(|first| !first.is_empty())?;
        let number = self.ahead.get(1).filter(|next| matches!(next.kind, Kind::Integer | Kind::Float))?;
        Some(format!("put a space before the sign: write `{first} -{}`", self.excerpt(*number)))
    }

    fn only_names_in_bracket(&self) -> bool {
        self.open.is_some_and(|at| self.before[at + 1..].iter().all(|token| token.kind == Kind::Lower))
    }

    fn after_operand(&self) -> Option<String> {
        let (previous, found) = (self.previous(), *self.ahead.first().filter(|_| self.wants_operator())?);
        match found.kind {
            Kind::Integer | Kind::Float if self.text(found).starts_with('-') && !self.in_collection() => {
                let (left, number) = (self.excerpt(previous), self.excerpt(found));
                Some(format!("{number} is a negative number; to subtract, write `{left} - {}`", &number[1..]))
            }
            Kind::OpenParen if previous.kind.is_name() && previous.touches(found) => {
                let name = self.excerpt(previous);
                Some(match self.before {
                    [.., module, _] if module.kind == Kind::Keyword && module.touches(previous) => {
                        self.erlang_call(*module, previous)
                    }
                    _ => format!("arguments follow a keyword: write `receiver {name}: argument`"),
                })
            }
            Kind::OpenBracket if previous.touches(found) => Some("write `collection at: index`".to_owned()),
            _ if self.in_collection() || !found.kind.starts_statement() => None,
            kind if kind == Kind::String && previous.kind != Kind::Lower || previous.kind == Kind::String => {
                Some(format!("double quotes make a String; {COMMENT}"))
            }
            _ if previous.kind == Kind::Lower && self.before[self.before.len() - 2].kind.ends_operand() => {
                let name = self.excerpt(previous);
                Some(match name.as_str() {
                    "rem" | "mod" => "write `a % b` for the remainder".to_owned(),
                    _ => format!("a message with an argument ends in a colon: write `{name}: argument`"),
                })
            }
            _ => None,
        }
    }

    fn erlang_call(&self, module: Token, function: Token) -> String {
        let module = self.text(module).trim_end_matches(':');
        format!("to call Erlang, write `Erlang {module} {}: argument`", self.text(function))
    }

    fn before_operand(&self) -> Option<String> {
        let previous = self.previous().kind;
        let assigns_selector = self.found() == Some(Kind::Assign)
            && matches!(self.before, [.., before, _] if before.kind == Kind::Semicolon);
        if (previous == Kind::Semicolon || assigns_selector) && !self.in_arms() {
            return Some(SEMICOLON.to_owned());
        }
        let (found, rest) = self.ahead.split_first().filter(|_| self.wants_expression())?;
        let touching = rest.first().copied().filter(|next| found.touches(*next));
        Some(match (found.kind, touching) {
            (Kind::Operator(Operator::Minus), _) => "there is no prefix minus: write `x negated`".to_owned(),
            (Kind::Bang, Some(_)) => "write `condition not`".to_owned(),
            (Kind::Dot, Some(digits)) if digits.kind == Kind::Integer => format!("write 0.{}", self.excerpt(digits)),
            (Kind::Caret, _) => "'^' starts a statement; put it in a block, as in `done ifTrue: [^x]`".to_owned(),
            (Kind::Keyword, Some(function)) if function.kind == Kind::Lower => self.erlang_call(*found, function),
            (Kind::Keyword, _) if self.open_bracket() == Some(Kind::OpenDictionary) => {
                format!("write `#{} => value`", self.text(*found).trim_end_matches(':'))
            }
            (Kind::Keyword, _) if matches!(previous, Kind::FatArrow | Kind::Dot | Kind::OpenBracket | Kind::Assign) => {
                format!("a message needs a receiver, as in `self {} ...`", self.excerpt(*found))
            }
            _ => return None,
        })
    }

    fn in_collection(&self) -> bool {
        matches!(self.open_bracket(), Some(Kind::OpenList | Kind::OpenArray | Kind::OpenBrace | Kind::OpenDictionary))
    }

    fn in_brackets(&self) -> Option<&'static str> {
        let found = self.found()?;
        let follows_match = self.previous().kind == Kind::CloseBracket && self.wants(";") && !self.wants_operator();
        Some(match (self.open_bracket(), found) {
            _ if follows_match && !found.closes() && !self.in_arms() => {
                "put the `match:` in parentheses to send a message to its value"
            }
            (Some(Kind::OpenDictionary), _) if self.wants("=>") => {
                "write `key => value`; a key with an operator or a keyword needs parentheses"
            }
            (_, Kind::Separator) if self.in_collection() => "elements are separated by commas",
            _ if self.in_collection() && found.starts_statement() => "elements are separated by commas",
            (Some(Kind::OpenBracket), Kind::Keyword) if self.previous().kind == Kind::Colon => {
                "put a space between parameters, as in [:a :b | ...]"
            }
            (_, Kind::Dot) if self.in_arms() => "an arm's body is one expression; for several, write `[...] value`",
            _ => return None,
        })
    }
}
