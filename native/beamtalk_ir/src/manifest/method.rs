//! Describes a method: its declaration, its text and what it mentions.

use beamtalk_syntax::ast::{Method, Name, Side, Span, Statement};

use super::text::{Excerpt, literal_spans};
use super::{bytes, doc, modifiers, side_name};
use crate::builder::BuiltMethod;
use crate::constant::Constant;
use crate::scopes::StateEffects;
use crate::selectors;
use crate::summary::Summary;
use crate::unit::{Owner, Unit};

/// A method, as a member of its class or after `Name >>`.
#[derive(Debug, Clone, Copy)]
pub struct Definition<'a> {
    pub method: &'a Method,
    /// Where `Name >>`, or else the method itself, starts.
    pub header: u32,
}

impl Definition<'_> {
    fn span(self) -> Span {
        let above = self.method.doc.iter().map(|doc| doc.span).chain(self.method.expects.iter().map(|each| each.span));
        Span { start: above.fold(self.header, |first, span| first.min(span.start)), end: self.method.span.end }
    }
}

impl Unit<'_> {
    /// `implementation` is the manifest's `impl`, which an outline does not have.
    pub fn describe_method(&self, owner: &Owner, definition: Definition, implementation: Option<Constant>) -> Constant {
        let (method, span) = (definition.method, definition.span());
        let selector = &method.signature.selector.text;
        let inlined = method.side == Side::Instance
            && self.is_library()
            && selectors::lookup(selector).is_some_and(|row| row.bypasses(&owner.name));
        let mut facts = vec![
            ("class", Constant::atom(&owner.name)),
            ("side", Constant::atom(side_name(method.side))),
            ("selector", Constant::atom(selector)),
            ("modifiers", modifiers(method.modifiers)),
            ("doc", doc(&method.doc)),
            ("signature", self.on_one_line(method.signature.span)),
            ("return_type", self.type_text(&method.signature.returns)),
            ("line", Constant::integer(self.lines.line(method.span.start))),
            ("span", bytes(span)),
            ("inlined", Constant::boolean(inlined)),
        ];
        let mut excerpt = Excerpt::new(self.source, definition.header, literal_spans(&method.body));
        excerpt.copy(Span { start: span.start, end: definition.header });
        let written = Span { start: method.span.start, end: method.signature.span.start }.text(self.source);
        if method.side == Side::Class && !written.split_whitespace().any(|modifier| modifier == "class") {
            excerpt.insert("class ");
        }
        excerpt.copy(method.span);
        facts.extend(self.contents(excerpt, span, &method.body));
        facts.extend(implementation.map(|implementation| ("impl", implementation)));
        Constant::record(facts)
    }

    /// Its source is the block as a method would be written.
    pub(crate) fn describe_built_method(&self, built: BuiltMethod, effects: &StateEffects) -> Constant {
        let BuiltMethod { side, selector, block } = built;
        let params = block.params.iter().skip(1).map(|param| &param.name.text);
        let parts: Vec<String> =
            selector.split_inclusive(':').zip(params).map(|(part, name)| format!("{part} {name}")).collect();
        let signature = if parts.is_empty() { selector.to_owned() } else { parts.join(" ") };
        let span = block
            .body
            .iter()
            .map(Statement::span)
            .reduce(Span::to)
            .unwrap_or(Span { end: block.span.start, ..block.span });

        let mut excerpt = Excerpt::new(self.source, block.span.start, literal_spans(&block.body));
        excerpt.insert(&format!("{}{signature} => ", if side == Side::Class { "class " } else { "" }));
        excerpt.copy(span);
        let convention = if side == Side::Class && effects.touches_fields() { "stateful" } else { "plain" };
        let mut facts = vec![
            ("selector", Constant::atom(selector)),
            ("signature", Constant::Binary(signature)),
            ("line", Constant::integer(self.lines.line(block.span.start))),
            ("impl", Constant::tagged(convention, Constant::nil())),
        ];
        facts.extend(self.contents(excerpt, span, &block.body));
        Constant::record(facts)
    }

    fn contents(&self, excerpt: Excerpt, span: Span, body: &[Statement]) -> [(&'static str, Constant); 7] {
        let summary = Summary::of(body);
        let site = |name: Constant, at: Span| {
            Constant::Tuple(vec![name, Constant::integer(self.lines.line(at.start) + 1 - self.lines.line(span.start))])
        };
        let sites =
            |names: &[&Name]| Constant::list(names.iter().map(|name| site(Constant::atom(&name.text), name.span)));
        let references =
            summary.references.iter().map(|class| site(Constant::Atom(self.class_name(class)), class.span()));
        [
            ("source", Constant::Binary(excerpt.text)),
            ("literal_lines", Constant::list(excerpt.literal_lines.into_iter().map(Constant::integer))),
            ("sends", sites(&summary.sends)),
            ("references", Constant::list(references)),
            ("reads", sites(&summary.reads)),
            ("writes", sites(&summary.writes)),
            ("self_sends", Constant::list(summary.self_sends.iter().map(|selector| Constant::atom(selector)))),
        ]
    }
}
