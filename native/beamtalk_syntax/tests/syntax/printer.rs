//! Writes a tree back as source, in a form that shows its shape and parses to the same tree.

use beamtalk_syntax::ast::*;

fn joined<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn optional<T>(prefix: &str, item: &Option<T>, print: impl Fn(&T) -> String) -> String {
    item.as_ref().map_or(String::new(), |item| format!("{prefix}{}", print(item)))
}

fn in_parentheses<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    if items.is_empty() { String::new() } else { format!("({})", joined(items, ", ", print)) }
}

fn name(name: &Name) -> String {
    name.text.clone()
}

pub fn file(file: &File) -> String {
    let statements = (!file.statements.is_empty()).then(|| body(&file.statements));
    let items = (statements.into_iter())
        .chain(file.aliases.iter().map(alias))
        .chain(file.protocols.iter().map(protocol))
        .chain(file.classes.iter().map(class))
        .chain(file.standalones.iter().map(|one| format!("{} >> {}", one.class.written(), method(&one.method))));
    items.collect::<Vec<_>>().join("\n")
}

fn alias(alias: &Alias) -> String {
    let internal = if alias.internal { "internal " } else { "" };
    format!("{internal}type {} = {}", alias.name.text, annotation(&alias.definition))
}

fn protocol(protocol: &Protocol) -> String {
    let requirement = |one: &Requirement| format!("\n  {}{}", side(one.side), signature(&one.signature));
    format!(
        "Protocol define: {}{}{}{}",
        protocol.name.text,
        in_parentheses(&protocol.type_params, type_param),
        optional(" extending: ", &protocol.extending, name),
        joined(&protocol.requirements, "", requirement)
    )
}

fn class(class: &Class) -> String {
    let member =
        |expects: &[Expect], text: String| format!("\n  {}{text}", joined(expects, "", |one| expect(one) + "\n  "));
    format!(
        "{}{}{} subclass: {}{}{}{}{}{}",
        modifiers(class.modifiers),
        class.superclass.as_ref().map_or("nil".into(), ClassRef::written),
        in_parentheses(&class.superclass_arguments, annotation),
        class.name.text,
        in_parentheses(&class.type_params, type_param),
        optional(" native: ", &class.native, name),
        optional(" handleScope: ", &class.handle_scope, |scope| symbol(&scope.text)),
        joined(&class.fields, "", |one| member(&one.expects, field(one))),
        joined(&class.methods, "", |one| member(&one.expects, method(one)))
    )
}

fn modifiers(Modifiers { is_abstract, sealed, typed, internal }: Modifiers) -> String {
    let words = [(is_abstract, "abstract "), (sealed, "sealed "), (typed, "typed "), (internal, "internal ")];
    words.iter().filter(|(present, _)| *present).map(|(_, word)| *word).collect()
}

fn side(side: Side) -> &'static str {
    if side == Side::Class { "class " } else { "" }
}

fn type_param(param: &TypeParam) -> String {
    name(&param.name) + &optional(" :: ", &param.bound, name)
}

fn field(field: &Field) -> String {
    let keyword = match field.kind {
        FieldKind::State => "state:",
        FieldKind::Field => "field:",
        FieldKind::ClassState => "classState:",
    };
    let (annotation, default) =
        (optional(" :: ", &field.annotation, annotation), optional(" = ", &field.default, expr));
    format!("{keyword} {}{annotation}{default}", field.name.text)
}

pub fn method(method: &Method) -> String {
    let header = modifiers(method.modifiers) + side(method.side) + &signature(&method.signature);
    // On a line of its own, an `@expect` cannot be taken for the next member's.
    format!("{header} => {}", body(&method.body).replace(". @expect", ".\n    @expect"))
}

fn signature(signature: &Signature) -> String {
    parts(&signature.selector, &signature.params, param) + &optional(" -> ", &signature.returns, annotation)
}

fn parts<T>(selector: &Name, arguments: &[T], print: impl Fn(&T) -> String) -> String {
    let pairs: Vec<_> = selector.text.split_inclusive(':').zip(arguments).collect();
    match arguments {
        [] => name(selector),
        [only] => format!("{} {}", selector.text, print(only)),
        _ => joined(&pairs, " ", |(keyword, argument)| format!("{keyword} {}", print(argument))),
    }
}

fn param(param: &Param) -> String {
    name(&param.name) + &optional(" :: ", &param.annotation, annotation)
}

fn annotation(written: &Type) -> String {
    match &written.kind {
        TypeKind::Named(class, arguments) => name(class) + &in_parentheses(arguments, annotation),
        TypeKind::ClassOf(class) => format!("{} class", class.text),
        TypeKind::Symbol(text) => symbol(text),
        TypeKind::Union(parts) => format!("({})", joined(parts, " | ", annotation)),
        TypeKind::Intersection(parts) => format!("({})", joined(parts, " & ", annotation)),
        TypeKind::Difference(parts) => format!("({})", joined(parts, " \\ ", annotation)),
    }
}

fn expect(expect: &Expect) -> String {
    format!("@expect {}{}", expect.category.text, optional(" ", &expect.reason, |reason| string(reason)))
}

fn body(statements: &[Statement]) -> String {
    let mut text = String::new();
    for statement in statements {
        if !text.is_empty() {
            text += if text.ends_with('!') { " " } else { ". " };
        }
        text += &match statement {
            Statement::Expr(inner) => expr(inner),
            Statement::Expect(inner) => expect(inner),
        };
    }
    text
}

fn message(message: &Message) -> String {
    parts(&message.selector, &message.arguments, operand)
}

