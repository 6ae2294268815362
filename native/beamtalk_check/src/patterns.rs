//! Checks the patterns of `match:` and of destructuring.

use std::collections::{HashMap, HashSet};

use beamtalk_syntax::ast::{Arm, ClassRef, Name, Pattern, PatternKind, Segment, Span};

use crate::checker::Checker;
use crate::problem::Error;

/// A segment takes at most one of each group.
const SPECIFIERS: [&[&str]; 3] =
    [&["integer", "float", "binary", "bytes", "utf8"], &["signed", "unsigned"], &["big", "little", "native"]];

impl Checker<'_> {
    pub fn destructuring(&mut self, pattern: &Pattern) {
        self.pattern(pattern, &HashSet::new());
    }

    pub fn arms(&mut self, arms: &[Arm], span: Span) {
        if arms.is_empty() {
            self.report(Error::NoArms, span);
        }
        for arm in arms {
            self.pattern(&arm.pattern, &names_in_arrays(&arm.pattern));
        }
        let constructor = |wanted: &str| {
            arms.iter().map(|arm| &arm.pattern).find(|pattern| {
                matches!(&pattern.kind, PatternKind::Constructor { class, selector, .. }
                    if class.text == "Result" && selector.text == wanted)
            })
        };
        let (present, missing) = match (constructor("ok:"), constructor("error:")) {
            (Some(present), None) => (present, "error:"),
            (None, Some(present)) => (present, "ok:"),
            _ => return,
        };
        if !arms.iter().any(fits_every_result) {
            self.report(Error::MissingResultArm(missing), present.span);
        }
    }

    /// The names at the places in `repeatable` may repeat each other, and then ask for equal values.
    fn pattern(&mut self, pattern: &Pattern, repeatable: &HashSet<Span>) {
        let mut first_uses = HashMap::new();
        for name in pattern.names() {
            self.new_name(name);
            let first = *first_uses.entry(&name.text).or_insert(name.span);
            if first != name.span && !(repeatable.contains(&first) && repeatable.contains(&name.span)) {
                self.report(Error::BoundTwice(name.text.clone()), name.span);
            }
        }
        pattern.walk(&mut |part| match &part.kind {
            PatternKind::Typed(_, class) => self.tested_class(class),
            PatternKind::Constructor { class, selector, .. }
                if class.text != "Result" || !matches!(selector.text.as_str(), "ok:" | "error:") =>
            {
                let problem = Error::UnknownConstructor { class: class.text.clone(), selector: selector.text.clone() };
                self.report(problem, part.span);
            }
            PatternKind::Binary(segments) => {
                for (index, segment) in segments.iter().enumerate() {
                    self.segment(segment, index + 1 == segments.len());
                }
            }
            _ => {}
        });
    }

    fn tested_class(&mut self, class: &Name) {
        match class.text.as_str() {
            "Character" => self.report(Error::CharacterPattern, class.span),
            "Nil" => {}
            _ => self.class_reference(&ClassRef { package: None, name: class.clone() }),
        }
    }

    fn segment(&mut self, segment: &Segment, is_last: bool) {
        let mut chosen: [Option<&Name>; SPECIFIERS.len()] = Default::default();
        for specifier in &segment.specifiers {
            let name = specifier.text.clone();
            let Some(group) = SPECIFIERS.iter().position(|group| group.contains(&name.as_str())) else {
                self.report(Error::UnknownSpecifier { name, known: SPECIFIERS.concat().join(", ") }, specifier.span);
                continue;
            };
            if let Some(first) = chosen[group].replace(specifier) {
                self.report(Error::ConflictingSpecifiers { first: first.text.clone(), second: name }, specifier.span);
            }
        }
        match (chosen[0].map(|kind| kind.text.as_str()), &segment.size) {
            (Some("utf8"), Some(size)) => self.report(Error::SizedCharacter, size.span),
            (_, Some(size)) if self.text(size.span).starts_with('-') => self.report(Error::NegativeSize, size.span),
            (Some("binary" | "bytes"), None) if !is_last => self.report(Error::UnsizedBinary, segment.target.span),
            _ => {}
        }
    }
}

fn names_in_arrays(pattern: &Pattern) -> HashSet<Span> {
    let mut places = HashSet::new();
    let mut covered_to = 0;
    pattern.walk(&mut |part| {
        if matches!(part.kind, PatternKind::Array(..) | PatternKind::List(..)) && part.span.start >= covered_to {
            covered_to = part.span.end;
            places.extend(part.names().iter().map(|name| name.span));
        }
    });
    places
}

fn fits_every_result(arm: &Arm) -> bool {
    arm.guard.is_none()
        && match &arm.pattern.kind {
            PatternKind::Wildcard | PatternKind::Variable(_) => true,
            PatternKind::Typed(_, class) => matches!(class.text.as_str(), "Result" | "Value" | "Object"),
            _ => false,
        }
}
