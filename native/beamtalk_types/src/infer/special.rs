//! The sends of which more is known than a signature can say.

use beamtalk_semantics::selectors::{self, Treatment};
use beamtalk_semantics::sends::literal_block;
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Side};

use super::fits::Demand;
use super::flow::Slot;
use super::receivers::Reached;
use super::send::Sent;
use super::{Inference, Use};
use crate::classes::ROOTS;
use crate::codes::{BLOCK_ARITY, INTERNAL_METHOD, LOST_CAST, UNKNOWN_FIELD, UNSENDABLE};
use crate::display::{counted, method_name, plain};
use crate::explain::suggesting_symbol;
use crate::lookup::{Route, Target};
use crate::ty::{Cause, Member, Shape, Type};

fn symbol(expr: &Expr) -> Option<&str> {
    if let ExprKind::Literal(Literal::Symbol(name)) = &expr.unparenthesised().kind { Some(name) } else { None }
}

impl<'a> Inference<'a, '_> {
    /// `None` if the selector is to be looked up. Nothing has been evaluated then.
    pub(super) fn built_in(&mut self, sent: Sent<'a, '_>) -> Option<Type<'a>> {
        let Sent { written, receiver, message, selector, .. } = sent;
        let row = selectors::lookup(selector);
        let value = match (selector, &message.arguments[..]) {
            ("yourself", []) => return Some(receiver.clone()),
            ("asType:", [class]) => {
                let ExprKind::ClassRef(class) = &class.unparenthesised().kind else { return Some(Type::dynamic()) };
                self.narrowed(self.slot(written), Type::never());
                return Some(self.checker.named(&class.name.text, Default::default()));
            }
            ("class", []) => receiver.map(|member| self.checker.metatype(&member)),
            ("isNil" | "notNil", []) => Type::boolean(),
            ("isKindOf:" | "respondsTo:", [argument]) => {
                self.expr(argument, Use::Used);
                if let Some(kind) =
                    self.instances_of(argument).filter(|kind| selector == "isKindOf:" && !kind.is_all(Member::is_nil))
                {
                    self.never_true(written, &kind, message.selector.span, None, false);
                }
                Type::boolean()
            }
            (_, [other]) if row.is_some_and(|row| matches!(row.treatment, Treatment::Equality(_))) => {
                self.expr(other, Use::Used);
                let (subject, other) = if symbol(written).is_some() { (other, written) } else { (written, other) };
                let literal = symbol(other).map(|_| other.span);
                self.never_true(subject, &self.unnarrowed(other), message.selector.span, literal, selector.len() == 2);
                Type::boolean()
            }
            ("perform:" | "perform:withArguments:", [performed, ..]) => {
                self.arguments(message);
                symbol(performed)
                    .into_iter()
                    .for_each(|name| drop(self.look_up(written, receiver, message, name, Some(performed))));
                self.run_unknown_code(sent);
                return Some(Type::unknown(Cause::Result));
            }
            (_, _)
                if selector.starts_with("value")
                    && row.is_some()
                    && receiver.without_nil().is_all(|it| it.is("Block")) =>
            {
                return Some(self.apply(sent));
            }
            // Its blocks are not literal, or it reflects.
            _ if row.is_some_and(|row| row.is_never_looked_up()) => {
                self.narrowed(self.slot(written), Type::never());
                self.arguments(message);
                self.run_unknown_code(sent);
                return Some(Type::unknown(Cause::Result));
            }
            _ => return None,
        };
        // Wherever its outcome goes, a test shows that the method allows for several kinds of value.
        let tested = self.split(written, message).map_or(written, |(subject, ..)| subject);
        self.narrowed(self.slot(tested), Type::never());
        Some(value)
    }

    fn apply(&mut self, sent: Sent<'a, '_>) -> Type<'a> {
        let Sent { written, receiver, message, selector, .. } = sent;
        let drew_finding = self.look_up(written, receiver, message, selector, None).drew_finding;
        let count = self.arguments(message).len();
        let fitting = receiver.without_nil().filter(|block| [0, count + 1].contains(&block.arguments.len()));
        self.run_unknown_code(sent);
        let Some(first) = fitting.iter().next() else {
            let takes = receiver.without_nil().iter().next().map_or(0, |block| block.arguments.len() - 1);
            let text = format!("This block has {}, but '{selector}' gives it {count}", counted(takes, "parameter"));
            let instead = match takes {
                0 => "value".into(),
                1..=3 => "value:".repeat(takes),
                _ => "valueWithArguments:".into(),
            };
            let finding =
                Diagnostic::finding(BLOCK_ARITY, text, message.selector.span).with_help(format!("send it '{instead}'"));
            self.report(self.checker.found_from(finding, self.source, receiver));
            return Type::dynamic();
        };
        for (argument, wanted) in message.arguments.iter().zip(&first.arguments).filter(|_| fitting.only().is_some()) {
            // The union of two blocks says no more than that one of them takes it.
            self.demand(argument, wanted, Demand::Operand(selector));
        }
        let answer =
            |block: &Member<'a>| block.arguments.last().cloned().unwrap_or_else(|| Type::unknown(Cause::Result));
        if drew_finding { Type::dynamic() } else { fitting.iter().map(answer).collect() }
    }

    /// `assert:` and `deny:` in a test are guards. `None` for other sends, and nothing has been evaluated then.
    pub(super) fn assertion(&mut self, sent: Sent<'a, '_>, argument: &'a Expr) -> Option<Type<'a>> {
        let is_assertion = matches!(sent.selector, "assert:" | "deny:" | "assert:equals:");
        (is_assertion && sent.is_to_self && self.is_test()).then_some(())?;
        let is_negative = match &argument.unparenthesised().kind {
            ExprKind::Send(_, test) => matches!(&*test.selector.text, "/=" | "=/=" | "not"),
            _ => false,
        };
        let was_denied = std::mem::replace(&mut self.is_denied, is_negative || sent.selector != "assert:");
        let value = if sent.selector == "assert:equals:" {
            self.expr(argument, Use::Used)
        } else {
            let outcomes = self.test(argument);
            self.flow = if sent.selector == "assert:" { outcomes.yes } else { outcomes.no };
            outcomes.value
        };
        self.is_denied = was_denied;
        Some(value)
    }

    pub(super) fn special_result(&self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Option<Type<'a>> {
        let receiver = &sent.receiver.without_nil();
        let argument = |place: usize| self.type_of(&sent.message.arguments[place]);
        let is_library = !reached.is_open && reached.targets.iter().all(|target| target.callee.is_library);
        let are_numbers = is_library && receiver.is_all(Member::is_number);
        let is = |value: &Type, class| value.is_all(|member| member.is(class));
        Some(match sent.selector {
            "+" | "-" | "*" if are_numbers => {
                let class = match argument(0) {
                    other if other.is_never() => return Some(other),
                    other if is(receiver, "Integer") && is(&other, "Integer") => "Integer",
                    other if is(receiver, "Float") || is(&other, "Float") => "Float",
                    _ => "Number",
                };
                self.made_at(Member { is_firm: class != "Number", ..Member::instance(class) }, sent.message.span())
            }
            "min:" | "max:" if are_numbers => {
                receiver.union(&self.checker.intersect(&argument(0), &Type::instance("Number"))).loose()
            }
            "sum" if is_library && !receiver.is_never() => match self.part_of(receiver, "Collection", 0) {
                // The sum of no Floats is 0.
                element if element.is_all(Member::is_number) => element.loose().union(&Type::instance("Integer")),
                _ => Type::instance("Number"),
            },
            "<" | ">" | "<=" | ">="
                if reached.targets.iter().all(|it| it.callee.is_library) && !sent.receiver.is_never() =>
            {
                Type::boolean()
            }
            "++" if is(receiver, "String") && is(&argument(0), "String") && sent.usage != Use::Dropped => {
                receiver.clone()
            }
            "at:" if is(receiver, "Tuple") => {
                let ExprKind::Literal(Literal::Integer(index)) = &sent.message.arguments[0].unparenthesised().kind
                else {
                    return None;
                };
                self.part_of(receiver, "Tuple", usize::try_from(index).ok()?.checked_sub(1)?)
            }
            "at:ifAbsent:" | "detect:ifNone:" if sent.receiver.is_dynamic() => {
                literal_block(&sent.message.arguments[1])?;
                Type::unknown(Cause::Receiver).union(&self.part_of(&argument(1), "Block", 0))
            }
            "withTimeout:" if is_library && !receiver.is_never() => {
                receiver.map(|actor| Member { is_self: false, ..actor.loose() })
            }
            _ => return None,
        })
    }

    pub(super) fn cast(&mut self, sent: Sent<'a, '_>) -> Type<'a> {
        let (findings, was_dead) = (self.out.findings.len(), self.flow.is_dead);
        self.call(Sent { usage: Use::Declared, ..sent });
        self.flow.is_dead = was_dead;
        let is_passive = |member: &Member<'a>| match member.shape {
            Shape::Instance(class) => !self.checker.is_open(class, Side::Instance),
            shape => matches!(shape, Shape::Symbol(_)),
        };
        let receiver = sent.receiver;
        if self.out.findings.len() == findings
            && receiver.is_all(is_passive)
            && self.checker.fails(receiver, &Type::instance("Actor"))
        {
            let message = format!("This cast does nothing: {receiver} is not an actor");
            let finding = Diagnostic::finding(LOST_CAST, message, sent.message.selector.span)
                .with_help("remove the '!' to send the message");
            self.report(self.checker.found_from(finding, self.source, receiver));
        }
        [Member::atom("ok"), Member::atom("nil")].into_iter().collect()
    }

    pub(super) fn check_visibility(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Option<()> {
        let own = self.source.options.package.as_ref().filter(|_| !reached.is_open)?;
        let foreign = |Target { callee, .. }: &Target<'a>| {
            let package = self
                .checker
                .class(callee.id.0)?
                .package
                .as_ref()
                .filter(|package| callee.is_internal && *package != own)?;
            // An extension belongs to whoever wrote it.
            let source = self.checker.sources.of_method(callee.id.0, callee.id.1, callee.id.2);
            source.is_none_or(|source| source.options.package.as_ref() != Some(own)).then_some((callee.id, package))
        };
        let ((class, side, selector), package) =
            *reached.targets.iter().map(foreign).collect::<Option<Vec<_>>>()?.first()?;
        let message = format!("{} is internal to the package '{package}'", method_name(class, side, selector));
        let finding = Diagnostic::finding(INTERNAL_METHOD, message, sent.message.selector.span);
        self.report(finding.with_help("use one of its public methods: an internal one may change in any release"));
        None
    }

    /// The entries of a literal that is given to `new:` or `spawnWith:`.
    pub(super) fn check_entries(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Option<()> {
        let ([target], "new:" | "spawnWith:" | "spawnWith:as:") = (&reached.targets[..], sent.selector) else {
            return None;
        };
        let ExprKind::Dictionary(pairs) = &sent.message.arguments[0].unparenthesised().kind else { return None };
        let (checker, this) = (self.checker, &target.bindings.this);
        let Shape::Instance(class) = this.shape else { return None };
        let ancestry = checker.ancestry(class);
        let has_plain_fields = ROOTS.contains(&target.callee.id.0)
            && target.callee.id.1 == Side::Class
            && target.callee.id.0 != "Object"
            && ancestry.iter().all(|it| it.native.is_none());
        let family = [ancestry, if this.is_exact { [].into() } else { checker.descendants(class) }].concat();
        let fields = || family.iter().flat_map(|class| class.variables(Side::Instance));
        for (key, value) in pairs.iter().filter(|_| has_plain_fields && target.route == Route::Found) {
            let Some(name) = symbol(key) else { continue };
            if let Some(wanted) = checker.declared_field(this, Side::Instance, name) {
                self.demand(value, &wanted, Demand::Field(name));
            } else if !fields().any(|field| field == name) {
                let finding =
                    Diagnostic::finding(UNKNOWN_FIELD, format!("{} has no field '{name}'", plain(class)), key.span);
                let listed = fields().map(|field| format!("#{field}")).collect::<Vec<_>>().join(", ");
                let finding =
                    if listed.is_empty() { finding } else { finding.with_help(format!("its fields are {listed}")) };
                self.report(suggesting_symbol(finding, key.span, name, fields()));
            }
        }
        None
    }

    pub(super) fn check_sendability(&mut self, sent: Sent<'a, '_>) {
        let checker = self.checker;
        let leaves = |member: &Member<'a>| match member.shape {
            Shape::Class(class) => matches!(class, "Timer" | "Parallel") || sent.selector.starts_with("spawnWith:"),
            Shape::Instance(class) => {
                checker.descends(class, "Actor") && !member.is_self
                    || checker.descends(class, "Announcer") && sent.selector.starts_with("announce")
            }
            _ => false,
        };
        if sent.message.arguments.is_empty() || !sent.receiver.without_nil().is_all(leaves) {
            return;
        }
        for argument in &sent.message.arguments {
            if let Some((class, holder)) = self.process_bound(argument) {
                let how = holder.map_or("This takes".into(), |name| format!("This block takes '{name}', and so"));
                let message = format!("{how} a {} to another process, where it does not work", plain(class));
                let finding = Diagnostic::finding(UNSENDABLE, message, argument.span);
                self.report(finding.with_help("use it in this process, and send what it answers"));
            }
        }
    }

    /// The class that cannot travel, with the variable by which a block holds it.
    fn process_bound(&self, argument: &'a Expr) -> Option<(&'a str, Option<&'a str>)> {
        let bound = |expr: &Expr| self.checker.process_bound(&self.type_of(expr), &mut Vec::new());
        let mut found = None;
        match &argument.unparenthesised().kind {
            ExprKind::Block(block) => argument.walk(&mut |inner| {
                if let (ExprKind::Variable(name), Some(Slot::Local(local))) = (&inner.kind, self.slot(inner))
                    && !self.is_declared_in(local, block.span)
                {
                    found = found.or_else(|| Some((bound(inner)?, Some(name.text.as_str()))));
                }
            }),
            ExprKind::List(..) | ExprKind::Array(_) | ExprKind::Tuple(_) | ExprKind::Dictionary(_) => {
                argument
                    .unparenthesised()
                    .for_each_child(&mut |element| found = found.or_else(|| self.process_bound(element)));
            }
            _ => found = bound(argument).map(|class| (class, None)),
        }
        found
    }
}
