//! Tests of the front end, through its public functions alone.

mod errors;
mod fuzz;
mod limits;
mod printer;
mod recovery;
mod reports;
mod saved_files;
mod trees;

use std::path::{Path, PathBuf};

/// The tree of a sound program, as source in which every send has its parentheses.
#[track_caller]
fn tree(source: &str) -> String {
    let (file, errors) = beamtalk_syntax::parse(source);
    assert!(errors.is_empty(), "{}", errors[0].render("test.bt", source));
    printer::file(&file)
}

/// The text of every class in the library.
fn library_sources() -> Vec<String> {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let themes = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../stdlib"));
    let mut files: Vec<PathBuf> = themes.iter().filter(|path| path.is_dir()).flat_map(|theme| entries(theme)).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "bt"));
    files.sort();
    assert!(!files.is_empty());
    files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}
