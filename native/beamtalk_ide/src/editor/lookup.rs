//! From a name to its definitions and its uses.

use beamtalk_semantics::{Fact, Key};
use beamtalk_syntax::ast::{Side, Span};
use beamtalk_types::Shape;

use super::definitions::{Definition, Sort, plain};
use super::mentions::{Mention, Role, Subject};
use super::workspace::{Document, Standing, View, Workspace};

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub document: &'a Document,
    pub definition: &'a Definition,
}

impl PartialEq for Found<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.definition, other.definition)
    }
}

/// What every workspace binds, each with its class.
pub(crate) const GLOBALS: [(&str, &str); 3] =
    [("Transcript", "TranscriptStream"), ("Beamtalk", "BeamtalkInterface"), ("Workspace", "WorkspaceInterface")];

/// The classes and sides in which a selector is looked for, in turn.
pub(crate) type Lineage = Vec<(String, Side)>;

impl Workspace {
    /// The project's own come first.
    pub(crate) fn find(&self, is_wanted: impl Fn(&Definition) -> bool) -> Vec<Found<'_>> {
        let mut all = Vec::new();
        for document in self.documents() {
            let wanted = document.definitions.iter().filter(|definition| is_wanted(definition));
            all.extend(wanted.map(|definition| Found { document, definition }));
        }
        all.retain(|each| {
            each.definition.sort != Sort::Generated
                || !self.view_of(each.document).descends(&each.definition.owner, "Actor")
        });
        all
    }

    /// Those whose names have the letters of the query in their order, the best first.
    pub fn search(&self, query: &str) -> Vec<Found<'_>> {
        let query = query.to_lowercase();
        let has_letters = |name: &str| {
            let mut letters = name.chars().map(|letter| letter.to_ascii_lowercase());
            query.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        let mut found = self.find(|each| each.sort != Sort::Generated && has_letters(each.plain_name()));
        found.sort_by_cached_key(|each| {
            let name = each.definition.plain_name().to_lowercase();
            (name != query, !name.contains(&query), self.standing(each.document), !name.starts_with(&query), name.len())
        });
        found
    }
}

impl<'a> View<'a> {
    /// A cursor just after a name is on it too, and so is one on the `self.` or `#` before it.
    pub fn mention_at(&self, offset: u32) -> Option<(&Mention, Span)> {
        let parts = self.mentions().iter().flat_map(|mention| mention.parts.iter().map(move |part| (mention, *part)));
        let start = |Span { start, .. }: Span| {
            let before = &self.document.text()[..start as usize];
            before.strip_suffix("self.").or(before.strip_suffix('#')).unwrap_or(before).len() as u32
        };
        parts.filter(|(_, part)| (start(*part)..=part.end).contains(&offset)).max_by_key(|(_, part)| part.start)
    }

