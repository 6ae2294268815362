//! The repairs that an editor offers at a place.

use beamtalk_semantics::summary;
use beamtalk_syntax::ast::{Class, ExprKind, Side, Span, Statement};
use beamtalk_syntax::{Category, Diagnostic, Severity};

use super::definitions::{Sort, plain};
use super::lookup::Found;
use super::mentions::{Mention, Role, Subject};
use super::rename::Edits;
use super::workspace::{Document, Standing, View};

pub struct Action<'a> {
    pub title: String,
    pub edits: Edits<'a>,
    /// If not, it rewrites code that is sound.
    pub is_repair: bool,
    pub diagnostic: Option<Diagnostic>,
}

impl<'a> View<'a> {
    pub fn actions(&self, range: Span) -> Vec<Action<'a>> {
        let touches = |span: Span| span.start <= range.end && range.start <= span.end;
        let all = self.diagnostics();
        let about =
            |span: Span| all.iter().find(|each| each.span.contains(span) && each.severity != Severity::Lint).cloned();
        let touched = || self.mentions().iter().filter(|each| each.parts.iter().copied().any(touches));
        // What is wrong with a send is reported at its first keyword.
        let here = || all.iter().filter(|each| touches(each.span) || touched().any(|send| send.parts[0] == each.span));
        let mut actions = Vec::new();
        for found in here() {
            let fixes = found.fixes.iter().map(|fix| (fix.title.clone(), fix.edits.clone()));
            actions.extend(
                fixes
                    .chain(self.underscore(found))
                    .map(|(title, edits)| self.action(title, edits, Some(found.clone()))),
            );
        }
        for mention in touched() {
            let created =
                self.missing_member(mention).map(|each| Action { diagnostic: about(mention.parts[0]), ..each });
            actions.extend(created.filter(|new| actions.iter().all(|known: &Action| known.title != new.title)));
        }
        for class in self.document.source.file.classes.iter().filter(|class| touches(class.span)) {
            actions.extend(self.stubs(class).map(|each| Action { diagnostic: about(class.name.span), ..each }));
        }
        for hint in self.return_hints().into_iter().filter(|(header, _)| touches(*header)).map(|(_, hint)| hint) {
            let place = Span { start: hint.offset, end: hint.offset };
            let (title, edit) = (format!("Add the return type `{}`", hint.label), (place, format!(" {}", hint.label)));
            actions.push(Action { is_repair: false, ..self.action(title, vec![edit], None) });
        }
        actions.extend(here().filter_map(|found| self.expectation(found)));
        actions
    }

    /// The linter's fixes, for the whole file.
    pub fn lint_fixes(&self) -> Vec<(Span, String)> {
        let findings = self.diagnostics().into_iter().filter(|each| Category::LINTS.contains(&each.category));
        findings.flat_map(|each| each.fixes).flat_map(|fix| fix.edits).collect()
    }

    fn action(&self, title: String, edits: Vec<(Span, String)>, diagnostic: Option<Diagnostic>) -> Action<'a> {
        Action { title, edits: vec![(self.document, edits)], is_repair: true, diagnostic }
    }

    fn underscore(&self, found: &Diagnostic) -> Option<(String, Vec<(Span, String)>)> {
        let (mention, name) = self.mention_at(found.span.start).filter(|(_, name)| *name == found.span)?;
        let is_unused = found.category == Category::Unused && matches!(mention.subject, Subject::Variable { .. });
        let new = format!("_{}", name.text(self.document.text()));
        let uses = is_unused.then(|| self.uses(&mention.subject))?;
        Some((format!("Call it {new}"), uses.iter().map(|(_, each)| (each.parts[0], new.clone())).collect()))
    }

    fn missing_member(&self, mention: &Mention) -> Option<Action<'a>> {
        let is_missing = || self.definitions(mention).is_empty();
        match (&mention.subject, mention.role) {
            (Subject::Selector(selector), Role::Send(receiver)) if is_missing() => {
                let [lineage] = &self.receivers(receiver)?[..] else { return None };
                let (class, side) = lineage.first()?;
                let (document, syntax) = self.own_class(class)?;
                let method = format!("{}{} => self notImplemented", side_word(*side), header(selector));
                let title = format!("Create the method {selector} in {}", plain(class));
                Some(Action {
                    title,
                    edits: vec![(document, vec![members_after(document, syntax.span, syntax, &[method], 2)])],
                    is_repair: true,
                    diagnostic: None,
                })
            }
            (Subject::Field { class, side, name }, _) if is_missing() => {
                let (document, syntax) = self.own_class(class)?;
                let keyword = self.field_keyword(class, *side);
                let last = syntax.fields.last().map_or(syntax.header, |field| field.span);
                let edit = members_after(document, last, syntax, &[format!("{keyword} {name} = nil")], 1);
                Some(Action {
                    title: format!("Create the field {name} in {}", plain(class)),
                    edits: vec![(document, vec![edit])],
                    is_repair: true,
                    diagnostic: None,
                })
            }
            _ => None,
        }
    }

    pub(crate) fn field_keyword(&self, class: &str, side: Side) -> &'static str {
        match side {
            Side::Class => "classState:",
            Side::Instance if self.descends(class, "Actor") => "state:",
            Side::Instance => "field:",
        }
    }

    fn own_class(&self, name: &str) -> Option<(&'a Document, &'a Class)> {
        let Found { document, .. } =
            self.type_named(name).filter(|each| self.workspace.standing(each.document) == Standing::Own)?;
        Some((document, document.source.file.classes.iter().find(|class| class.name.text == name)?))
    }

    fn stubs(&self, class: &Class) -> Option<Action<'a>> {
        let is_left_to_subclass = |Found { document, definition }: &Found| {
            let mut methods = document.source.methods().filter(|(_, method)| definition.span.contains(method.span));
            definition.owner != class.name.text
                && methods.any(|(_, method)| summary::is_self_send(method, "subclassResponsibility"))
        };
        let mut stubs = Vec::new();
        for side in [Side::Instance, Side::Class] {
            let lineage = self.lineage(&class.name.text, side).into_iter().filter(|(_, own)| *own == side).collect();
            let mut seen = std::collections::HashSet::new();
            let nearest =
                self.methods_of(&lineage, |_| true).into_iter().filter(|each| seen.insert(&each.definition.name));
            let missing = nearest.filter(|each| each.definition.sort == Sort::Method && is_left_to_subclass(each));
            stubs.extend(missing.map(|each| {
                let header = each.definition.header.trim_start_matches("class ");
                format!("{}{header} => self notImplemented", side_word(side))
            }));
        }
        let edit = members_after(self.document, class.span, class, &stubs, 2);
        (!stubs.is_empty())
            .then(|| self.action("Implement the subclassResponsibility methods".into(), vec![edit], None))
    }

    /// It goes above the innermost statement or member that starts a line.
    fn expectation(&self, found: &Diagnostic) -> Option<Action<'a>> {
        let (text, file) = (self.document.text(), &self.document.source.file);
        let members =
            self.document.definitions.iter().filter(|each| each.sort != Sort::Generated).map(|each| each.span);
        let bodies = self.document.source.methods().flat_map(|(_, method)| &method.body).chain(&file.statements);
        let mut places: Vec<Span> = members.chain(bodies.map(Statement::span)).collect();
        for root in self.roots() {
            root.walk(&mut |expr| {
                if let ExprKind::Block(block) = &expr.kind {
                    places.extend(block.body.iter().map(Statement::span));
                }
            });
        }
        let holds_it = |span: &Span| (span.start..=span.end).contains(&found.span.start);
        let (start, margin) = places
            .into_iter()
            .filter(holds_it)
            .filter_map(|span| Some((span.start, margin(text, span.start)?)))
            .max()?;
        let directive = format!("@expect {}", found.category.name());
        let edit = (Span { start, end: start }, format!("{directive}{}{margin}", line_end(text)));
        Category::EXPECTABLE
            .contains(&found.category)
            .then(|| self.action(format!("Add {directive}"), vec![edit], Some(found.clone())))
    }
}

