//! Parses each item alone, and assembles those that parse into a file or a method.

use std::collections::BTreeMap;

use crate::Diagnostic;
use crate::actions::{Builder, Built, Parsed};
use crate::ast::{Alias, Class, Doc, Expect, Field, File, Method, Protocol, Requirement, Span};
use crate::error::{Located, SyntaxError};
use crate::layout::{self, Item, Mode};
use crate::token::{ItemKind, Token};
use crate::{explain, grammar, lexer, limits, literal, recovery};

/// Parses a file or an input at the REPL. An error is reported, and what is sound around it is kept. A method
/// whose header has one is left out of the tree.
pub fn parse(source: &str) -> (File, Vec<Diagnostic>) {
    let assembly = Assembly::of(source, Mode::Outside);
    (assembly.file, assembly.errors)
}

/// Parses the text of exactly one method, with any doc comment, `@expect` and modifiers.
pub fn parse_method(source: &str) -> Result<Method, Vec<Diagnostic>> {
    let assembly = Assembly::of(source, Mode::LoneMethod);
    match assembly.lone_method {
        Some(method) if assembly.errors.is_empty() => Ok(method),
        None if assembly.errors.is_empty() => Err(vec![SyntaxError::NotOneMethod.at(Span::default()).into()]),
        _ => Err(assembly.errors),
    }
}

#[derive(Default)]
struct Assembly<'a> {
    source: &'a str,
    file: File,
    lone_method: Option<Method>,
    errors: Vec<Diagnostic>,
    /// The doc comments not yet claimed, by where the token below each one starts.
    docs: BTreeMap<u32, Span>,
    /// The `@expect` lines that wait for their member, and the doc comment above them.
    expects: Vec<Expect>,
    doc_above_expects: Option<Doc>,
    /// The members of a declaration whose header is broken are parsed for their errors alone.
    header_is_sound: bool,
}

impl<'a> Assembly<'a> {
    fn of(source: &'a str, mode: Mode) -> Self {
        let mut assembly = Assembly { source, ..Assembly::default() };
        if source.len() > limits::MAX_SOURCE_BYTES {
            assembly.report(SyntaxError::SourceTooLarge.at(Span::default()));
            return assembly;
        }
        let lexed = lexer::lex_tolerantly(source);
        assembly.file.trivia = lexed.trivia;
        for doc in lexed.docs {
            match doc.above {
                Some(token) => assembly.docs.extend([(token, doc.span)]),
                None => assembly.file.stray_docs.push(doc.span),
            }
        }
        let items = layout::lay_out(source, &lexed.tokens, mode);
        let is_extra = |(index, item): &(usize, &Item)| {
            !matches!(item.kind, ItemKind::Method | ItemKind::Expect)
                || *index > 0 && items[index - 1].kind == ItemKind::Method
        };
        match items.iter().enumerate().find(is_extra).filter(|_| mode == Mode::LoneMethod) {
            Some((_, extra)) => assembly.report(SyntaxError::NotOneMethod.at(extra.first_span())),
            None => assembly.add_all(&items, lexed.tokens.last()),
        }
        assembly.refuse_dangling_expects();
        assembly.file.stray_docs.extend(assembly.docs.values());
        assembly.file.stray_docs.sort();
        assembly
    }

    fn add_all(&mut self, items: &[Item], last_token: Option<&Token>) {
        for item in items {
            if self.errors.len() >= limits::MAX_ERRORS {
                return self.report(SyntaxError::TooManyErrors.at(item.first_span()));
            }
            self.add(item, item.tokens.last() == last_token);
        }
    }

    fn add(&mut self, item: &Item, ends_input: bool) {
        if !matches!(item.kind, ItemKind::Field | ItemKind::Method | ItemKind::Expect) {
            self.refuse_dangling_expects();
        }
        let start = item.tokens[0].span;
        let doc = if item.kind == ItemKind::Statements { None } else { self.claim_doc(start.start) };
        let parsed = parse_tokens(self.source, &item.tokens).map(Some).unwrap_or_else(|failure| {
            self.report(explain::explain(self.source, item, ends_input, failure));
            let repaired = recovery::recover(item, |tokens| parse_tokens(self.source, tokens))?;
            self.file.broken.push(start.to(item.tokens[item.tokens.len() - 1].span));
            Some(repaired)
        });
        if matches!(item.kind, ItemKind::Class | ItemKind::Protocol) {
            self.header_is_sound = parsed.is_some();
        }
        match parsed {
            Some(parsed) => self.place(parsed, doc, start),
            None => self.expects.clear(),
        }
    }

    fn place(&mut self, parsed: Parsed, doc: Option<Doc>, start: Span) {
        let file = &mut self.file;
        let class = file.classes.last_mut().filter(|_| self.header_is_sound);
        match parsed {
            Parsed::Statements(statements) => file.statements.extend(statements),
            Parsed::Class(class) => file.classes.push(Class { doc, ..class }),
            Parsed::Protocol(protocol) => {
                let header = start.to(protocol.header);
                file.protocols.push(Protocol { doc, header, span: header, ..protocol });
            }
            Parsed::Alias(alias) => file.aliases.push(Alias { doc, span: start.to(alias.span), ..alias }),
            Parsed::Standalone(mut standalone) => {
                standalone.method.doc = doc;
                file.standalones.push(standalone);
            }
            Parsed::Expect(expect) => {
                self.expects.push(expect);
                self.doc_above_expects = doc;
            }
            Parsed::Field(field) => {
                let field = Field { doc, expects: std::mem::take(&mut self.expects), ..field };
                if let Some(class) = class {
                    class.span.end = field.span.end;
                    class.fields.push(field);
                }
            }
            Parsed::Method(method) => {
                let method = Method { doc, expects: std::mem::take(&mut self.expects), ..method };
                match class {
                    Some(class) => {
                        class.span.end = method.span.end;
                        class.methods.push(method);
                    }
                    None => self.lone_method = Some(method),
                }
            }
            Parsed::Requirement(requirement) => {
                if let Some(protocol) = file.protocols.last_mut().filter(|_| self.header_is_sound) {
                    protocol.span.end = requirement.signature.span.end;
                    protocol.requirements.push(Requirement { doc, ..requirement });
                }
            }
        }
    }

    fn claim_doc(&mut self, item_start: u32) -> Option<Doc> {
        let earlier = self.doc_above_expects.take();
        let Some(span) = self.docs.remove(&item_start) else { return earlier };
        self.file.stray_docs.extend(earlier.map(|doc| doc.span));
        Some(Doc { text: literal::doc(span.text(self.source)), span })
    }

    fn refuse_dangling_expects(&mut self) {
        self.doc_above_expects = None;
        for expect in std::mem::take(&mut self.expects) {
            self.report(SyntaxError::DanglingExpect.at(expect.span));
        }
    }

    fn report(&mut self, error: Located) {
        self.errors.push(error.into());
    }
}

fn parse_tokens(source: &str, tokens: &[Token]) -> Built<Parsed> {
    limits::check(tokens)?;
    let mut builder = Builder::new(source);
    let tokens = tokens.iter().map(|token| (token.span.start, *token, token.span.end));
    let parsed = grammar::ItemParser::new().parse(&mut builder, tokens)?;
    builder.finish(parsed)
}
