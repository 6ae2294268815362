//! Renaming. It is refused, with the reason, wherever the program might mean something else afterwards.

use std::collections::BTreeMap;

use beamtalk_check::updater;
use beamtalk_semantics::selectors;
use beamtalk_syntax::ast::{ExprKind, Span};
use beamtalk_syntax::token::Kind;
use beamtalk_syntax::{Category, LineIndex, edited, lex};

use super::definitions::{Sort, plain};
use super::lookup::{Found, first_part};
use super::mentions::{Mention, Role, Subject, field_subject};
use super::workspace::{Document, Standing, View};

pub type Edits<'a> = Vec<(&'a Document, Vec<(Span, String)>)>;

impl<'a> View<'a> {
    /// The name under the cursor, and the whole of what would be renamed.
    pub fn renamable(&self, offset: u32) -> Result<(Span, String), String> {
        let (subject, part) = self.subject_to_rename(offset)?;
        Ok((part, self.spelling(&subject)))
    }

    pub fn rename(&self, offset: u32, name: &str) -> Result<Edits<'a>, String> {
        let (subject, _) = self.subject_to_rename(offset)?;
        let (old, new) = (self.spelling(&subject), name.trim().trim_start_matches('#'));
        if new == old {
            return Ok(Vec::new());
        }
        check_form(&subject, &old, new)?;
        self.check_clash(&subject, new)?;
        let mut uses = self.own_uses(&subject)?;
        for (document, send, is_certain) in self.generated_uses(&subject) {
            if !is_certain {
                let place = place(document, send.parts[0]);
                return Err(format!(
                    "The send at {place} may be for this field or for another class: annotate its receiver"
                ));
            }
            uses.push((document, send));
        }
        let mut by_path: BTreeMap<&str, (&Document, Vec<_>)> = BTreeMap::new();
        for (document, mention) in
            uses.iter().filter(|(document, _)| self.workspace.standing(document) == Standing::Own)
        {
            let edits = &mut by_path.entry(&document.path).or_insert((document, Vec::new())).1;
            edits.extend(replacements(&subject, mention, document.text(), new));
            edits.sort();
            edits.dedup();
        }
        let edits: Edits = by_path.into_values().collect();
        self.check_unparsed(&subject, &old)?;
        self.check_meaning(&edits, new)?;
        Ok(edits)
    }

    /// Where the library or a dependency has a method of the same name, the sends to that one stay as they are.
    fn own_uses(&self, subject: &Subject) -> Result<Vec<(&'a Document, Mention)>, String> {
        let selector = match subject {
            Subject::Selector(selector) if !self.implementors(selector).iter().all(|each| self.is_own(each)) => {
                selector
            }
            _ => return Ok(self.uses(subject)),
        };
        let mut uses = Vec::new();
        for view in self.searched(first_part(selector)) {
            for mention in view.mentions().iter().filter(|each| each.subject == *subject) {
                let (own, other): (Vec<_>, Vec<_>) =
                    view.definitions(mention).into_iter().partition(|each| self.is_own(each));
                match (own.first(), other.first()) {
                    (Some(_), Some(other)) => {
                        return Err(format!(
                            "`{selector}` at {} may be this method, or {}'s from {}: annotate its receiver",
                            place(view.document, mention.parts[0]),
                            other.definition.owner_text(),
                            self.maker(other.document),
                        ));
                    }
                    (Some(_), None) => uses.push((view.document, mention.clone())),
                    (None, _) => {}
                }
            }
        }
        Ok(uses)
    }

    fn is_own(&self, found: &Found) -> bool {
        self.workspace.standing(found.document) == Standing::Own
    }

    fn maker(&self, document: &Document) -> String {
        match (self.workspace.standing(document), &document.source.options.package) {
            (Standing::Dependency, Some(package)) => format!("the dependency {package}"),
            _ => "the library".into(),
        }
    }

    /// Whether the project's methods have only their name in common with the others: they override none, and no
    /// code outside the project could be sending it to them.
    fn is_namesake(&self, selector: &str, implementors: &[Found<'a>]) -> bool {
        let (own, others): (Vec<Found>, Vec<Found>) = implementors.iter().partition(|each| self.is_own(each));
        let is_bound = |other: &Found| {
            let overrides = |each: &Found| {
                let lineage =
                    self.workspace.view_of(each.document).lineage(&each.definition.owner, each.definition.side);
                lineage.contains(&(other.definition.owner.clone(), other.definition.side))
                    || self.descends(&other.definition.owner, &each.definition.owner)
            };
            other.definition.sort == Sort::Requirement || own.iter().any(overrides)
        };
        let sends_it = |each: &'a Document| {
            self.workspace.standing(each) != Standing::Own
                && each.text().contains(first_part(selector))
                && self.sends_in(each).contains_key(selector)
        };
        selector.starts_with(char::is_alphabetic)
            && selectors::lookup(selector).is_none()
            && !others.iter().any(is_bound)
            && !self.workspace.documents().into_iter().any(sends_it)
    }

    fn spelling(&self, subject: &Subject) -> String {
        match subject {
            Subject::Variable { declaration, .. } => declaration.text(self.document.text()).into(),
            Subject::Type(name) => plain(name).into(),
            Subject::Field { name, .. } | Subject::Selector(name) => name.clone(),
        }
    }

    /// A generated reader stands for its field.
    fn subject_to_rename(&self, offset: u32) -> Result<(Subject, Span), String> {
        let (mention, part) = self.mention_at(offset).ok_or("There is no variable, field, class or selector here")?;
        let reached = self.definitions(mention);
        let subject = match (&mention.subject, &reached[..]) {
            (Subject::Selector(name), [Found { definition, .. }])
                if definition.sort == Sort::Generated && !name.ends_with(':') =>
            {
                field_subject(self.world, &definition.owner, definition.side, name)
            }
            (subject, _) => subject.clone(),
        };
        let name = self.spelling(&subject);
        let mut definitions = match &subject {
            Subject::Selector(selector) => self.implementors(selector),
            _ => self.definitions(&Mention { subject: subject.clone(), role: Role::Read, parts: Vec::new() }),
        };
        if matches!(subject, Subject::Selector(_))
            && reached.iter().any(|each| self.is_own(each))
            && !definitions.iter().all(|each| self.is_own(each))
            && self.is_namesake(&name, &definitions)
        {
            definitions.retain(|each| self.is_own(each));
        }
        let mut homes = definitions.iter().map(|each| each.document).chain([self.document]);
        if let Some(home) = homes.rfind(|home| self.workspace.standing(home) != Standing::Own) {
            return Err(format!("`{name}` is defined by {}", self.maker(home)));
        } else if definitions.is_empty() && !matches!(subject, Subject::Variable { .. }) {
            return Err(format!("`{name}` is not defined in this package"));
        }
        match definitions.iter().find(|each| each.definition.sort == Sort::Generated) {
            Some(made) => {
                Err(format!("`{name}` is generated for a field of {}: rename the field", plain(&made.definition.owner)))
            }
            None if definitions.iter().any(is_native) => {
                Err(format!("`{name}` is implemented in Erlang, under that name"))
            }
            None => Ok((subject, part)),
        }
    }

    fn check_clash(&self, subject: &Subject, new: &str) -> Result<(), String> {
        let near = |each: &Found, class: &str| {
            let (view, owner) = (self.workspace.view_of(each.document), &each.definition.owner);
            owner == class || view.descends(owner, class) || self.descends(class, owner)
        };
        let rival = |methods: &[Found], selector: &str| {
            let is_rival = |each: &Found| {
                methods
                    .iter()
                    .any(|own| own.definition.side == each.definition.side && near(each, &own.definition.owner))
            };
            self.implementors(selector).into_iter().find(|each| is_rival(each) && !methods.contains(each))
        };
        let found = match subject {
            Subject::Variable { .. } => None,
            Subject::Type(_) => self.workspace.find(|each| each.is_type() && plain(&each.name) == new).pop(),
            Subject::Selector(_) if selectors::lookup(new).is_some() => {
                return Err(format!("`{new}` is part of the language"));
            }
            Subject::Selector(old) => {
                rival(&Vec::from_iter(self.implementors(old).into_iter().filter(|each| self.is_own(each))), new)
            }
            Subject::Field { class, side, name } => {
                let fields =
                    self.workspace.find(|each| each.sort == Sort::Field && each.name == new && each.side == *side);
                let generated: Vec<Found> = self.generated_for(subject).into_iter().map(|(made, _)| made).collect();
                let selectors = [new.into(), updater(new), name.clone(), updater(name)];
                fields
                    .into_iter()
                    .find(|each| near(each, class))
                    .or_else(|| selectors.iter().find_map(|each| rival(&generated, each)))
            }
        };
        found.map_or(Ok(()), |Found { document, definition }| {
            Err(format!(
                "It would clash with `{}`, which is already defined at {}",
                definition.plain_name(),
                place(document, definition.parts[0])
            ))
        })
    }

    /// A use in a statement that does not parse would be left behind.
    fn check_unparsed(&self, subject: &Subject, old: &str) -> Result<(), String> {
        let method = match subject {
            Subject::Variable { declaration, .. } => {
                self.definition_around(declaration.start).map(|each| each.definition.span)
            }
            _ => None,
        };
        for view in self.searched(first_part(old)).iter().filter(|each| !each.document.syntax_errors.is_empty()) {
            let (document, mut unparsed) = (view.document, Vec::new());
            view.roots().for_each(|root| {
                root.walk(&mut |expr| unparsed.extend((expr.kind == ExprKind::Error).then_some(expr.span)))
            });
            unparsed.retain(|span| {
                method.is_none_or(|method| document.path == self.document.path && method.contains(*span))
            });
            let has_name = |span: &Span| {
                let text = span.text(document.text());
                lex(text)
                    .tokens
                    .iter()
                    .any(|token| token.span.text(text).trim_start_matches("self.") == first_part(old))
            };
            if let Some(span) = unparsed.into_iter().find(has_name) {
                return Err(format!("`{old}` is used at {}, in code that does not parse", place(document, span)));
            }
        }
        Ok(())
    }

    /// Tries it: each variable must keep its uses, and no file may get a new error or a hidden variable.
    fn check_meaning(&self, edits: &Edits, new: &str) -> Result<(), String> {
        let mut after = self.workspace.clone();
        let change = |(document, edits): &(&Document, Vec<_>)| {
            (document.path.clone(), Some(document.with_text(edited(document.text(), edits))))
        };
        after.update(edits.iter().map(change).collect());
        for (document, _) in edits {
            let (before, after) =
                (self.workspace.view_of(document), after.view(&document.path).expect("it was just added"));
            if after.document.syntax_errors.len() > document.syntax_errors.len() {
                return Err(format!("With `{new}`, {} would not parse", document.source.options.file));
            } else if before.variables() != after.variables() || after.shadowed() > before.shadowed() {
                return Err(format!("It would clash with another `{new}` that is already in scope"));
            }
        }
        Ok(())
    }

    /// For each name of a variable, which name declares it.
    fn variables(&self) -> Vec<usize> {
        let declared = self.mentions().iter().filter_map(|each| match each.subject {
            Subject::Variable { declaration, .. } => Some(declaration.start),
            _ => None,
        });
        declared.map(|start| self.mentions().partition_point(|each| each.parts[0].start < start)).collect()
    }

    fn shadowed(&self) -> usize {
        let beamtalk_check::Findings { fatal, excusable } = beamtalk_check::check(&self.unit());
        let of_names = |category| matches!(category, Category::ShadowedVariable | Category::Name);
        fatal.len() + excusable.iter().filter(|each| of_names(each.category)).count()
    }
}

