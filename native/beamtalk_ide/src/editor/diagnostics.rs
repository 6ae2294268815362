//! All that `check` and `lint` would say of one file.

use beamtalk_syntax::{Category, Diagnostic};

use super::workspace::{Standing, View};

impl View<'_> {
    /// At the levels that the package gives them, in the order of the source.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let (Ok(mut found) | Err(mut found)) = beamtalk_driver::judge(&self.unit(), &self.document.syntax_errors);
        if self.workspace.standing(self.document) != Standing::Library {
            found.extend(self.checker.findings(&self.document.source));
        }
        found.extend(self.clashes());
        found.sort_by_key(|each| each.span.start);
        found.into_iter().filter_map(|each| self.at_its_level(each)).collect()
    }

    fn clashes(&self) -> impl Iterator<Item = Diagnostic> {
        self.document.definitions.iter().filter(|own| own.is_type()).filter_map(|own| {
            let first = self.workspace.first_to_define(&own.name, self.document)?;
            let message = format!("'{}' is already defined in {}", own.plain_name(), first.source.options.file);
            (first.path != self.document.path).then(|| Diagnostic::error(Category::Declaration, message, own.parts[0]))
        })
    }

    fn at_its_level(&self, found: Diagnostic) -> Option<Diagnostic> {
        let names = found.code.map(|code| code.replace('-', "_")).into_iter().chain([found.category.name().into()]);
        match names.filter_map(|name| self.document.levels.get(&name)).next() {
            Some(level) if !found.is_error() => Some(Diagnostic { severity: (*level)?, ..found }),
            _ => Some(found),
        }
    }
}