/// A return is the one expression that is printed without parentheses of its own.
fn operand(inner: &Expr) -> String {
    let text = expr(inner);
    if text.starts_with('^') { format!("({text})") } else { text }
}

fn expr(whole: &Expr) -> String {
    match &whole.kind {
        ExprKind::Literal(value) => literal(value),
        ExprKind::Interpolation(pieces) => {
            let piece = |piece: &TextPart| match piece {
                TextPart::Text(text) => escaped(text),
                TextPart::Expr(inner) => format!("{{{}}}", operand(inner)),
            };
            format!("\"{}\"", joined(pieces, "", piece))
        }
        ExprKind::Variable(variable) => name(variable),
        ExprKind::Error => "?".into(),
        ExprKind::SelfRef => "self".into(),
        ExprKind::Super => "super".into(),
        ExprKind::Field(field) => format!("self.{}", field.text),
        ExprKind::ClassRef(class) => class.written(),
        ExprKind::Block(block) => {
            let bar = if block.params.is_empty() { "" } else { "| " };
            format!("[{}{bar}{}]", joined(&block.params, "", |one| format!(":{} ", param(one))), body(&block.body))
        }
        ExprKind::List(elements, tail) => {
            format!("#({}{})", joined(elements, ", ", operand), optional(" | ", tail, |tail| operand(tail)))
        }
        ExprKind::Array(elements) => format!("#[{}]", joined(elements, ", ", operand)),
        ExprKind::Tuple(elements) => format!("({{{}}})", joined(elements, ", ", operand)),
        ExprKind::Dictionary(pairs) => {
            format!("#{{{}}}", joined(pairs, ", ", |(key, value)| format!("({}) => {}", operand(key), operand(value))))
        }
        ExprKind::Parenthesised(inner) => expr(inner),
        ExprKind::Send(receiver, sent) => format!("({} {})", operand(receiver), message(sent)),
        ExprKind::Cast(receiver, sent) => format!("{} {}!", operand(receiver), message(sent)),
        ExprKind::Cascade(receiver, sent) => format!("({}; {})", operand(receiver), joined(sent, "; ", message)),
        ExprKind::Assign { name, annotation: written, value } => {
            format!("({}{} := {})", name.text, optional(" :: ", written, annotation), operand(value))
        }
        ExprKind::AssignField { name, value } => format!("(self.{} := {})", name.text, operand(value)),
        ExprKind::Destructure { pattern: target, value } => format!("({} := {})", pattern(target), operand(value)),
        ExprKind::Return(value) => format!("^{}", operand(value)),
        ExprKind::Match { subject, arms, exhaustive, .. } => {
            let keyword = if *exhaustive { "matchExhaustive:" } else { "match:" };
            format!("({} {keyword} [{}])", operand(subject), joined(arms, "; ", arm))
        }
        ExprKind::Primitive { intrinsic: true, name } => format!("(@intrinsic{})", optional(" ", name, String::clone)),
        ExprKind::Primitive { name, .. } => format!("(@primitive{})", optional(" ", name, |name| string(name))),
    }
}

fn arm(arm: &Arm) -> String {
    let guard = optional(" when: ", &arm.guard, |guard| format!("[{}]", expr(guard)));
    format!("{}{guard} -> {}", pattern(&arm.pattern), expr(&arm.body))
}

fn pattern(whole: &Pattern) -> String {
    match &whole.kind {
        PatternKind::Wildcard => "_".into(),
        PatternKind::Variable(variable) => name(variable),
        PatternKind::Literal(value) => literal(value),
        PatternKind::Typed(target, class) => format!("{} :: {}", pattern(target), class.text),
        PatternKind::Constructor { class, selector, arguments } => {
            format!("{} {}", class.text, parts(selector, arguments, pattern))
        }
        PatternKind::Tuple(elements) => format!("{{{}}}", joined(elements, ", ", pattern)),
        PatternKind::Array(elements, rest) => {
            let rest = optional(if elements.is_empty() { "..." } else { ", ..." }, rest, |rest| pattern(rest));
            format!("#[{}{rest}]", joined(elements, ", ", pattern))
        }
        PatternKind::List(elements, tail) => {
            let bar = if elements.is_empty() { "..." } else { " | " };
            format!("#({}{})", joined(elements, ", ", pattern), optional(bar, tail, |tail| pattern(tail)))
        }
        PatternKind::Map(pairs) => {
            format!("#{{{}}}", joined(pairs, ", ", |(key, value)| format!("{} => {}", literal(key), pattern(value))))
        }
        PatternKind::Binary(segments) => format!("<<{}>>", joined(segments, ", ", segment)),
    }
}

fn segment(segment: &Segment) -> String {
    let slash = if segment.specifiers.is_empty() { "" } else { "/" };
    let size = optional(":", &segment.size, expr);
    format!("{}{size}{slash}{}", pattern(&segment.target), joined(&segment.specifiers, "-", name))
}

fn literal(value: &Literal) -> String {
    match value {
        Literal::Integer(number) => number.to_string(),
        Literal::Float(number) => format!("{number:?}"),
        Literal::String(text) => string(text),
        Literal::Symbol(text) => symbol(text),
        Literal::Character('\\') => r"$\\".into(),
        Literal::Character(character) => format!("${character}"),
    }
}

fn symbol(text: &str) -> String {
    let is_word = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic());
    if is_word { format!("#{text}") } else { format!("#'{}'", text.replace('\'', "''")) }
}

fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\"\"").replace('{', r"\{").replace('\r', r"\r")
}
