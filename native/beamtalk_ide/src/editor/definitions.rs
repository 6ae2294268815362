//! What a file defines, with all that an editor shows of it.

use beamtalk_check::updater;
use beamtalk_syntax::ast::{self, Doc, FieldKind, File, Name, Side, Signature, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Class,
    Protocol,
    Alias,
    /// On the class side, a class variable.
    Field,
    Method,
    Requirement,
    /// A reader, a `with…:` or the constructor. Its places are those of its fields. An actor has none.
    Generated,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub sort: Sort,
    /// A run-time name, a field's name or a whole selector.
    pub name: String,
    /// The class or protocol that it is, or is a member of.
    pub owner: String,
    pub side: Side,
    /// Where the name, or each keyword, is.
    pub parts: Vec<Span>,
    /// Without the doc comment.
    pub span: Span,
    /// On one line.
    pub header: String,
    pub doc: Option<String>,
    /// Each name, and its part of the header.
    pub parameters: Vec<(String, String)>,
}

impl Definition {
    pub fn is_type(&self) -> bool {
        matches!(self.sort, Sort::Class | Sort::Protocol | Sort::Alias)
    }

    pub fn has_selector(&self) -> bool {
        matches!(self.sort, Sort::Method | Sort::Requirement | Sort::Generated)
    }

    pub fn plain_name(&self) -> &str {
        if self.is_type() { plain(&self.name) } else { &self.name }
    }

    /// `Till` or `Till class`.
    pub fn owner_text(&self) -> String {
        format!("{}{}", plain(&self.owner), if self.side == Side::Class { " class" } else { "" })
    }
}

/// A run-time name without its package.
pub(crate) fn plain(name: &str) -> &str {
    name.rsplit('@').next().unwrap_or(name)
}

pub(crate) fn definitions(text: &str, file: &File) -> Vec<Definition> {
    let reader = Reader(text);
    let mut all = Vec::new();
    for class in &file.classes {
        let owner = &class.name.text;
        all.push(reader.named(Sort::Class, owner, &class.name, (class.span, class.header), &class.doc));
        all.extend(class.fields.iter().map(|field| reader.field(owner, field)));
        all.extend(class.methods.iter().map(|method| reader.method(owner, method)));
        let is_written = |made: &Definition| {
            class.methods.iter().any(|own| own.side == made.side && own.signature.selector.text == made.name)
        };
        all.extend(reader.generated(class).into_iter().filter(|made| !is_written(made)));
    }
    for protocol in &file.protocols {
        let owner = &protocol.name.text;
        all.push(reader.named(Sort::Protocol, owner, &protocol.name, (protocol.span, protocol.header), &protocol.doc));
        all.extend(protocol.requirements.iter().map(|each| Definition {
            sort: Sort::Requirement,
            ..reader.signature(owner, each.side, &each.signature, each.span, &each.doc)
        }));
    }
    for alias in &file.aliases {
        all.push(reader.named(Sort::Alias, &alias.name.text, &alias.name, (alias.span, alias.span), &alias.doc));
    }
    for each in &file.standalones {
        all.push(Definition {
            span: each.class.span().to(each.method.span),
            ..reader.method(&each.class.written(), &each.method)
        });
    }
    all.sort_by_key(|each| each.span.start);
    all
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn line(&self, span: Span) -> String {
        span.text(self.0).lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    fn named(
        &self,
        sort: Sort,
        owner: &str,
        name: &Name,
        (span, header): (Span, Span),
        doc: &Option<Doc>,
    ) -> Definition {
        Definition {
            sort,
            name: name.text.clone(),
            owner: owner.into(),
            side: Side::Instance,
            parts: vec![name.span],
            span,
            header: self.line(header),
            doc: doc.as_ref().map(|doc| doc.text.clone()),
            parameters: Vec::new(),
        }
    }

    fn field(&self, owner: &str, field: &ast::Field) -> Definition {
        let side = if field.kind == FieldKind::ClassState { Side::Class } else { Side::Instance };
        Definition { side, ..self.named(Sort::Field, owner, &field.name, (field.span, field.span), &field.doc) }
    }

    fn method(&self, owner: &str, method: &ast::Method) -> Definition {
        self.signature(owner, method.side, &method.signature, method.span, &method.doc)
    }

    fn signature(&self, owner: &str, side: Side, signature: &Signature, span: Span, doc: &Option<Doc>) -> Definition {
        let parameters = signature.parts.iter().zip(&signature.params).map(|(keyword, param)| {
            let end = param.annotation.as_ref().map_or(param.name.span, |annotation| annotation.span);
            (param.name.text.clone(), self.line(keyword.to(end)))
        });
        let named = self.named(Sort::Method, owner, &signature.selector, (span, span.to(signature.span)), doc);
        Definition { side, parts: signature.parts.clone(), parameters: parameters.collect(), ..named }
    }

    fn generated(&self, class: &ast::Class) -> Vec<Definition> {
        let fields: Vec<&ast::Field> =
            class.fields.iter().filter(|field| field.kind != FieldKind::ClassState).collect();
        let annotated = |field: &ast::Field, sign: &str| {
            field
                .annotation
                .as_ref()
                .map(|annotation| format!(" {sign} {}", self.line(annotation.span)))
                .unwrap_or_default()
        };
        let parameter = |keyword: &str, field: &ast::Field| {
            (field.name.text.clone(), format!("{keyword} {}{}", field.name.text, annotated(field, "::")))
        };
        let base = |field| Definition { sort: Sort::Generated, ..self.field(&class.name.text, field) };
        let mut all = Vec::new();
        for field in &fields {
            let copier = updater(&field.name.text);
            let value = parameter(&copier, field);
            all.push(Definition { header: format!("{}{}", field.name.text, annotated(field, "->")), ..base(field) });
            all.push(Definition {
                name: copier,
                header: format!("{} -> Self", value.1),
                parameters: vec![value],
                ..base(field)
            });
        }
        if let Some(first) = fields.first() {
            let keywords: Vec<String> = fields.iter().map(|field| format!("{}:", field.name.text)).collect();
            let parameters: Vec<_> =
                keywords.iter().zip(&fields).map(|(keyword, field)| parameter(keyword, field)).collect();
            let header = parameters.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");
            all.push(Definition {
                name: beamtalk_syntax::keyword_selector(&keywords).unwrap_or_else(|| keywords.concat()),
                side: Side::Class,
                parts: fields.iter().map(|field| field.name.span).collect(),
                header: format!("class {header} -> {}", plain(&class.name.text)),
                doc: None,
                parameters,
                ..base(first)
            });
        }
        all
    }
}
