//! Every error and warning of this crate: its wording, its category and what to do about it.

use beamtalk_semantics::{Kind, Note};
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic};

use crate::expect::category_names;

pub trait Problem {
    fn at(self, span: Span) -> Diagnostic;

    /// Whether it leaves nothing that could be compiled and run.
    fn is_fatal(&self) -> bool {
        false
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Unknown @expect category '{0}'")]
    UnknownCategory(String),
    #[error("Primitives can only be declared in the standard library")]
    PrimitiveOutsideLibrary,
    #[error("A primitive can only stand in a method")]
    PrimitiveOutsideMethod,
    #[error("A primitive must be the whole body of its method")]
    PrimitiveBesideCode,
    #[error("@intrinsic needs a name")]
    NamelessIntrinsic,
    #[error("Unknown intrinsic '{name}'")]
    UnknownIntrinsic { name: String, nearest: Option<String> },

    #[error("Multiple classes in one file is not supported")]
    SecondClass,
    #[error("Multiple protocols in one file is not supported")]
    SecondProtocol,
    #[error("A class and a protocol cannot be in one file")]
    ClassAndProtocol,

    #[error("The name '{0}' starts with '__', which is reserved")]
    ReservedName(String),
    #[error("The name '{0}' is bound twice in one pattern")]
    BoundTwice(String),
    #[error("Two parameters are called '{0}'")]
    DuplicateParameter(String),

    #[error("Duplicate method '{selector}' in {class}")]
    DuplicateMethod { class: String, selector: String },
    #[error("Cannot define '{0}': equality is never a message")]
    EqualityMethod(String),
    #[error("A class cannot be named 'Self'")]
    NamedSelf,
    #[error("The class '{0}' would be its own ancestor")]
    OwnAncestor(String),
    #[error("Cannot subclass sealed class '{0}'")]
    SealedClass(String),
    #[error("Cannot override sealed method '{selector}' of {owner}")]
    SealedMethod { owner: String, selector: String },
    #[error("'{keyword}' is not allowed in the {kind:?} class {class}")]
    WrongFieldKeyword { class: String, kind: Kind, keyword: &'static str },
    #[error("The native actor {0} cannot declare 'state:'")]
    NativeState(String),
    #[error("Every exception keeps something of its own under the name '{0}'")]
    ExceptionField(String),
    #[error("The fields '{first}' and '{second}' would both have the method '{selector}'")]
    SameUpdater { first: String, second: String, selector: String },
    #[error("Cannot assign to field '{field}' of the Value class {class}: values are immutable")]
    AssignsValueField { class: String, field: String, updater: String },
    #[error("'{name}' is not a class variable of {class}")]
    NotAClassVariable { class: String, name: String, nearest: Option<String> },
    #[error("The method '{0}' of a Value is declared to answer Nil, so it can have no effect")]
    ValueAnswersNil(String),
    #[error("Cannot delegate to '{0}': it is a reserved word in Erlang")]
    ReservedFunction(String),
    #[error("Invalid supervisionPolicy {0}")]
    BadPolicy(String),

    #[error("Cannot instantiate abstract class {0}")]
    CreatesAbstract(String),
    #[error("The actor class {class} must use {instead}, not {selector}")]
    NewActor { class: String, selector: String, instead: &'static str },
    #[error("The Object-kind class {class} cannot be instantiated with '{selector}'")]
    NewObject { class: String, selector: String },
    #[error("The native class {class} cannot be instantiated with '{selector}'")]
    NewNative { class: String, selector: String },
    #[error("The built-in class {class} cannot be instantiated with '{selector}'")]
    NewBuiltIn { class: String, selector: String },
    #[error("Cannot cast to the Value class {0}: only actors take '!'")]
    CastToValue(String),

    #[error("The block of '{selector}' must take {expected}, but it takes {found}")]
    BlockParameters { selector: String, expected: &'static str, found: usize, example: &'static str },
    #[error("'{selector}' expects a {class}, not {found}")]
    LiteralArgument { selector: String, class: &'static str, found: String, instead: Option<String> },
    #[error("The block for the class method '{selector}' must take {expected} parameters, but it takes {found}")]
    BuiltMethodParameters { selector: String, expected: usize, found: usize },

    #[error("A match needs at least one arm")]
    NoArms,
    #[error("A pattern cannot test for Character")]
    CharacterPattern,
    #[error("Unknown constructor pattern '{class} {selector}'")]
    UnknownConstructor { class: String, selector: String },
    #[error("Non-exhaustive match: there is no arm for 'Result {0}'")]
    MissingResultArm(&'static str),
    #[error("Unknown segment specifier '{name}'")]
    UnknownSpecifier { name: String, known: String },
    #[error("The segment specifier '{second}' conflicts with '{first}'")]
    ConflictingSpecifiers { first: String, second: String },
    #[error("A utf8 segment cannot have a size")]
    SizedCharacter,
    #[error("A segment's size cannot be negative")]
    NegativeSize,
    #[error("A binary segment without a size must come last")]
    UnsizedBinary,

    #[error("The alias '{0}' has a one-letter name, which is how type parameters are written")]
    OneLetterAlias(String),
    #[error("Unbound type parameter '{parameter}' in the alias '{alias}'")]
    UnboundParameter { alias: String, parameter: String },
    #[error("The alias '{0}' is defined in terms of itself, in a cycle")]
    AliasCycle(String),
    #[error("The name '{name}' is already defined as {existing}")]
    NameTaken { name: String, existing: &'static str },
    #[error("Cannot extend unknown protocol '{0}'")]
    UnknownProtocol(String),

    #[error("The class '{class}' is internal to package '{package}'")]
    InternalClass { class: String, package: String },
    #[error("The method '{selector}' of {class} is internal to package '{package}'")]
    InternalMethod { class: String, selector: String, package: String },
    #[error("The internal type '{name}' appears in the public {place}")]
    LeakedType { name: String, place: String },
}

impl Error {
    fn category(&self) -> Category {
        use Error::*;
        match self {
            UnknownCategory(_)
            | PrimitiveOutsideLibrary
            | PrimitiveOutsideMethod
            | NamelessIntrinsic
            | UnknownIntrinsic { .. } => Category::Directive,
            ReservedName(_) | BoundTwice(_) | DuplicateParameter(_) | NotAClassVariable { .. } => Category::Name,
            PrimitiveBesideCode => Category::Primitive,
            SealedClass(_) | SealedMethod { .. } => Category::Inheritance,
            AssignsValueField { .. } | ValueAnswersNil(_) | BlockParameters { .. } | LiteralArgument { .. } => {
                Category::Type
            }
            CreatesAbstract(_) | NewObject { .. } | NewNative { .. } | NewBuiltIn { .. } | CastToValue(_) => {
                Category::Type
            }
            WrongFieldKeyword { .. } | MissingResultArm(_) => Category::Type,
            NewActor { .. } => Category::ActorNew,
            NoArms
            | CharacterPattern
            | UnknownConstructor { .. }
            | UnknownSpecifier { .. }
            | ConflictingSpecifiers { .. }
            | SizedCharacter
            | NegativeSize
            | UnsizedBinary => Category::Pattern,
            InternalClass { .. } | InternalMethod { .. } | LeakedType { .. } => Category::Visibility,
            _ => Category::Declaration,
        }
    }

    fn help(self) -> Option<String> {
        use Error::*;
        Some(match self {
            UnknownCategory(_) => format!("the categories are {}", category_names().collect::<Vec<_>>().join(", ")),
            PrimitiveOutsideLibrary => "to call Erlang, write `Erlang module function: argument`".into(),
            SecondClass | SecondProtocol | ClassAndProtocol => "move this one to a file of its own".into(),
            ReservedName(name) => format!("write '_{}'", name.trim_start_matches('_')),
            BoundTwice(_) => "use two names; a guard can compare them: `when: [a =:= b]`".into(),
            EqualityMethod(_) => "define 'equals:' instead".into(),
            SealedClass(class) => format!("keep one in a field, or add methods with `{class} >> selector => ...`"),
            WrongFieldKeyword { kind: Kind::Value, .. } => {
                "write 'field:', or subclass Actor for state that changes".into()
            }
            WrongFieldKeyword { kind: Kind::Actor, .. } => "write 'state:'".into(),
            WrongFieldKeyword { kind: Kind::Object, .. } => {
                "subclass Value and write 'field:', or subclass Actor and write 'state:'".into()
            }
            ExceptionField(_) => "choose another name, such as 'cause'".into(),
            NativeState(_) => "its Erlang module keeps the state".into(),
            AssignsValueField { updater, .. } => format!("`self {updater} value` answers a changed copy"),
            NotAClassVariable { nearest: None, name, .. } => {
                format!("a class method has no instance fields; declare `classState: {name} = nil`")
            }
            UnknownIntrinsic { nearest, .. } => return nearest.map(|name| format!("did you mean `{name}`?")),
            ValueAnswersNil(_) => "answer a changed copy, or make the class an Actor".into(),
            ReservedFunction(_) => "the first keyword names the Erlang function; choose another".into(),
            BadPolicy(_) => "write #permanent, #transient or #temporary".into(),
            CreatesAbstract(_) => "use one of its subclasses".into(),
            NewActor { class, instead, .. } => format!("write `{class} {instead}`"),
            NewObject { .. } => "subclass Value for data, or write a class method that sends `self new`".into(),
            NewNative { .. } => "use one of its class methods".into(),
            NewBuiltIn { .. } => "write a literal".into(),
            CastToValue(_) => "leave out the '!'".into(),
            BlockParameters { example, .. } => format!("write {example}"),
            LiteralArgument { instead, .. } => format!("write {}", instead?),
            BuiltMethodParameters { .. } => "the first is `:self`, and one follows for each argument".into(),
            CharacterPattern => "a character is an Integer when the program runs: write `Integer`".into(),
            UnknownConstructor { class, .. } => {
                format!("only `Result ok:` and `Result error:` exist; `x :: {class}` tests for a class")
            }
            MissingResultArm(selector) => format!("add `Result {selector} x -> ...` or `_ -> ...`"),
            UnknownSpecifier { known, .. } => format!("the specifiers are {known}"),
            OneLetterAlias(_) => "choose a longer name".into(),
            UnboundParameter { .. } => "an alias has no parameters; name a type here".into(),
            NameTaken { .. } => "classes, protocols and aliases share one set of names".into(),
            LeakedType { .. } => "make this internal too, or make the type public".into(),
            _ => return None,
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("Unreachable code after '^'")]
    Unreachable,
    #[error("Self-assignment of '{0}' has no effect")]
    SelfAssignment(String),
    #[error("The condition is always {0}")]
    ConstantCondition(String),
    #[error("This doc comment is not attached to anything")]
    StrayDoc,
    #[error("Unresolved class '{name}'")]
    UnresolvedClass { name: String, nearest: Option<String> },
    #[error("Unknown Erlang module '{0}'")]
    UnresolvedModule(String),
    #[error("The Erlang module '{module}' has no function '{function}'")]
    UnresolvedFunction { module: String, function: String, near: String },
    #[error("{module}:{function} does not take {found}")]
    ErlangArity { module: String, function: String, found: String, known: String },
    #[error("{class} has no field '{name}'")]
    UnknownField { class: String, name: String, nearest: Option<String> },
    #[error("'{name}' is a class variable of {class}, and only class methods can reach it")]
    ClassVariableInInstance { class: String, name: String },
    #[error("The field '{0}' is declared twice")]
    DuplicateField(String),
    #[error("'{0}' is part of the language, so sending it does not reach this definition")]
    NeverReached(String),
    #[error("'{0}' is not an operator, so no comparison reaches this definition")]
    ForeignEquality(String),
    #[error("The workspace binding '{0}' shadows class {0}")]
    ShadowedClass(String),
    #[error("'super initialize' is not needed: every ancestor's 'initialize' has already run")]
    SuperInitialize,
    #[error("'handleScope:' has no effect on the {0:?} class {1}")]
    NeedlessHandleScope(Kind, String),
    #[error("The delegating method '{0}' has no return type")]
    UntypedDelegate(String),
    #[error("{0} does not state its supervisionPolicy, so it is never restarted")]
    DefaultPolicy(String),

    #[error("'//' starts a comment, so this does not divide")]
    SlashesDivide { divisor: String },
    #[error("There is no '{selector}'")]
    ForeignSelector { selector: String, instead: &'static str },
    #[error("Printing does not send 'printOn:'")]
    PrintOn,
    #[error("{0} is not one number: it sends a message to the digits at its start")]
    ForeignNumber(String),
    #[error("{{{0}}} is interpolated, so the string has {0} without the braces")]
    InterpolatedCount(String),
}

impl Warning {
    fn category(&self) -> Category {
        use Warning::*;
        match self {
            Unreachable | SelfAssignment(_) | ConstantCondition(_) => Category::NoEffect,
            UnresolvedClass { .. } => Category::UnresolvedClass,
            UnresolvedModule(_) | UnresolvedFunction { .. } => Category::UnresolvedFfi,
            ErlangArity { .. } => Category::ArityMismatch,
            UnknownField { .. } | ClassVariableInInstance { .. } => Category::Type,
            ShadowedClass(_) => Category::ShadowedClass,
            UntypedDelegate(_) => Category::TypeAnnotation,
            NeedlessHandleScope(..) => Category::Sendability,
            ForeignSelector { .. } | ForeignNumber(_) | PrintOn => Category::Dnu,
            InterpolatedCount(_) => Category::Interpolation,
            SlashesDivide { .. } => Category::Comment,
            StrayDoc | NeverReached(_) | ForeignEquality(_) | DuplicateField(_) | SuperInitialize
            | DefaultPolicy(_) => Category::Declaration,
        }
    }

    fn help(self) -> Option<String> {
        use Warning::*;
        Some(match self {
            StrayDoc => "put it directly above a declaration, field or method, or write '//'".into(),
            UnresolvedFunction { near, .. } => format!("did you mean '{near}'?"),
            ErlangArity { known, .. } => format!("the module has {known}"),
            ClassVariableInInstance { name, .. } => {
                format!("define `class {name} => self.{name}` and send `self class {name}`")
            }
            ForeignEquality(_) => "define 'equals:' instead".into(),
            NeverReached(_) => "choose another name".into(),
            SuperInitialize => "leave it out, or it will run twice".into(),
            UntypedDelegate(_) => "write `-> Type` before '=>'".into(),
            DefaultPolicy(_) => "give it `class supervisionPolicy => #permanent`, or #transient or #temporary".into(),
            SlashesDivide { divisor } => format!("write `div: {divisor}` for an Integer, or `/ {divisor}` for a Float"),
            InterpolatedCount(digits) => format!(r"write \{{{digits}\}} for a count in a pattern"),
            ForeignSelector { instead, .. } => instead.into(),
            PrintOn => "define `printString`, which answers the text".into(),
            ForeignNumber(_) => "write digits without separators, and other bases as in 16rFF or 2r1010".into(),
            _ => return None,
        })
    }
}

impl Problem for Error {
    fn is_fatal(&self) -> bool {
        use Error::*;
        let has_meaning = matches!(
            self,
            ReservedName(_)
                | NotAClassVariable { .. }
                | DuplicateMethod { .. }
                | EqualityMethod(_)
                | ReservedFunction(_)
                | BadPolicy(_)
                | NoArms
                | CharacterPattern
        );
        !has_meaning && !Category::EXPECTABLE.contains(&self.category())
    }

    fn at(self, span: Span) -> Diagnostic {
        let plain = Diagnostic::error(self.category(), &self, span);
        match self {
            Error::NotAClassVariable { nearest: Some(name), .. } => plain.with_spelling(Some(&name)),
            _ => Diagnostic { help: self.help(), ..plain },
        }
    }
}

impl Problem for Warning {
    fn at(self, span: Span) -> Diagnostic {
        let plain = Diagnostic::warning(self.category(), &self, span);
        match self {
            Warning::UnresolvedClass { nearest, .. } | Warning::UnknownField { nearest, .. } => {
                plain.with_spelling(nearest.as_deref())
            }
            _ => Diagnostic { help: self.help(), ..plain },
        }
    }
}

impl Problem for Note {
    fn at(self, span: Span) -> Diagnostic {
        Diagnostic {
            severity: self.severity,
            help: self.help,
            ..Diagnostic::error(Category::Visibility, self.message, span)
        }
    }
}
