//! The class library, as the world that tests and benchmarks compile in.

use std::fs;
use std::path::{Path, PathBuf};

use beamtalk_driver::Job;
use beamtalk_semantics::{LIBRARY, Options, Unit, World};

pub struct Library {
    pub sources: Vec<String>,
    pub options: Options,
    pub world: World,
}

impl Library {
    pub fn load() -> Self {
        let sources = sources_under("stdlib");
        let options = Options { package: Some(LIBRARY.into()), allow_primitives: true, ..Options::default() };
        let declare = |world, source: &String| {
            Unit::resolve(source, &beamtalk_syntax::parse(source).0, &options, &world).into_world()
        };
        Self { world: sources.iter().fold(World::default(), declare), sources, options }
    }

    pub fn job<'a>(&'a self, source: &'a str, passes: bool) -> Job<'a> {
        Job { source, options: &self.options, passes, world: &self.world }
    }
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
