//! The language server's entry points, for `beamtalk_editor_index`. No name from a source becomes an atom here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use beamtalk_ide::editor::{Document, Levels, Standing, Workspace};
use beamtalk_lsp::{Client, Refusal};
use beamtalk_semantics::Options;
use beamtalk_syntax::Severity;
use rustler::types::atom::{error, ok};
use rustler::{Binary, Encoder, Env, NifResult, Resource, ResourceArc, Term};

use crate::stack::Stack;
use crate::terms::{Decode, atom, required};
use crate::types::decode_specs;

/// It changes in place, so that the memory of an old text never waits for a garbage collection.
pub struct Held(Mutex<Workspace>);

#[rustler::resource_impl]
impl Resource for Held {}

/// Dropping a tree recurses as deep as it nests.
impl Drop for Held {
    fn drop(&mut self) {
        self.with(|workspace| drop(std::mem::take(workspace)));
    }
}

impl Held {
    fn with<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        Stack::Kept.run(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[rustler::nif(schedule = "DirtyCpu")]
fn new_index(base: Option<ResourceArc<Held>>, layers: Vec<(Term, Vec<usize>)>) -> NifResult<ResourceArc<Held>> {
    let index = Held(Mutex::new(base.map(|base| base.with(|workspace| workspace.clone())).unwrap_or_default()));
    for (standing, sees) in layers {
        let standing = match String::decode(standing)?.as_str() {
            "own" => Standing::Own,
            "dependency" => Standing::Dependency,
            _ => Standing::Library,
        };
        index.with(|workspace| workspace.add_layer(standing, sees));
    }
    Ok(ResourceArc::new(index))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn update_index<'a>(env: Env<'a>, index: ResourceArc<Held>, changes: Term<'a>, specs: Term<'a>) -> NifResult<Term<'a>> {
    index.with(|workspace| {
        let change = |(path, file): (String, Option<Term>)| {
            Ok((path.clone(), file.map(|file| document(path, file)).transpose()?))
        };
        workspace.add_specs(decode_specs(specs)?);
        let changes = Vec::decode(changes)?;
        let outcome =
            guarded(|| Ok(changes.into_iter().map(change).collect::<NifResult<_>>().map(|all| workspace.update(all))));
        match outcome {
            Ok(done) => done.map(|()| ok().encode(env)),
            Err(refusal) => Ok(refused(env, refusal)),
        }
    })
}

fn document(path: String, file: Term) -> NifResult<Document> {
    let text = String::from_utf8_lossy(&required::<Term>(file, "text")?.decode::<Binary>()?).into_owned();
    let level = |(name, level): (String, String)| (name, Severity::ALL.into_iter().find(|each| each.name() == level));
    let levels: Levels = required::<std::collections::HashMap<_, _>>(file, "levels")?.into_iter().map(level).collect();
    let (layer, options) = (required::<Term>(file, "layer")?.decode()?, required::<Options>(file, "options")?);
    Ok(Document::new(path, required(file, "uri")?, layer, text, options, levels))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn ask_index<'a>(
    index: ResourceArc<Held>,
    client: Term<'a>,
    method: &str,
    path: &str,
    params: &str,
) -> NifResult<Term<'a>> {
    let env = client.get_env();
    let client = Client {
        snippets: required(client, "snippets")?,
        document_changes: required(client, "document_changes")?,
        nested_symbols: required(client, "nested_symbols")?,
        markdown: required(client, "markdown")?,
    };
    Ok(answered(env, index.with(|workspace| guarded(|| beamtalk_lsp::answer(workspace, client, method, path, params)))))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn changed_text<'a>(env: Env<'a>, text: &str, changes: &str) -> Term<'a> {
    answered(env, beamtalk_lsp::changed(text, changes))
}

#[rustler::nif]
fn editor_capabilities() -> String {
    beamtalk_lsp::capabilities()
}

#[rustler::nif(schedule = "DirtyCpu")]
fn survey<'a>(env: Env<'a>, bytes: Binary) -> Term<'a> {
    let survey = Stack::for_source(&bytes).run(|| beamtalk_ide::survey(&String::from_utf8_lossy(&bytes)));
    let visibility = |is_internal| atom(env, if is_internal { "internal" } else { "public" });
    let declared =
        Vec::from_iter(survey.declared.into_iter().map(|(name, is_internal)| (name, visibility(is_internal))));
    (declared, Vec::from_iter(survey.class_names), Vec::from_iter(survey.erlang_modules)).encode(env)
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Refusal::Failed(format!("Internal error: {}", crate::cause(&*panic)))))
}

fn answered(env: Env<'_>, outcome: Result<String, Refusal>) -> Term<'_> {
    outcome.map_or_else(|refusal| refused(env, refusal), |text| (ok(), text).encode(env))
}

fn refused(env: Env<'_>, refusal: Refusal) -> Term<'_> {
    let (kind, message) = match refusal {
        Refusal::UnknownMethod => ("method_not_found", "This server has no such method".into()),
        Refusal::BadParameters(message) => ("invalid_params", message),
        Refusal::Failed(message) => ("request_failed", message),
    };
    (error(), atom(env, kind), message).encode(env)
}
