//! Where a send goes, on which the compiler and the runtime have to agree.

const MODULES: usize = 32;

/// The link module that serves the selector.
pub fn module(selector: &str) -> String {
    format!("beamtalk_link_{:02}", selector.bytes().map(usize::from).sum::<usize>() % MODULES)
}

/// How many arguments the selector takes.
pub fn arity(selector: &str) -> usize {
    let is_operator = |last: char| last.is_ascii() && !last.is_ascii_alphanumeric() && last != '_';
    match selector.matches(':').count() {
        0 => usize::from(selector.ends_with(is_operator)),
        keywords => keywords,
    }
}
