//! Help at the cursor: hover, completion and the signature of the send that is being written.

use std::collections::{BTreeSet, HashSet};

use beamtalk_semantics::ErlangModule;
use beamtalk_syntax::ast::{Expr, Message, Side, Span, Statement};
use beamtalk_syntax::lex;

use super::actions::margin;
use super::definitions::{Definition, Sort, plain};
use super::lookup::{Found, GLOBALS, Lineage};
use super::mentions::{Role, Subject};
use super::workspace::{Standing, View};
use crate::completion::{Expected, Origin, PROBE, Receiver, complete};
use crate::opening::{Opening, opening};

const PSEUDO_VARIABLES: [&str; 5] = ["self", "super", "nil", "true", "false"];

pub enum Hover<'a> {
    Definitions(Vec<Found<'a>>),
    /// A variable with its type.
    Code(String),
}

pub struct Offer<'a> {
    pub label: String,
    pub kind: OfferKind<'a>,
}

pub enum OfferKind<'a> {
    Variable,
    Keyword,
    ErlangFunction,
    /// For a selector, the label leaves out so many keywords, which are written already.
    Defined(Found<'a>, usize),
}

pub struct Call<'a> {
    pub signatures: Vec<Found<'a>>,
    pub active_signature: usize,
    pub active_parameter: usize,
}

impl<'a> View<'a> {
    pub fn hover(&self, offset: u32) -> Option<(Span, Hover<'a>)> {
        let text = self.document.text();
        let Some((mention, part)) = self.mention_at(offset) else { return self.hover_on_self(offset) };
        if let Subject::Variable { .. } = mention.subject {
            let inferred = self.checker.type_at(&self.document.source, part);
            let shown = inferred.map_or("Dynamic".into(), |inferred| inferred.to_string());
            return Some((part, Hover::Code(format!("{} :: {shown}", part.text(text)))));
        }
        let found = self.definitions(mention);
        (!found.is_empty()).then_some((part, Hover::Definitions(found)))
    }

    fn hover_on_self(&self, offset: u32) -> Option<(Span, Hover<'a>)> {
        let text = self.document.text();
        let token = lex(text).tokens.into_iter().find(|token| (token.span.start..token.span.end).contains(&offset))?;
        let method = self.definition_around(offset).filter(|_| token.span.text(text) == "self")?;
        Some((token.span, Hover::Code(format!("self :: {}", method.definition.owner_text()))))
    }

    /// The span that an offer replaces, and the offers, the likeliest first.
    pub fn completions(&self, offset: u32) -> (Span, Vec<Offer<'a>>) {
        let completion = complete(self.document.text(), offset as usize);
        let word = completion.word.text(self.document.text());
        let members = self.members_to_start_at(completion.word.start);
        let mut offers = match &completion.expected {
            Expected::Nothing => members.unwrap_or_default(),
            Expected::Type => self.types(),
            Expected::Operand(locals) => {
                let variables =
                    locals.iter().rev().map(|name| Offer { label: name.clone(), kind: OfferKind::Variable });
                let words = PSEUDO_VARIABLES.map(word_offer);
                let globals = GLOBALS.map(|(name, _)| Offer { label: name.into(), kind: OfferKind::Variable });
                let keywords = members.unwrap_or_else(|| self.keywords_that_continue(completion.word));
                keywords.into_iter().chain(variables).chain(words).chain(self.types()).chain(globals).collect()
            }
            Expected::Field(_) => self.fields(completion.word.start),
            Expected::Selector(choices) => {
                let header = choices.iter().any(|(receiver, _)| self.may_be_superclass(receiver));
                let subclass = header.then(|| word_offer("subclass:"));
                subclass.into_iter().chain(self.selectors(choices, completion.probed)).collect()
            }
        };
        let mut seen = HashSet::new();
        offers.retain(|offer| may_become(word, &offer.label) && seen.insert(offer.label.clone()));
        (completion.word, offers)
    }

    fn may_be_superclass(&self, Receiver { origin, selectors, span }: &Receiver) -> bool {
        matches!(origin, Origin::Name(name) if name.starts_with(char::is_uppercase))
            && selectors.is_empty()
            && margin(self.document.text(), span.start) == Some("")
    }

