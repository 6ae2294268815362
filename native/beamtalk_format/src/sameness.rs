//! Whether formatting has kept a program as it was.

use beamtalk_syntax::ast::{Doc, File};

use crate::source::comment_parts;

/// Whether both parse, to the same tree, and have the same comments in the same order.
pub fn is_same_program(one: &str, other: &str) -> bool {
    essence(one).is_some_and(|one| Some(one) == essence(other))
}

fn essence(text: &str) -> Option<(String, Vec<String>)> {
    let (mut file, errors) = beamtalk_syntax::parse(text);
    let comments = std::mem::take(&mut file.trivia).comments.into_iter().map(|comment| {
        let (slashes, rest) = comment_parts(&comment, text);
        slashes.to_owned() + &rest.strip_prefix(' ').unwrap_or(rest).replace("\r\n", "\n")
    });
    file.stray_docs.clear();
    for doc in docs(&mut file) {
        doc.text = doc.text.split('\n').map(str::trim_end).collect::<Vec<_>>().join("\n");
    }
    errors.is_empty().then(|| (without_spans(&file), comments.collect()))
}

fn docs(file: &mut File) -> impl Iterator<Item = &mut Doc> {
    let classes = file.classes.iter_mut().flat_map(|class| {
        let fields = class.fields.iter_mut().map(|field| &mut field.doc);
        fields.chain(class.methods.iter_mut().map(|method| &mut method.doc)).chain([&mut class.doc])
    });
    let protocols = file.protocols.iter_mut().flat_map(|protocol| {
        protocol.requirements.iter_mut().map(|requirement| &mut requirement.doc).chain([&mut protocol.doc])
    });
    let aliases = file.aliases.iter_mut().map(|alias| &mut alias.doc);
    let standalones = file.standalones.iter_mut().map(|standalone| &mut standalone.method.doc);
    classes.chain(protocols).chain(aliases).chain(standalones).flatten()
}

/// The derived form has every field of every node, so this cannot fall behind the tree.
fn without_spans(file: &File) -> String {
    let whole = format!("{file:?}");
    let mut pieces = whole.split("Span {");
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest))).collect()
}
