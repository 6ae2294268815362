//! The class library, as the world that tests and benchmarks compile in.

use std::fs;
use std::path::{Path, PathBuf};

use beamtalk_check::Environment;
use beamtalk_driver::{Input, Job, Overlay, World};
use beamtalk_ir::hierarchy::{ClassFacts, Hierarchy, MethodFacts};
use beamtalk_ir::unit::{LIBRARY, Options};
use beamtalk_syntax::ast::{File, Side};

pub struct Library {
    pub sources: Vec<String>,
    pub options: &'static Options,
    declarations: &'static File,
    hierarchy: Overlay<'static>,
}

impl Library {
    pub fn load() -> &'static Self {
        let sources = sources_under("stdlib");
        let mut all = File::default();
        for (file, _) in sources.iter().map(|source| beamtalk_syntax::parse(source)) {
            all.classes.extend(file.classes);
            all.protocols.extend(file.protocols);
        }
        let options = leak(Options { package: Some(LIBRARY.into()), ..Options::default() });
        let declarations = leak(all);
        leak(Self { sources, options, declarations, hierarchy: Overlay::new(declarations, options, &Nothing) })
    }

    pub fn job<'a>(&'a self, source: &'a str, passes: bool) -> Job<'a> {
        Job { source, input: Input::File, options: self.options, allow_primitives: true, passes, world: self }
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// The `.bt` files under a folder of the repository.
pub fn sources_under(folder: &str) -> Vec<String> {
    let mut files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "bt"));
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

impl Hierarchy for Library {
    fn class(&self, name: &str) -> Option<ClassFacts> {
        self.hierarchy.class(name)
    }

    fn method(&self, class: &str, side: Side, selector: &str) -> Option<MethodFacts> {
        self.hierarchy.method(class, side, selector)
    }
}

impl Environment for Library {
    fn is_protocol(&self, name: &str) -> bool {
        self.declarations.protocols.iter().any(|protocol| protocol.name.text == name)
    }
}

impl World for Library {}

struct Nothing;

impl Hierarchy for Nothing {
    fn class(&self, _name: &str) -> Option<ClassFacts> {
        None
    }

    fn method(&self, _class: &str, _side: Side, _selector: &str) -> Option<MethodFacts> {
        None
    }
}