    /// Below a class's header, or in line with the member above: the words of a declaration, and what to override.
    fn members_to_start_at(&self, offset: u32) -> Option<Vec<Offer<'a>>> {
        let text = self.document.text();
        let indent = margin(text, offset).filter(|indent| !indent.is_empty())?;
        let is_above = |each: &&Definition| each.sort != Sort::Generated && each.span.start < offset;
        let above = self.document.definitions.iter().rfind(is_above)?;
        let is_in_line =
            matches!(above.sort, Sort::Field | Sort::Method) && margin(text, above.span.start) == Some(indent);
        (above.sort == Sort::Class || is_in_line).then(|| {
            let [field, variable] = [Side::Instance, Side::Class].map(|side| self.field_keyword(&above.owner, side));
            let methods = self.understood(Some(vec![self.lineage(&above.owner, Side::Instance)]), |_| true);
            let is_open =
                |each: &Found| each.definition.owner != above.owner && !each.definition.header.starts_with("sealed ");
            let inherited = methods.into_iter().filter(is_open);
            let overrides =
                inherited.map(|each| Offer { label: each.definition.name.clone(), kind: OfferKind::Defined(each, 0) });
            [field, variable, "class"].map(word_offer).into_iter().chain(overrides).collect()
        })
    }

    /// A line that is indented further than the last, or lies below a keyword, may go on with that send.
    fn keywords_that_continue(&self, word: Span) -> Vec<Offer<'a>> {
        let (before, after) = self.document.text().split_at(word.start as usize);
        let Some((above, margin)) = before.rsplit_once('\n').filter(|(_, margin)| margin.trim().is_empty()) else {
            return Vec::new();
        };
        let last = above.rsplit('\n').next().unwrap_or(above);
        let is_deeper = margin.len() > last.len() - last.trim_start().len();
        if !is_deeper && opening(last) != Opening::Continuation {
            return Vec::new();
        }
        let joined = complete(&format!("{} {after}", above.trim_end()), above.trim_end().len() + 1);
        let Expected::Selector(choices) = joined.expected else { return Vec::new() };
        self.selectors(&choices, joined.probed).into_iter().filter(|offer| offer.label.ends_with(':')).collect()
    }

    fn types(&self) -> Vec<Offer<'a>> {
        let visible = self.workspace.find(|each| each.is_type()).into_iter().filter(|each| self.may_use(each));
        visible
            .map(|each| Offer { label: plain(&each.definition.name).into(), kind: OfferKind::Defined(each, 0) })
            .collect()
    }

    fn may_use(&self, found: &Found) -> bool {
        let is_internal = || found.definition.header.split(' ').take(2).any(|word| word == "internal");
        self.workspace.sees(self.document, found.document)
            && (found.document.source.options.package == self.document.source.options.package || !is_internal())
    }

    fn fields(&self, offset: u32) -> Vec<Offer<'a>> {
        // What is half typed may have been left out of its method's span.
        let above =
            self.document.definitions.iter().rfind(|each| each.sort == Sort::Method && each.span.start <= offset);
        let Some(method) = above else { return Vec::new() };
        let ancestry = self.world.ancestry(&method.owner);
        let declared = self.workspace.find(|each| {
            each.sort == Sort::Field
                && each.side == method.side
                && ancestry.iter().any(|class| class.name == each.owner)
        });
        declared
            .into_iter()
            .map(|each| Offer { label: each.definition.name.clone(), kind: OfferKind::Defined(each, 0) })
            .collect()
    }

    /// The first choice is the operand before the cursor. If that ends an argument, a keyword would not go to it.
    fn selectors(&self, choices: &[(Receiver, String)], probed: String) -> Vec<Offer<'a>> {
        let probed = self.document.with_text(probed);
        let view = self.workspace.view_of(&probed);
        let mut offers = Vec::new();
        let keywords_go_to =
            choices.iter().position(|(_, typed)| !typed.is_empty()).unwrap_or(choices.len().min(2).saturating_sub(1));
        for (place, (receiver, typed)) in choices.iter().enumerate().rev() {
            if let (Origin::Name(name), [module]) = (&receiver.origin, &receiver.selectors[..])
                && name == "Erlang"
            {
                offers.extend(self.erlang_functions(module).filter(|_| typed.is_empty()));
                continue;
            }
            let is_wanted = |selector: &str| match selector.ends_with(':') {
                true => place == keywords_go_to && selector.len() > typed.len() && selector.starts_with(typed.as_str()),
                false => place == 0,
            };
            let found = self.understood(view.receivers(receiver.span), is_wanted).into_iter();
            offers.extend(found.map(|each| Offer {
                label: each.definition.name[typed.len()..].into(),
                kind: OfferKind::Defined(each, typed.matches(':').count()),
            }));
        }
        offers
    }

    fn erlang_functions(&self, module: &str) -> impl Iterator<Item = Offer<'a>> {
        let exports = match self.document.source.options.erlang_modules.get(module) {
            Some(ErlangModule::Exports(exports)) => &exports[..],
            _ => &[],
        };
        let selectors = exports.iter().map(|(name, arity)| match arity {
            0 => name.clone(),
            _ => format!("{name}:{}", "with:".repeat(arity - 1)),
        });
        BTreeSet::from_iter(selectors).into_iter().map(|label| Offer { label, kind: OfferKind::ErlangFunction })
    }

    fn understood(&self, receivers: Option<Vec<Lineage>>, is_wanted: impl Fn(&str) -> bool) -> Vec<Found<'a>> {
        let mut found: Vec<Found> = match receivers {
            Some(lineages) => lineages.iter().flat_map(|lineage| self.methods_of(lineage, &is_wanted)).collect(),
            None => self.workspace.find(|each| each.has_selector() && is_wanted(&each.name)),
        };
        let mut seen = HashSet::new();
        found.retain(|each| self.may_use(each) && seen.insert(&each.definition.name));
        found
    }

    /// Of the innermost keyword send around the cursor.
    pub fn call_at(&self, offset: u32) -> Option<Call<'a>> {
        let text = self.document.text();
        let is_in_token = lex(text).tokens.iter().any(|token| token.span.start < offset && offset < token.span.end);
        // A name at the cursor makes the send reach that far, as an argument or as a message to the last one.
        let (before, after) = text.split_at(offset as usize);
        let probed =
            self.document.with_text(if is_in_token { text.into() } else { format!("{before} {PROBE} {after}") });
        let (view, at) = (self.workspace.view_of(&probed), offset + u32::from(!is_in_token));
        let (receiver, message) = view.keyword_send_at(at)?;
        let written = message.parts.iter().take_while(|part| part.start <= at).count();
        let typed: String = message.selector.text.split_inclusive(':').take(written).collect();
        let is_send =
            view.mention_at(message.parts[0].start).is_some_and(|(each, _)| matches!(each.role, Role::Send(_)));
        let mut signatures =
            self.understood(view.receivers(receiver), |selector| is_send && selector.starts_with(&typed));
        signatures.sort_by_key(|each| {
            (self.workspace.standing(each.document) == Standing::Library, each.definition.parameters.len())
        });
        let active_signature =
            signatures.iter().position(|each| each.definition.name == message.selector.text).unwrap_or(0);
        (!signatures.is_empty()).then_some(Call { signatures, active_signature, active_parameter: written - 1 })
    }

    fn keyword_send_at(&self, at: u32) -> Option<(Span, &'a Message)> {
        let mut innermost = None;
        for statement in self.roots().filter(|each| (each.span.start..=each.span.end).contains(&at)) {
            statement.walk(&mut |expr| {
                let Some((receiver, messages)) = expr.messages() else { return };
                let is_around = |each: &&Message| {
                    each.selector.text.ends_with(':') && (each.span().start..each.span().end).contains(&at)
                };
                innermost = messages.iter().find(is_around).map(|message| (receiver.span, message)).or(innermost);
            });
        }
        innermost
    }

    /// Every statement that is in no block, and every field's default.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        let source = &*self.document.source;
        let bodies = source.methods().flat_map(|(_, method)| &method.body).chain(&source.file.statements);
        let defaults =
            source.file.classes.iter().flat_map(|class| &class.fields).filter_map(|field| field.default.as_ref());
        bodies.filter_map(Statement::as_expr).chain(defaults)
    }
}

fn word_offer<'a>(word: &str) -> Offer<'a> {
    Offer { label: word.into(), kind: OfferKind::Keyword }
}

/// Whether the label starts as the word does, and has its other letters in their order. The editor ranks those.
fn may_become(word: &str, label: &str) -> bool {
    let mut letters = label.bytes().map(|letter| letter.to_ascii_lowercase());
    let mut wanted = word.bytes().map(|letter| letter.to_ascii_lowercase());
    wanted.next().is_none_or(|first| letters.next() == Some(first))
        && wanted.all(|next| letters.any(|letter| letter == next))
}
