//! The classes, packages and Erlang modules among which the tests' sources are checked.

use beamtalk_check::{AliasFacts, Environment, ErlangModule, Note};
use beamtalk_ir::hierarchy::{ClassFacts, Hierarchy, MethodFacts};
use beamtalk_syntax::ast::{Class, FieldKind, File, Side};
use beamtalk_syntax::{Severity, parse};

const LIBRARY: &str = "
abstract nil subclass: ProtoObject
ProtoObject subclass: Object
  sealed yourself => self
Object subclass: Value
  class sealed new => 1
Object subclass: Actor
  class sealed spawn => 1
  class supervisionPolicy => #temporary
Object subclass: Supervisor
Object subclass: DynamicSupervisor
Object subclass: Erlang
Value subclass: TestCase
sealed Value subclass: Integer
sealed Value subclass: Result
";

const DEPENDENCY: &str = "
internal Object subclass: Lexer
Value subclass: Token
  field: text
  internal raw => 1
Actor subclass: Worker
Actor subclass: Keeper
  class supervisionPolicy => #permanent
abstract Value subclass: Shape
Object subclass: Tools
Object subclass: Handle native: handle
Object subclass: Factory
  class new => 1
Object subclass: Hidden
";

pub struct World {
    /// Each class with its package. An earlier one hides a later one.
    classes: Vec<(Class, &'static str)>,
}

impl World {
    pub fn around(file: &File) -> Self {
        let packages = [
            (file.classes.clone(), "app"),
            (parse(DEPENDENCY).0.classes, "json"),
            (parse(LIBRARY).0.classes, "stdlib"),
        ];
        let classes = packages.into_iter().flat_map(|(all, package)| all.into_iter().map(move |one| (one, package)));
        Self { classes: classes.collect() }
    }

    fn find(&self, name: &str) -> Option<&(Class, &'static str)> {
        self.classes.iter().find(|(class, _)| class.name.text == name)
    }
}

impl Hierarchy for World {
    fn class(&self, name: &str) -> Option<ClassFacts> {
        let (class, package) = self.find(name)?;
        let names = |of_class: bool| {
            let fields = class.fields.iter().filter(|field| (field.kind == FieldKind::ClassState) == of_class);
            fields.map(|field| field.name.text.clone()).collect()
        };
        Some(ClassFacts {
            name: name.into(),
            superclass: class.superclass.as_ref().map(|superclass| superclass.written()),
            modifiers: class.modifiers,
            package: Some(package.to_string()),
            native: class.native.as_ref().map(|module| module.text.clone()),
            fields: names(false),
            class_vars: names(true),
        })
    }

    fn method(&self, class: &str, side: Side, selector: &str) -> Option<MethodFacts> {
        let mut methods = self.find(class)?.0.methods.iter();
        let method = methods.find(|method| method.side == side && method.signature.selector.text == selector)?;
        Some(MethodFacts { modifiers: method.modifiers, ..MethodFacts::default() })
    }
}

impl Environment for World {
    fn is_protocol(&self, name: &str) -> bool {
        name == "Printable"
    }

    fn alias(&self, name: &str) -> Option<AliasFacts> {
        (name == "Secret").then(|| AliasFacts { internal: true, definition: "Integer | Loop".into() })
    }

    fn is_library_class(&self, name: &str) -> bool {
        self.classes.iter().any(|(class, package)| class.name.text == name && *package == "stdlib")
    }

    fn is_global(&self, name: &str) -> bool {
        name == "Hidden"
    }

    fn note(&self, written: &str) -> Option<Note> {
        let message = "Unknown package 'xml'".into();
        written.starts_with("xml@").then_some(Note { severity: Severity::Error, message, help: None })
    }

    fn erlang_module(&self, name: &str) -> ErlangModule {
        match name {
            "lists" => ErlangModule::Exports(vec![("seq".into(), 3), ("seq".into(), 2)]),
            _ => ErlangModule::Missing,
        }
    }

    fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|(class, _)| class.name.text.clone()).collect()
    }
}
