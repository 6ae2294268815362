//! What a resolved source says of its names, its sends and the facts that it rests on.

use beamtalk_semantics::analysis::{Analysis, Node};
use beamtalk_semantics::interface::Type;
use beamtalk_semantics::sends::{Receiver, SendKind};
use beamtalk_semantics::{Key, MethodKey, Options, Unit, World};
use beamtalk_syntax::ast::Side;

fn resolved<T>(source: &str, world: &World, read: impl FnOnce(Unit) -> T) -> T {
    read(Unit::resolve(source, &beamtalk_syntax::parse(source).0, &Options::default(), world))
}

fn world(source: &str) -> World {
    resolved(source, &World::default(), |unit| unit.into_world())
}

fn of_last_method<T>(source: &str, read: impl FnOnce(&Analysis) -> T) -> T {
    resolved(source, &World::default(), |unit| read(&unit.methods().last().unwrap().analysis))
}

fn method_key(class: &str, selector: &str) -> MethodKey {
    MethodKey { class: class.into(), side: Side::Instance, selector: selector.into() }
}

/// The receiver and the kind of the outermost send.
fn last_send(method: &str) -> String {
    let word = |shown: String| shown.split(['(', ' ']).next().unwrap().to_owned();
    of_last_method(&format!("Actor subclass: Till\n  {method}"), |analysis| {
        let send = analysis.sends.values().max_by_key(|send| send.within.span.end - send.within.span.start).unwrap();
        format!("{} {}", word(format!("{:?}", send.receiver)), word(format!("{:?}", send.kind)))
    })
}

#[test]
fn each_rule_of_spelling_is_a_kind_of_send() {
    for (method, expected) in [
        ("a => Till spawn", "Class LinkedSpawn"),
        ("a: k => k spawn", "Other Ordinary"),
        ("class a => Other spawn", "Class Ordinary"),
        ("class a => Till spawn", "OwnClass Ordinary"),
        ("a => $a uppercase printString", "Character Ordinary"),
        ("a => Erlang lists", "Class NamesModule"),
        ("a => Erlang superclass", "Class Ordinary"),
        ("a => Erlang lists reverse: #()", "ErlangModule ErlangCall"),
        ("a => Erlang lists printString", "ErlangModule Ordinary"),
        ("a: x => x ifTrue: [1]", "Other Inlined"),
        ("a: x => x ifTrue: x", "Other Special"),
        ("a => self error: 1", "SelfRef Special"),
        ("a => super error: 1", "Super Ordinary"),
        ("a => [:self | self b]", "Other Ordinary"),
        ("a => self b!", "SelfRef Cast"),
    ] {
        assert_eq!(last_send(method), expected, "{method}");
    }
}

#[test]
fn an_edit_outside_a_method_changes_none_of_its_ids() {
    let tables = |above: &str| {
        of_last_method(
            &format!("Value subclass: Till\n{above}  sum: xs => n := 0. xs do: [:x | n := n + x]. n"),
            |analysis| (analysis.bindings.clone(), analysis.sends.keys().copied().collect::<Vec<_>>()),
        )
    };
    assert_eq!(tables("").1.len(), 2);
    assert_eq!(tables(""), tables("  other: y => y size + 1\n"));
}

#[test]
fn one_name_in_two_blocks_is_two_variables_with_their_own_sources() {
    of_last_method("Till >> a => [t :: Till := 1. t := 2. t] value. [t := 3. t] value", |analysis| {
        let sources = analysis.locals.iter().filter(|local| local.name == "t").map(|local| &local.sources);
        let annotated = sources.map(|all| all.iter().map(|source| source.annotation.is_some()).collect::<Vec<_>>());
        assert_eq!(annotated.collect::<Vec<_>>(), [vec![true, false], vec![false]]);
    });
}

#[test]
fn a_half_typed_method_still_has_a_meaning() {
    of_last_method("Value subclass: Till\n  a: xs => xs collect: [:x | self at: x put: ", |analysis| {
        assert!(analysis.sends.iter().any(|(id, send)| {
            matches!((analysis.nodes.node(*id), send.receiver, &send.kind),
                (Node::Message(message), Receiver::SelfRef, SendKind::Ordinary) if message.selector.text == "at:put:")
        }));
    });
}

#[test]
fn an_interface_has_type_trees_and_ignores_bodies_docs_and_places() {
    let source = "Value subclass: Box(E)\n  at: i :: List(E) -> E | Nil => self.x := i";
    let named = |name: &str| Type::Named(name.into(), Vec::new());
    resolved(source, &World::default(), |unit| {
        let signature = &unit.hierarchy.method("Box", Side::Instance, "at:").unwrap().signature;
        assert_eq!(signature.params[0].annotation, Some(Type::Named("List".into(), vec![named("E")])));
        assert_eq!(signature.returns, Some(Type::Union(vec![named("E"), named("Nil")])));
        assert_eq!(unit.hierarchy.class("Box").unwrap().type_params[0].name, "E");
    });
    let (before, after) =
        (world(source), world("\nValue subclass: Box(E)\n  /// New.\n  at: i :: List(E) -> E|Nil => i"));
    let is_same = |key| before.get(&key) == after.get(&key);
    assert!(is_same(Key::Class("Box".into())) && is_same(Key::Method(method_key("Box", "at:"))));
    assert!(!is_same(Key::Conduct(method_key("Box", "at:"))));
}

#[test]
fn a_class_that_is_defined_again_loses_its_methods_in_the_new_world_only() {
    let before = world("Value subclass: Till\n  old => 1");
    let after = resolved("Value subclass: Till", &before, |unit| unit.into_world());
    let old = Key::Method(method_key("Till", "old"));
    assert!(before.get(&old).is_some() && after.get(&old).is_none());
}

#[test]
fn a_lookup_records_the_classes_that_lack_the_method_too() {
    resolved("Shape subclass: Square", &world("Value subclass: Shape\n  area => 1"), |unit| {
        assert_eq!(unit.hierarchy.lookup("Square", Side::Instance, "area").unwrap().0.name, "Shape");
        let read = unit.hierarchy.facts_read();
        assert!(["Square", "Shape"].iter().all(|class| read.contains(&Key::Method(method_key(class, "area")))));
        assert!(!read.contains(&Key::Conduct(method_key("Shape", "area"))));
    });
}
