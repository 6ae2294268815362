//! The classes, packages and Erlang modules among which the tests' sources are checked.

use beamtalk_semantics::{ErlangModule, Note, Options, Unit, World};
use beamtalk_syntax::{Severity, parse};

const LIBRARY: &str = "
abstract nil subclass: ProtoObject
ProtoObject subclass: Object
  sealed yourself => self
  printString => 1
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
Protocol define: Printable
  printString -> String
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
internal type Secret = Integer | Loop
";

pub fn world() -> World {
    let declare = |world, (package, source): (&str, &str)| {
        let options = Options { package: Some(package.into()), ..Options::default() };
        Unit::resolve(source, &parse(source).0, &options, &world).into_world()
    };
    [("stdlib", LIBRARY), ("json", DEPENDENCY)].into_iter().fold(World::default(), declare)
}

pub fn options() -> Options {
    let note = Note { severity: Severity::Error, message: "Unknown package 'xml'".into(), help: None };
    let lists = ErlangModule::Exports(vec![("seq".into(), 3), ("seq".into(), 2)]);
    Options {
        package: Some("app".into()),
        globals: vec!["Hidden".into()],
        notes: [("xml@Parser".into(), note)].into(),
        erlang_modules: [("lists".into(), lists), ("lsits".into(), ErlangModule::Missing)].into(),
        ..Options::default()
    }
}
