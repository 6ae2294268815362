//! What an editor draws over a file: colours, folds, hints and lenses.

use std::collections::HashMap;

use beamtalk_semantics::{Fact, Key};
use beamtalk_syntax::ast::{CommentKind, ExprKind, Side, Span};

use super::definitions::{Definition, Sort};
use super::mentions::{Role, Subject};
use super::workspace::{Document, Standing, View};

/// What a name is, where a grammar cannot tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Parameter,
    Variable,
    Field,
    ClassVariable,
    Class,
    Protocol,
    Alias,
    Selector,
}

pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

pub struct Hint {
    pub offset: u32,
    pub label: String,
}

pub enum Lens {
    Senders(usize),
    /// A test method, or a class of them.
    Test,
}

impl<'a> View<'a> {
    /// In order, each with whether it is a definition.
    pub fn words(&self) -> Vec<(Span, Word, bool)> {
        let mut words = Vec::new();
        for mention in self.mentions() {
            let word = match &mention.subject {
                Subject::Variable { is_parameter: true, .. } => Word::Parameter,
                Subject::Variable { .. } => Word::Variable,
                Subject::Field { side: Side::Class, .. } => Word::ClassVariable,
                Subject::Field { .. } => Word::Field,
                Subject::Selector(_) => Word::Selector,
                Subject::Type(name)
                    if matches!(self.world.get(&Key::Protocol(name.clone())), Some(Fact::Protocol(_))) =>
                {
                    Word::Protocol
                }
                Subject::Type(name) if self.world.get(&Key::Alias(name.clone())).is_some() => Word::Alias,
                Subject::Type(_) => Word::Class,
            };
            words.extend(mention.parts.iter().map(|part| (*part, word, mention.role == Role::Definition)));
        }
        words.sort_by_key(|(span, ..)| span.start);
        words.dedup_by_key(|(span, ..)| span.start);
        words
    }

    pub fn folds(&self) -> Vec<Fold> {
        let code = |span| Fold { span, is_comment: false };
        let written = self.document.definitions.iter().filter(|each| each.sort != Sort::Generated);
        let mut folds: Vec<Fold> = written.map(|each| code(each.span)).collect();
        for root in self.roots() {
            root.walk(&mut |expr| {
                use ExprKind::{Array, Block, Dictionary, List, Match};
                if matches!(expr.kind, Block(_) | List(..) | Array(_) | Dictionary(_) | Match { .. }) {
                    folds.push(code(expr.span));
                }
            });
        }
        let text = self.document.text();
        let runs = self.document.source.file.trivia.comments.chunk_by(|above, below| {
            let between = Span { start: above.span.end, end: below.span.start }.text(text);
            above.kind == below.kind
                && above.kind != CommentKind::Block
                && between.trim().is_empty()
                && between.matches('\n').count() == 1
        });
        folds.extend(runs.map(|run| Fold { span: run[0].span.to(run[run.len() - 1].span), is_comment: true }));
        folds.sort_by_key(|fold| fold.span.start);
        folds
    }

    /// The outermost.
    pub fn statement_at(&self, offset: u32) -> Option<Span> {
        self.roots().map(|root| root.span).find(|span| (span.start..=span.end).contains(&offset))
    }

    /// Each holds the one before it.
    pub fn enclosing(&self, offset: u32) -> Vec<Span> {
        let mut spans = vec![Span { start: 0, end: self.document.text().len() as u32 }];
        spans.extend(self.document.definitions.iter().map(|each| each.span));
        spans.extend(self.mention_at(offset).map(|(_, part)| part));
        for (_, method) in self.document.source.methods() {
            spans.push(method.signature.span);
            spans.extend(method.body.first().zip(method.body.last()).map(|(first, last)| first.span().to(last.span())));
        }
        self.roots().for_each(|root| root.walk(&mut |expr| spans.push(expr.span)));
        spans.retain(|span| span.start < span.end && (span.start..=span.end).contains(&offset));
        spans.sort_by_key(|span| (span.end == offset, span.end - span.start));
        let mut chain: Vec<Span> = spans.first().copied().into_iter().collect();
        spans.sort_by_key(|span| span.end - span.start);
        for span in spans {
            if chain.last().is_some_and(|inner| span != *inner && span.contains(*inner)) {
                chain.push(span);
            }
        }
        chain
    }

    /// The inferred types that no annotation gives.
    pub fn hints(&self, range: Span) -> Vec<Hint> {
        let text = self.document.text();
        let is_wanted = |span: &Span| {
            (range.start..=range.end).contains(&span.end) && !text[span.end as usize..].trim_start().starts_with("::")
        };
        let is_variable = |subject: &Subject| matches!(subject, Subject::Variable { .. });
        let declared =
            self.mentions().iter().filter(|each| each.role == Role::Definition && is_variable(&each.subject));
        let variables = declared.map(|each| each.parts[0]).filter(is_wanted).filter_map(|name| {
            let inferred =
                self.checker.type_at(&self.document.source, name).filter(|it| !it.is_dynamic() && !it.is_never())?;
            Some(Hint { offset: name.end, label: format!(":: {inferred}") })
        });
        let answers = self.return_hints().into_iter().filter(|(header, _)| is_wanted(header)).map(|(_, hint)| hint);
        let mut hints: Vec<Hint> = variables.chain(answers).collect();
        hints.sort_by_key(|hint| hint.offset);
        hints
    }

    /// Each with its method's header.
    pub(crate) fn return_hints(&self) -> Vec<(Span, Hint)> {
        let source = &*self.document.source;
        let unannotated = source
            .methods()
            .filter(|(_, each)| each.signature.returns.is_none() && !source.file.is_broken_at(each.span));
        let hints = unannotated.filter_map(|(_, method)| {
            let (header, answer) = (method.signature.span, self.checker.body_at(source, method.span).answer.clone());
            (!answer.is_dynamic() && !answer.is_never())
                .then(|| (header, Hint { offset: header.end, label: format!("-> {answer}") }))
        });
        hints.collect()
    }

    pub fn lenses(&self) -> Vec<(&'a Definition, Lens)> {
        let is_library = |document: &Document| self.workspace.standing(document) == Standing::Library;
        let mut senders = self.workspace.documents();
        senders.retain(|each| is_library(self.document) || !is_library(each));
        let lens = |each: &'a Definition| {
            let is_test =
                each.side == Side::Instance && each.owner != "TestCase" && self.descends(&each.owner, "TestCase");
            match each.sort {
                Sort::Class if is_test => Some((each, Lens::Test)),
                Sort::Method if is_test && each.name.starts_with("test") && each.parameters.is_empty() => {
                    Some((each, Lens::Test))
                }
                Sort::Method => {
                    Some((each, Lens::Senders(senders.iter().filter_map(|by| self.sends_in(by).get(&each.name)).sum())))
                }
                _ => None,
            }
        };
        self.document.definitions.iter().filter_map(lens).collect()
    }

    pub(crate) fn sends_in(&self, document: &'a Document) -> &'a HashMap<String, usize> {
        document.sends.get_or_init(|| {
            let mut counts = HashMap::new();
            for mention in
                self.workspace.view_of(document).mentions().iter().filter(|each| each.role != Role::Definition)
            {
                if let Subject::Selector(selector) = &mention.subject {
                    *counts.entry(selector.clone()).or_default() += 1;
                }
            }
            counts
        })
    }
}
