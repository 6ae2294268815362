//! Checks aliases, protocols, the names that they share with classes, and the types that signatures show.

use std::collections::{HashMap, HashSet};

use beamtalk_semantics::Input;
use beamtalk_syntax::ast::{Alias, Method, Signature, Type};

use crate::checker::Checker;
use crate::problem::Error;

const CLASS: &str = "a class";
const PROTOCOL: &str = "a protocol";
const ALIAS: &str = "an alias";

impl Checker<'_> {
    pub fn types(&mut self) {
        let file = self.file;
        self.shared_names();
        self.alias_cycles();
        file.aliases.iter().for_each(|alias| self.alias(alias));
        for protocol in &file.protocols {
            if let Some(parent) = &protocol.extending
                && (parent.text == protocol.name.text || !self.is_protocol(&parent.text))
            {
                self.report(Error::UnknownProtocol(parent.text.clone()), parent.span);
            }
            protocol.requirements.iter().for_each(|requirement| self.signature_types(&requirement.signature, true));
        }
    }

    fn shared_names(&mut self) {
        let file = self.file;
        let classes = file.classes.iter().map(|class| (&class.name, CLASS));
        let protocols = file.protocols.iter().map(|protocol| (&protocol.name, PROTOCOL));
        let mut names: Vec<_> = classes.chain(protocols).chain(file.aliases.iter().map(|a| (&a.name, ALIAS))).collect();
        names.sort_by_key(|(name, _)| name.span);
        let own: HashSet<_> = names.iter().map(|(name, sort)| (name.text.as_str(), *sort)).collect();
        let mut defined = HashMap::new();
        for (name, sort) in &names {
            // Defining a name again as what it already is replaces the definition, so the caller judges that.
            let elsewhere = self.sorts(&name.text).find(|other| !own.contains(&(&name.text, *other)));
            if let Some(existing) = defined.insert(&name.text, *sort).or(elsewhere) {
                self.report(Error::NameTaken { name: name.text.clone(), existing }, name.span);
            }
        }
    }

    /// What the name is defined as.
    fn sorts(&self, name: &str) -> impl Iterator<Item = &'static str> + use<> {
        let is_alias = self.hierarchy.alias(name).is_some();
        let sorts = [(PROTOCOL, self.is_protocol(name)), (ALIAS, is_alias), (CLASS, self.class(name).is_some())];
        sorts.into_iter().filter(|(_, is_defined)| *is_defined).map(|(sort, _)| sort)
    }

    fn alias(&mut self, Alias { name, internal, definition, .. }: &Alias) {
        if name.text.len() == 1 {
            return self.report(Error::OneLetterAlias(name.text.clone()), name.span);
        }
        for parameter in definition.names() {
            if parameter.text.len() == 1 && self.class(&parameter.text).is_none() {
                let problem = Error::UnboundParameter { alias: name.text.clone(), parameter: parameter.text.clone() };
                self.report(problem, parameter.span);
            }
        }
        self.shown_type(definition, (!internal).then(|| format!("alias '{}'", name.text)));
    }

    /// A depth-first search on a stack of its own, since a chain of aliases may be of any length.
    fn alias_cycles(&mut self) {
        let own: HashMap<&str, &Alias> =
            self.file.aliases.iter().map(|alias| (alias.name.text.as_str(), alias)).collect();
        let hierarchy = self.hierarchy;
        let (mut visited, mut on_path) = (HashSet::new(), HashSet::new());
        for root in &self.file.aliases {
            let mut path = vec![("", vec![root.name.text.as_str()])];
            while let Some((name, pending)) = path.last_mut() {
                match pending.pop() {
                    None => {
                        on_path.remove(name);
                        path.pop();
                    }
                    Some(next) if on_path.contains(&next) => {
                        let culprit = &own.get(next).unwrap_or(&root).name;
                        self.report(Error::AliasCycle(culprit.text.clone()), culprit.span);
                    }
                    Some(next) if visited.insert(next) => {
                        on_path.insert(next);
                        let pending = hierarchy.alias(next).map_or_else(Vec::new, |alias| alias.definition.names());
                        path.push((next, pending));
                    }
                    Some(_) => {}
                }
            }
        }
    }

    pub fn method_types(&mut self, class: &str, method: &Method) {
        let in_internal_class = || self.class(class).is_some_and(|class| class.modifiers.internal);
        self.signature_types(&method.signature, !method.modifiers.internal && !in_internal_class());
    }

    fn signature_types(&mut self, signature: &Signature, is_public: bool) {
        if self.unit.options.input != Input::File {
            return;
        }
        let parameters = signature.params.iter().filter_map(|param| param.annotation.as_ref());
        for annotation in parameters.chain(&signature.returns) {
            self.shown_type(annotation, is_public.then(|| format!("signature of '{}'", signature.selector.text)));
        }
    }

    /// `public_place` describes where the type stands, if other packages can see that place.
    fn shown_type(&mut self, shown: &Type, public_place: Option<String>) {
        if self.in_library() {
            return;
        }
        for name in shown.names() {
            let class = self.class(&name.text);
            class.iter().for_each(|class| self.class_visibility(class, name.span));
            let is_internal =
                || class.map_or_else(|| self.is_internal_alias(&name.text), |class| class.modifiers.internal);
            if let Some(place) = public_place.clone().filter(|_| is_internal()) {
                self.report(Error::LeakedType { name: name.text.clone(), place }, name.span);
            }
        }
    }

    fn is_internal_alias(&self, name: &str) -> bool {
        self.hierarchy.alias(name).is_some_and(|alias| alias.internal)
    }
}
