//! The wording and place of every error and warning, and the programs near them that draw none.

/// Snapshots each source above what is found in it.
macro_rules! assert_found {
    ($($source:expr),+ $(,)?) => {
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!([$($crate::report($source)),+].join("\n\n"));
        })
    };
}

mod errors;
mod lints;
mod silence;
mod warnings;
mod world;

use beamtalk_check::{check, silence};
use beamtalk_semantics::{Options, Unit};
use beamtalk_syntax::Diagnostic;

#[track_caller]
fn diagnostics(source: &str, allow_primitives: bool) -> Vec<Diagnostic> {
    let (file, errors) = beamtalk_syntax::parse(source);
    assert_eq!(errors, [], "{source}");
    let options = Options { allow_primitives, ..world::options() };
    let unit = Unit::resolve(source, &file, &options, &world::world());
    // These sources are fragments, with variables that they do not declare or use.
    let mut found = silence(&file, check(&unit));
    found.retain(|each| unit.problems().all(|of_name| of_name != each));
    found
}

#[track_caller]
fn report(source: &str) -> String {
    let found = diagnostics(source, false);
    assert!(!found.is_empty(), "nothing is found in {source:?}");
    let rendered: Vec<String> = found.iter().map(|diagnostic| diagnostic.render("test.bt", source)).collect();
    format!("----- source\n{source}\n----- found\n{}", rendered.join("\n"))
}

#[track_caller]
fn assert_sound(sources: &[&str]) {
    for source in sources {
        assert_eq!(diagnostics(source, false), [], "{source}");
    }
}