fn side_word(side: Side) -> &'static str {
    if side == Side::Class { "class " } else { "" }
}

/// A parameter is named for its keyword. It starts with `_` until the method has a use for it.
fn header(selector: &str) -> String {
    if !selector.contains(char::is_alphanumeric) {
        return format!("{selector} _other");
    }
    let keywords: Vec<&str> = selector.split_inclusive(':').collect();
    let part = |(place, keyword): (usize, &&str)| match keyword.strip_suffix(':') {
        Some(word) if keywords[..place].contains(keyword) => format!("{keyword} _{word}{}", place + 1),
        Some(word) => format!("{keyword} _{word}"),
        None => keyword.to_string(),
    };
    keywords.iter().enumerate().map(part).collect::<Vec<_>>().join(" ")
}

/// The blanks before an offset, if nothing else is on its line.
pub(crate) fn margin(text: &str, offset: u32) -> Option<&str> {
    text[..offset as usize]
        .rsplit('\n')
        .next()
        .filter(|before| before.trim_start_matches(['\u{feff}', ' ', '\t']).is_empty())
}

fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Puts members below the line where `last` ends, each after so many line breaks.
fn members_after(document: &Document, last: Span, class: &Class, members: &[String], breaks: usize) -> (Span, String) {
    let text = document.text();
    let end = crate::member_end(text, last.end as usize).comments as u32;
    let margin = class.members().first().and_then(|first| margin(text, first.span().start)).unwrap_or("  ");
    let above = line_end(text).repeat(breaks);
    (Span { start: end, end }, members.iter().map(|member| format!("{above}{margin}{member}")).collect())
}