    /// The innermost that was written.
    pub fn definition_around(&self, offset: u32) -> Option<Found<'a>> {
        let is_around =
            |each: &&Definition| each.sort != Sort::Generated && (each.span.start..=each.span.end).contains(&offset);
        let definition = self.document.definitions.iter().rfind(is_around)?;
        Some(Found { document: self.document, definition })
    }

    pub(crate) fn descends(&self, class: &str, ancestor: &str) -> bool {
        self.world.ancestry(class).iter().any(|each| each.name == ancestor)
    }

    pub(crate) fn lineage(&self, name: &str, side: Side) -> Lineage {
        let classes =
            |name: &str, side| Vec::from_iter(self.world.ancestry(name).iter().map(|each| (each.name.clone(), side)));
        let mut protocols = Lineage::new();
        let mut next = Some(name);
        while let Some(Fact::Protocol(protocol)) = next.and_then(|name| self.world.get(&Key::Protocol(name.into())))
            && protocols.iter().all(|(seen, _)| *seen != protocol.name)
        {
            protocols.push((protocol.name.clone(), side));
            next = protocol.extending.as_deref();
        }
        let own = classes(if protocols.is_empty() { name } else { "Object" }, side);
        let of_class =
            if side == Side::Class && !own.is_empty() { classes("Class", Side::Instance) } else { Vec::new() };
        [protocols, own, of_class].concat()
    }

    /// One for each class that the expression may have. `None` if that is not known.
    pub(crate) fn receivers(&self, receiver: Span) -> Option<Vec<Lineage>> {
        if let word @ ("self" | "super") = receiver.text(self.document.text()) {
            let method = self.definition_around(receiver.start)?.definition;
            return Some(vec![
                self.lineage(&method.owner, method.side).into_iter().skip(usize::from(word == "super")).collect(),
            ]);
        }
        let is_meant = |name: &str| name == receiver.text(self.document.text()) && self.world.ancestry(name).is_empty();
        if let Some((_, class)) = GLOBALS.iter().find(|(name, _)| is_meant(name)) {
            return Some(vec![self.lineage(class, Side::Instance)]);
        }
        let inferred = self.checker.type_at(&self.document.source, receiver)?;
        let has_others = inferred.iter().any(|member| !member.is_nil());
        let lineages =
            inferred.iter().filter(|member| !(has_others && member.is_nil())).map(|member| match member.shape {
                Shape::Instance(name) | Shape::Protocol(name) | Shape::Variable(_, Some(name)) => {
                    self.lineage(name, Side::Instance)
                }
                Shape::Symbol(_) => self.lineage("Symbol", Side::Instance),
                Shape::Class(name) => self.lineage(name, Side::Class),
                Shape::Dynamic | Shape::Variable(..) => Lineage::new(),
            });
        Some(Vec::from_iter(lineages)).filter(|all| !all.is_empty() && all.iter().all(|each| !each.is_empty()))
    }

    /// The methods of a lineage, the nearest first. An extension comes before the method that it replaces.
    pub(crate) fn methods_of(&self, lineage: &Lineage, is_wanted: impl Fn(&str) -> bool) -> Vec<Found<'a>> {
        let rank =
            |each: &Definition| lineage.iter().position(|(class, side)| *class == each.owner && *side == each.side);
        let mut found =
            self.workspace.find(|each| each.has_selector() && is_wanted(&each.name) && rank(each).is_some());
        found.retain(|each| self.workspace.sees(self.document, each.document));
        found.sort_by_cached_key(|each| (rank(each.definition), each.definition.sort == Sort::Generated));
        found
    }

    pub(crate) fn implementors(&self, selector: &str) -> Vec<Found<'a>> {
        self.workspace.find(|each| each.has_selector() && each.name == selector)
    }

    /// What a send may reach: by lookup if the receiver's class is known, and otherwise every implementor.
    fn reached(&self, receiver: Span, selector: &str) -> Vec<Found<'a>> {
        let Some(lineages) = self.receivers(receiver) else { return self.implementors(selector) };
        let mut reached: Vec<Found> = Vec::new();
        for lineage in &lineages {
            let found = match self.methods_of(lineage, |name| name == selector).first() {
                Some(found) if found.definition.sort == Sort::Requirement => {
                    [vec![*found], self.implementors(selector)].concat()
                }
                Some(found) => vec![*found],
                None => {
                    let is_below = |each: &Found| {
                        lineage.first().is_some_and(|(class, side)| {
                            each.definition.side == *side && self.descends(&each.definition.owner, class)
                        })
                    };
                    self.implementors(selector).into_iter().filter(is_below).collect()
                }
            };
            for each in found {
                if !reached.contains(&each) {
                    reached.push(each);
                }
            }
        }
        reached
    }

    /// A variable has none: its subject has its place.
    pub fn definitions(&self, mention: &Mention) -> Vec<Found<'a>> {
        match (&mention.subject, mention.role) {
            (Subject::Variable { .. }, _) => Vec::new(),
            (_, Role::Definition) => self.definition_around(mention.parts[0].start).into_iter().collect(),
            (Subject::Selector(selector), Role::Send(receiver)) => self.reached(receiver, selector),
            (Subject::Selector(selector), _) => self.implementors(selector),
            (Subject::Type(name), _) => {
                let of_global = || self.type_named(GLOBALS.iter().find(|(global, _)| global == name)?.1);
                self.type_named(name).or_else(of_global).into_iter().collect()
            }
            (Subject::Field { class, side, name }, _) => self.workspace.find(|each| {
                each.sort == Sort::Field && each.name == *name && each.owner == *class && each.side == *side
            }),
        }
    }

    pub(crate) fn type_named(&self, name: &str) -> Option<Found<'a>> {
        let found = self.workspace.find(|each| each.is_type() && each.name == name);
        found.into_iter().min_by_key(|each| each.document.path != self.document.path)
    }

    /// Where a click on a name leads. Each keyword of a constructor leads to its own field.
    pub fn destinations(&self, offset: u32) -> Vec<(&'a Document, Span)> {
        let Some((mention, part)) = self.mention_at(offset) else { return Vec::new() };
        if let Subject::Variable { declaration, .. } = mention.subject {
            return vec![(self.document, declaration)];
        }
        let keyword = mention.parts.iter().position(|each| *each == part).unwrap_or(0);
        let place = |Found { document, definition }| {
            let own = definition.parts.get(keyword).filter(|_| definition.sort == Sort::Generated);
            (document, *own.unwrap_or(&definition.parts[0]))
        };
        self.definitions(mention).into_iter().map(place).collect()
    }

    /// The methods with a selector, or the classes below a class or protocol.
    pub fn implementations(&self, offset: u32) -> Vec<Found<'a>> {
        match self.mention_at(offset).map(|(mention, _)| &mention.subject) {
            Some(Subject::Selector(selector)) => self
                .implementors(selector)
                .into_iter()
                .filter(|each| each.definition.sort != Sort::Requirement)
                .collect(),
            Some(Subject::Type(name)) => {
                self.type_named(name).map(|found| self.workspace.descendants(found)).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The files that may name this. The library's are searched only from one of them.
    pub(crate) fn searched(&self, word: &str) -> Vec<View<'a>> {
        let is_library = |document: &Document| self.workspace.standing(document) == Standing::Library;
        let wanted = |each: &&Document| (is_library(self.document) || !is_library(each)) && each.text().contains(word);
        self.workspace.documents().into_iter().filter(wanted).map(|each| self.workspace.view_of(each)).collect()
    }

    pub(crate) fn uses(&self, subject: &Subject) -> Vec<(&'a Document, Mention)> {
        let in_view = |view: &View<'a>| {
            let own = view.mentions().iter().filter(|each| each.subject == *subject);
            Vec::from_iter(own.map(|each| (view.document, each.clone())))
        };
        let word = match subject {
            Subject::Variable { .. } => return in_view(self),
            Subject::Field { name, .. } => name,
            Subject::Type(name) => plain(name),
            Subject::Selector(selector) => first_part(selector),
        };
        self.searched(word).iter().flat_map(in_view).collect()
    }

    /// The sends that may reach a method which is generated for a field, each as the keyword that names the field.
    /// Beside it is whether the send can reach nothing else.
    pub(crate) fn generated_uses(&self, field: &Subject) -> Vec<(&'a Document, Mention, bool)> {
        let generated = self.generated_for(field);
        let mut uses = Vec::new();
        for (made, keyword) in &generated {
            let selector = Subject::Selector(made.definition.name.clone());
            for view in self.searched(first_part(&made.definition.name)) {
                for mention in
                    view.mentions().iter().filter(|each| each.subject == selector && each.role != Role::Definition)
                {
                    let reached = view.definitions(mention);
                    if reached.contains(made) {
                        let is_certain = reached.iter().all(|each| generated.iter().any(|(own, _)| own == each));
                        uses.push((
                            view.document,
                            Mention { parts: vec![mention.parts[*keyword]], ..mention.clone() },
                            is_certain,
                        ));
                    }
                }
            }
        }
        uses
    }

    /// Each with the place of the field among its keywords.
    pub(crate) fn generated_for(&self, field: &Subject) -> Vec<(Found<'a>, usize)> {
        let Subject::Field { class, side: Side::Instance, name } = field else { return Vec::new() };
        let keyword = |made: Found<'a>| {
            let place = made.definition.parts.iter().position(|part| part.text(made.document.text()) == name)?;
            self.workspace.view_of(made.document).descends(&made.definition.owner, class).then_some((made, place))
        };
        self.workspace.find(|each| each.sort == Sort::Generated).into_iter().filter_map(keyword).collect()
    }

    pub fn references(&self, offset: u32) -> Vec<(&'a Document, Mention)> {
        let Some((mention, _)) = self.mention_at(offset) else { return Vec::new() };
        let generated = self.generated_uses(&mention.subject).into_iter().map(|(document, each, _)| (document, each));
        self.uses(&mention.subject).into_iter().chain(generated).collect()
    }

    /// The keywords of one send light up together, and any other name wherever the file has it.
    pub fn highlights(&self, offset: u32) -> Vec<&Mention> {
        match self.mention_at(offset) {
            Some((send, _)) if send.parts.len() > 1 && send.role != Role::Definition => vec![send],
            Some((mention, _)) => self.mentions().iter().filter(|each| each.subject == mention.subject).collect(),
            None => Vec::new(),
        }
    }
}

pub(crate) fn first_part(selector: &str) -> &str {
    selector.split_inclusive(':').next().unwrap_or(selector)
}
