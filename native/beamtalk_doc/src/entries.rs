//! What a source offers its users, as the text that a page shows.

use beamtalk_syntax::ast::{Doc, File, Method, Side, Span};

/// A class, a protocol or an alias, or the methods that are added to a class from elsewhere.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub superclass: Option<String>,
    pub header: String,
    pub doc: String,
    pub members: Vec<Member>,
}

pub struct Member {
    pub section: Section,
    pub name: String,
    pub signature: String,
    pub doc: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Fields,
    ClassMethods,
    Methods,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Fields, Self::ClassMethods, Self::Methods];

    fn of(side: Side) -> Self {
        if side == Side::Class { Self::ClassMethods } else { Self::Methods }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Fields => "Fields",
            Self::ClassMethods => "Class methods",
            Self::Methods => "Methods",
        }
    }
}

impl Member {
    /// Operators are spelled out, so that it needs no escaping in an address.
    pub fn anchor(&self) -> String {
        let prefix = match self.section {
            Section::Fields => "field-",
            Section::ClassMethods => "class-",
            Section::Methods => "",
        };
        let spelled = |c: char| match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | ':' => c.to_string(),
            _ => format!("-{:x}", c as u32),
        };
        prefix.to_owned() + &self.name.chars().map(spelled).collect::<String>()
    }
}

fn text(doc: &Option<Doc>) -> String {
    doc.as_ref().map(|doc| doc.text.clone()).unwrap_or_default()
}

/// Whatever is `internal` is left out.
pub fn of_file(file: &File, source: &str) -> Vec<Entry> {
    let member = |section, name: &str, span: Span, doc: &Option<Doc>| Member {
        section,
        name: name.into(),
        signature: span.text(source).replace('\r', ""),
        doc: text(doc),
    };
    let method = |it: &Method| {
        let shown = member(Section::of(it.side), &it.signature.selector.text, it.signature.span, &it.doc);
        (!it.modifiers.internal).then_some(shown)
    };
    let entry = |name: &str, header: Span, doc: &Option<Doc>| Entry {
        name: name.into(),
        header: header.text(source).replace('\r', ""),
        doc: text(doc),
        ..Entry::default()
    };
    let classes = file.classes.iter().filter(|class| !class.modifiers.internal).map(|class| {
        let fields = class.fields.iter().map(|it| member(Section::Fields, &it.name.text, it.span, &it.doc));
        Entry {
            superclass: class.superclass.as_ref().map(|superclass| superclass.written()),
            members: fields.chain(class.methods.iter().filter_map(method)).collect(),
            ..entry(&class.name.text, class.header, &class.doc)
        }
    });
    let protocols = file.protocols.iter().map(|protocol| {
        let requirements = protocol.requirements.iter();
        let members = requirements
            .map(|it| member(Section::of(it.side), &it.signature.selector.text, it.signature.span, &it.doc));
        let plain = entry(&protocol.name.text, protocol.header, &protocol.doc);
        Entry { header: format!("Protocol define: {}", plain.header), members: members.collect(), ..plain }
    });
    let aliases = file.aliases.iter().filter(|alias| !alias.internal).map(|alias| {
        let plain = entry(&alias.name.text, alias.span, &alias.doc);
        Entry { header: format!("type {}", plain.header), ..plain }
    });
    let extensions = file.standalones.iter().filter_map(|it| {
        Some(Entry { name: it.class.name.text.clone(), members: vec![method(&it.method)?], ..Entry::default() })
    });
    classes.chain(protocols).chain(aliases).chain(extensions).collect()
}
