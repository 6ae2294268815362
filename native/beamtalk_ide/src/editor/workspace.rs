//! The files of a project, and what each of them can see.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use beamtalk_driver::Job;
use beamtalk_semantics::{Options, Unit, World};
use beamtalk_syntax::{Diagnostic, Severity};
use beamtalk_types::erlang::Specs;
use beamtalk_types::{Checker, Source, Sources};

use super::definitions::{Definition, definitions};
use super::mentions::{Mention, mentions};

/// By category or code, as a package's manifest has them. `None` is off.
pub type Levels = HashMap<String, Option<Severity>>;

/// From the nearest to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Own,
    Dependency,
    Library,
}

pub struct Document {
    pub path: String,
    /// What the editor calls it.
    pub uri: String,
    pub source: Arc<Source>,
    /// In the order of the source.
    pub definitions: Vec<Definition>,
    pub(crate) layer: usize,
    pub(crate) levels: Levels,
    pub(crate) syntax_errors: Vec<Diagnostic>,
    /// How often it sends each selector.
    pub(crate) sends: OnceLock<HashMap<String, usize>>,
    declarations: World,
    /// The names that `declarations` says something about.
    subjects: Vec<String>,
}

impl Document {
    pub fn new(path: String, uri: String, layer: usize, text: String, options: Options, levels: Levels) -> Self {
        let empty = World::default();
        let (file, syntax_errors) = Job { source: &text, options: &options, passes: false, world: &empty }.parse();
        let declarations = Unit::resolve(&text, &file, &options, &empty).into_world();
        let (definitions, subjects) = (definitions(&text, &file), declarations.subjects().map(String::from).collect());
        let source = Arc::new(Source::new(text, options, (file, syntax_errors.clone())));
        Self {
            path,
            uri,
            source,
            definitions,
            layer,
            levels,
            syntax_errors,
            sends: OnceLock::new(),
            declarations,
            subjects,
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub(crate) fn with_text(&self, text: String) -> Self {
        Self::new(
            self.path.clone(),
            self.uri.clone(),
            self.layer,
            text,
            self.source.options.clone(),
            self.levels.clone(),
        )
    }
}

/// Files that are compiled together: the library, a package's sources, or its tests.
#[derive(Clone)]
struct Layer {
    standing: Standing,
    /// The layers whose classes it has, itself included.
    sees: Vec<usize>,
    world: World,
    sources: Sources,
}

/// A clone shares the documents, so the library is read once for any number of projects.
#[derive(Clone, Default)]
pub struct Workspace {
    layers: Vec<Layer>,
    documents: BTreeMap<String, Arc<Document>>,
    specs: Arc<Specs>,
}

impl Workspace {
    /// Layers are numbered from 0. `sees` are earlier ones.
    pub fn add_layer(&mut self, standing: Standing, mut sees: Vec<usize>) {
        let base = sees.first().map(|first| self.layers[*first].clone());
        let (known, mut world, mut sources) =
            base.map(|base| (base.sees, base.world, base.sources)).unwrap_or_default();
        for document in
            self.documents.values().filter(|each| sees.contains(&each.layer) && !known.contains(&each.layer))
        {
            world.absorb(&document.declarations);
            sources.set(&document.path, Some(document.source.clone()));
        }
        sees.push(self.layers.len());
        self.layers.push(Layer { standing, sees, world, sources });
    }

    /// A function with no clauses has lost its spec.
    pub fn add_specs(&mut self, specs: Specs) {
        if !specs.is_empty() {
            let all = Arc::make_mut(&mut self.specs);
            all.extend(specs);
            all.retain(|_, clauses| !clauses.is_empty());
        }
    }

    /// `None` takes a file away. Only the facts about the names that the files declare or extend are made again.
    pub fn update(&mut self, changes: Vec<(String, Option<Document>)>) {
        let mut changed: Vec<Arc<Document>> = Vec::new();
        for (path, document) in changes {
            changed.extend(self.documents.remove(&path));
            changed.extend(document.map(Arc::new).inspect(|new| drop(self.documents.insert(path, new.clone()))));
        }
        let standings: Vec<Standing> = self.layers.iter().map(|layer| layer.standing).collect();
        for Layer { sees, world, sources, .. } in &mut self.layers {
            let seen = || changed.iter().filter(|each| sees.contains(&each.layer));
            let names: HashSet<&str> = seen().flat_map(|each| &each.subjects).map(String::as_str).collect();
            names.iter().for_each(|name| world.forget(name));
            seen().for_each(|each| sources.set(&each.path, None));
            let is_concerned = |each: &&Arc<Document>| {
                sees.contains(&each.layer) && each.subjects.iter().any(|name| names.contains(name.as_str()))
            };
            let mut concerned: Vec<&Arc<Document>> = self.documents.values().filter(is_concerned).collect();
            concerned.sort_by_key(|each| each.layer);
            for document in concerned {
                world.absorb(&document.declarations);
                // The library annotates everything, so its bodies would tell the type checker nothing.
                if standings[document.layer] != Standing::Library {
                    sources.set(&document.path, Some(document.source.clone()));
                }
            }
        }
    }

    pub fn view(&self, path: &str) -> Option<View<'_>> {
        Some(self.view_of(self.documents.get(path)?))
    }

    pub(crate) fn view_of<'a>(&'a self, document: &'a Document) -> View<'a> {
        let Layer { world, sources, .. } = &self.layers[document.layer];
        View {
            workspace: self,
            document,
            world,
            checker: Checker::new(world, sources, &self.specs),
            mentions: OnceCell::new(),
        }
    }

    /// By the name that diagnostics give it.
    pub fn document_called(&self, file: &str) -> Option<&Document> {
        self.documents.values().map(Arc::as_ref).find(|document| document.source.options.file == file)
    }

    pub fn standing(&self, document: &Document) -> Standing {
        self.layers[document.layer].standing
    }

    /// The project's own come first.
    pub(crate) fn documents(&self) -> Vec<&Document> {
        let mut all: Vec<&Document> = self.documents.values().map(Arc::as_ref).collect();
        all.sort_by_key(|document| (self.standing(document), document.layer));
        all
    }

    /// Among the files that one can see.
    pub(crate) fn first_to_define(&self, name: &str, from: &Document) -> Option<&Document> {
        let defines = |each: &&Document| {
            each.subjects.iter().any(|subject| subject == name)
                && each.definitions.iter().any(|own| own.is_type() && own.name == name)
                && self.sees(from, each)
        };
        self.documents.values().map(Arc::as_ref).filter(defines).min_by_key(|each| each.layer)
    }

    pub(crate) fn sees(&self, from: &Document, other: &Document) -> bool {
        self.layers[from.layer].sees.contains(&other.layer)
    }
}

/// One document, with what it can see. It keeps what it infers, and lasts for a request.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub document: &'a Document,
    pub(crate) world: &'a World,
    pub(crate) checker: Checker<'a>,
    mentions: OnceCell<Vec<Mention>>,
}

impl<'a> View<'a> {
    pub(crate) fn unit(&self) -> Unit<'a> {
        let Source { text, file, options, .. } = &*self.document.source;
        Unit::resolve(text, file, options, self.world)
    }

    /// In the order of the source.
    pub fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| mentions(&self.unit(), self.world))
    }
}