fn is_native(Found { document, definition }: &Found) -> bool {
    definition.sort == Sort::Method && definition.span.text(document.text()).ends_with("self delegate")
}

fn place(document: &Document, span: Span) -> String {
    format!("{}:{}", document.source.options.file, LineIndex::new(document.text()).line(span.start))
}

fn check_form(subject: &Subject, old: &str, new: &str) -> Result<(), String> {
    let kinds = |name: &str| {
        let spaced = name.replace(':', ": ");
        let tokens = lex(&spaced).tokens;
        let is_whole = tokens.iter().map(|token| token.span.text(&spaced)).collect::<String>() == name;
        Some(Vec::from_iter(tokens.iter().map(|token| token.kind))).filter(|_| is_whole)
    };
    let arguments = |name: &str| match kinds(name).as_deref() {
        Some([Kind::Operator(_)]) => 1,
        _ => name.matches(':').count(),
    };
    match subject {
        _ if kinds(new).is_some() && kinds(new) == kinds(old) => Ok(()),
        Subject::Selector(_) if arguments(old) != arguments(new) => {
            Err(format!("`{new}` takes another number of arguments than `{old}`, which takes {}", arguments(old)))
        }
        Subject::Selector(_) => Err(format!("`{new}` is not a selector of the same kind as `{old}`")),
        Subject::Type(_) => Err(format!("`{new}` is not a class name, which is one word that starts with a capital")),
        _ => Err(format!("`{new}` is not a name for a variable, which is one word that starts with a small letter")),
    }
}

fn replacements(subject: &Subject, mention: &Mention, text: &str, new: &str) -> Vec<(Span, String)> {
    let part = mention.parts[0];
    match subject {
        Subject::Selector(_) => mention.parts.iter().copied().zip(new.split_inclusive(':').map(String::from)).collect(),
        Subject::Field { name, .. } if part.text(text) == updater(name) => vec![(part, updater(new))],
        _ if part.text(text).ends_with(':') => vec![(part, format!("{new}:"))],
        _ => vec![(part, new.into())],
    }
}
