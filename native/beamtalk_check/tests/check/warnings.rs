use crate::assert_sound;

#[test]
fn code_without_effect() {
    assert_found!(
        "Tools >> a => ^1. 2",
        "[:x | x := x]",
        "Actor subclass: A\n  state: n\n  a => self.n := self.n",
        "true ifTrue: [1]"
    );
    assert_sound(&["Actor subclass: A\n  state: n\n  a => n := n", "Tools >> a => x ifTrue: [^1]. 2"]);
}

#[test]
fn print_on() {
    assert_found!("Value subclass: A\n  printOn: out => out");
    assert_sound(&["Value subclass: A\n  printOn: out => out\n  printString => self printOn: 1"]);
}

#[test]
fn unknown_names() {
    assert_found!(
        "Wroker spawn",
        "Erlang lsits seq: 1",
        "Erlang lists seq: 1",
        "Erlang lists sek: 1 to: 2",
        "Actor subclass: A\n  state: count\n  classState: made\n  a => self.cuont + self.made",
    );
    assert_sound(&["Transcript show: Printable", "Erlang lists seq: 1 to: 2", "x asType: Whatever"]);
}

#[test]
fn declarations() {
    assert_found!(
        "/// Lost.\n\nObject subclass: A",
        "Value subclass: A\n  field: yourself\n  isNil => true\n  class ifNil: x => x",
        "Integer >> + other => other",
        "Token >> = other => other",
        "Hidden name",
        "Actor subclass: A\n  state: n\n  state: n",
        "Worker subclass: A\n  initialize => super initialize",
        "Value subclass: A handleScope: #node",
        "Object subclass: A native: a\n  size => self delegate",
        "Supervisor subclass: A\n  class children => #(Worker, Keeper)",
        "DynamicSupervisor subclass: A\n  class childClass => Worker",
    );
}

#[test]
fn habits() {
    assert_found!(
        "7 // 2",
        "Tools >> half: n by: d => n // d",
        "x ifFalse: [1] ifTrue: [2]",
        "[x] whileTrue",
        "[x] ifCurtailed: [1]",
        "Object subclass: #A",
        "1_000 + 0xFF",
    );
    assert_sound(&["7 // the days of a week", "\"a\" // 2", "Tools >> ifFalse: a ifTrue: b => a ifFalse: 1 ifTrue: b"]);
}
