//! One send: its arguments, the blocks that it runs, its answer and what it may have changed.

use beamtalk_semantics::selectors::{self, Control, Iteration, Treatment};
use beamtalk_semantics::sends::{Receiver, SendKind, literal_block};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Block, Expr, Message, Side};

use super::fits::Demand;
use super::needs::Wish;
use super::receivers::Reached;
use super::{Inference, Use};
use crate::codes::DYNAMIC_VALUE;
use crate::display::method_name;
use crate::lookup::{Route, Sort, Target};
use crate::ty::{Cause, Member, Origin, Type};

/// Those that are not inlined. They drop what their block answers, like the loops that are.
const LOOPS: [&str; 4] = ["eachWithIndex:", "keysAndValuesDo:", "doWithKey:", "do:separatedBy:"];

/// A message on its way to a receiver.
#[derive(Clone, Copy)]
pub struct Sent<'a, 's> {
    pub written: &'a Expr,
    pub receiver: &'s Type<'a>,
    pub message: &'a Message,
    pub selector: &'a str,
    pub usage: Use,
    pub is_to_self: bool,
}

fn is_loop(selector: &str) -> bool {
    let control = selectors::lookup(selector).map(|row| row.treatment);
    LOOPS.contains(&selector)
        || matches!(
            control,
            Some(Treatment::Control(Control::TimesRepeat | Control::ToDo | Control::Iterate(Iteration::Do)))
        )
}

impl<'a> Inference<'a, '_> {
    pub(super) fn send(&mut self, written: &'a Expr, message: &'a Message, usage: Use) -> Type<'a> {
        let analysis = self.analysis;
        let Some(send) = analysis.send(message) else { return Type::dynamic() };
        if let SendKind::Inlined(inlined) = &send.kind
            && let Some(value) = self.control(written, message, inlined, usage)
        {
            return value;
        }
        let receiver = self.receiver(written, send.receiver);
        self.message(written, &receiver, message, usage)
    }

    pub(super) fn cascade(&mut self, written: &'a Expr, messages: &'a [Message], usage: Use) -> Type<'a> {
        let kind =
            messages.first().and_then(|first| self.analysis.send(first)).map_or(Receiver::Other, |send| send.receiver);
        let mut receiver = self.receiver(written, kind);
        let mut value = Type::never();
        for (place, message) in messages.iter().enumerate() {
            let findings = self.out.findings.len();
            value = self.message(
                written,
                &receiver,
                message,
                if place + 1 == messages.len() { usage } else { Use::Dropped },
            );
            self.out.types.insert(message.span(), value.clone());
            if self.out.findings[findings..].iter().any(|finding| finding.code == Some(crate::codes::MAYBE_NIL.name)) {
                receiver = receiver.without_nil();
            }
        }
        value
    }

    /// The receiver has been evaluated.
    pub(super) fn message(
        &mut self,
        written: &'a Expr,
        receiver: &Type<'a>,
        message: &'a Message,
        usage: Use,
    ) -> Type<'a> {
        let analysis = self.analysis;
        let Some(send) = analysis.send(message) else { return Type::dynamic() };
        let is_to_self = send.receiver.is_own() && receiver.is_all(|member| member.is_self);
        let sent = Sent { written, receiver, message, selector: &message.selector.text, usage, is_to_self };
        match send.kind {
            SendKind::NamesModule => Type::instance("ErlangModule"),
            SendKind::ErlangCall { module, function } => self.erlang_call(sent, module, function),
            SendKind::Cast => self.cast(sent),
            _ => self.built_in(sent).unwrap_or_else(|| self.call(sent)),
        }
    }

    /// Evaluates all the arguments, where nothing is known of what takes them.
    pub(super) fn arguments(&mut self, message: &'a Message) -> Vec<Type<'a>> {
        message.arguments.iter().map(|argument| self.expr(argument, Use::Used)).collect()
    }

    pub(super) fn call(&mut self, sent: Sent<'a, '_>) -> Type<'a> {
        let Sent { written, receiver, message, selector, .. } = sent;
        let mut reached = self.look_up(written, receiver, message, selector, None);
        let mut blocks = Vec::new();
        for (place, argument) in message.arguments.iter().enumerate() {
            match literal_block(argument) {
                Some(block) => blocks.push((place, block)),
                None => {
                    let value = self.assertion(sent, argument).unwrap_or_else(|| self.expr(argument, Use::Used));
                    self.bind(&mut reached.targets, place, &value);
                }
            }
        }
        let are_immediate = self.runs_blocks_now(sent, &reached);
        if !blocks.is_empty() {
            self.literal_blocks(sent, &blocks, &mut reached, are_immediate);
        }
        let is_sound = !reached.drew_finding && !self.check_arguments(sent, &reached);
        self.note_filter(sent, &mut reached);
        let value = if is_sound { self.result(sent, &reached) } else { Type::dynamic() };
        if is_sound {
            self.check_visibility(sent, &reached);
            self.check_entries(sent, &reached);
            self.check_sendability(sent);
            self.check_is_kept(sent, &reached);
            if receiver.is_dynamic() {
                self.check_against_candidates(sent);
            }
        }
        self.take_effect(sent, &reached, blocks.is_empty() || are_immediate);
        self.note_assurances(sent, &reached);
        self.flow.is_dead |= value.is_never() && !receiver.is_never();
        value
    }

    fn bind(&self, targets: &mut [Target<'a>], place: usize, value: &Type<'a>) {
        for Target { callee, bindings, .. } in targets {
            if let Some((_, Some(declared))) = callee.params.get(place) {
                self.checker.bind(declared, value, bindings);
            }
        }
    }

    fn runs_blocks_now(&self, Sent { receiver, selector, .. }: Sent<'a, '_>, reached: &Reached<'a>) -> bool {
        let takes_block = |row: &selectors::Row| row.operands.iter().any(|shape| shape.parameters().is_some());
        let is_control = selectors::lookup(selector).is_some_and(takes_block) && !selector.starts_with("value")
            || LOOPS.contains(&selector)
            || selector == "flatMap:";
        let is_prompt = |target: &Target<'a>| {
            target.callee.is_library
                && (target.callee.id.0 == "Result" || self.checker.is_collection(target.callee.id.0))
        };
        let is_known_to_be = !reached.is_open && reached.targets.iter().all(is_prompt);
        (is_control || is_known_to_be || selector == "at:ifAbsent:")
            && !receiver.iter().any(|member| member.is("Stream"))
    }

    /// What the methods give the parameters of a block in this place.
    fn block_parameters(&self, reached: &Reached<'a>, place: usize, block: &Block) -> Vec<Type<'a>> {
        let count = block.params.len();
        let of_target = |Target { callee, bindings, .. }: &Target<'a>| {
            let declared = callee.params.get(place)?.1.as_ref()?;
            let signature = declared.iter().find(|member| member.is("Block") && member.arguments.len() == count + 1)?;
            Some(
                signature.arguments[..count]
                    .iter()
                    .map(|each| self.checker.substitute(each, bindings))
                    .collect::<Vec<_>>(),
            )
        };
        let all: Option<Vec<Vec<Type>>> = reached.targets.iter().map(of_target).collect();
        let all = all.filter(|all| !reached.is_open && !all.is_empty()).unwrap_or_default();
        let is_one_kind = reached.targets.iter().all(|target| target.route == Route::Found);
        let given = (0..if all.is_empty() { 0 } else { count })
            .map(|at| all.iter().map(|each| each[at].clone()).collect::<Type>());
        given.map(|each| if is_one_kind { each } else { each.loose() }).collect()
    }

    /// A block's answer may bind what its own parameters are, as in a fold, so this is a loop for those too.
    fn literal_blocks(
        &mut self,
        sent: Sent<'a, '_>,
        blocks: &[(usize, &'a Block)],
        reached: &mut Reached<'a>,
        are_immediate: bool,
    ) {
        let (is_loop, first) = (is_loop(sent.selector), self.history.len());
        let usage = if is_loop { Use::Dropped } else { Use::Used };
        self.looping(sent.message.span(), |this, gives_up| {
            let (start, mut is_steady) = (this.flow.clone(), true);
            let given_to = |this: &Self, reached: &Reached<'a>, place, block| {
                if gives_up { Vec::new() } else { this.block_parameters(reached, place, block) }
            };
            for &(place, block) in blocks {
                let given = given_to(this, reached, place, block);
                let before = std::mem::replace(&mut this.flow, start.clone());
                this.narrow_to_error(sent, place);
                let _answer =
                    if are_immediate { this.enter(block, &given, usage) } else { this.escape(block, &given, usage) };
                this.flow = before.join(&this.flow);
                let value = this.out.types[&block.span].clone();
                this.out.types.insert(sent.message.arguments[place].span, value.clone());
                this.bind(&mut reached.targets, place, &value);
                is_steady &= given == given_to(this, reached, place, block);
            }
            is_steady
        });
        if sent.selector == "tryDo:" {
            self.flow = self.flow.admitting(&self.history[first..]);
        }
    }

    /// The last block of these runs only for a Result that holds an error.
    fn narrow_to_error(&mut self, sent: Sent<'a, '_>, place: usize) {
        if let ("ifError:" | "valueOrDo:", 0) | ("ifOk:ifError:", 1) = (sent.selector, place)
            && let Some(slot) = self.slot(sent.written).filter(|_| sent.receiver.is_all(|it| it.is("Result")))
        {
            self.flow.set(slot, self.read(slot).with_outcome(true));
        }
    }

    /// With several methods, all must object. Answers whether it reported anything.
    fn check_arguments(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> bool {
        let found: Vec<&Target> = reached.targets.iter().filter(|target| target.route != Route::Override).collect();
        // `error:` raises with the text of a Symbol or an object too. Only a number is surely a slip.
        let raises = found.first().is_some_and(|it| it.callee.id == ("Object", Side::Instance, "error:"));
        if reached.is_open
            || found.is_empty()
            || raises && !self.type_of(&sent.message.arguments[0]).is_all(Member::is_number)
        {
            return false;
        }
        let mut has_reported = false;
        for (place, argument) in sent.message.arguments.iter().enumerate() {
            let wanted = |target: &&Target<'a>| {
                Some(self.checker.demanded(target.callee.params.get(place)?.1.as_ref()?, &target.bindings))
            };
            let wanted: Vec<Type> = found.iter().filter_map(wanted).collect();
            if wanted.is_empty() {
                let callees: Vec<_> = reached.targets.iter().map(|target| &*target.callee).collect();
                has_reported |= self.meet_needs(argument, place, &callees);
            } else if wanted.len() < found.len() {
                continue;
            } else if let Some(parameter) = self.needy_parameter(argument) {
                let wanted: Type = wanted.into_iter().collect();
                if !wanted.is_dynamic()
                    && !wanted.iter().any(|it| it.is("Object"))
                    && !["<", ">", "<=", ">="].contains(&sent.selector)
                {
                    self.needs(parameter, Wish::Fit(wanted), Origin::Expression(self.source, argument.span));
                }
            } else if wanted[1..].iter().all(|other| !self.misfits(argument, other).is_empty()) {
                let callee = &found[0].callee;
                let demand = Demand::Argument(callee.id, callee.params[place].0);
                has_reported |= self.report_misfits(self.misfits(argument, &wanted[0]), &wanted[0], demand);
            }
        }
        has_reported
    }

    fn result(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Type<'a> {
        if let Some(value) = self.special_result(sent, reached) {
            return value;
        } else if reached.is_open {
            return Type::unknown(Cause::Receiver);
        }
        let targets = &reached.targets;
        let is_promised = |target: &Target| {
            target.route == Route::Found && !target.callee.is_library && target.callee.returns.is_some()
        };
        let (mut value, mut ignores_overrides) = (Type::never(), false);
        for (place, target) in targets.iter().enumerate() {
            if target.route != Route::Override {
                ignores_overrides = is_promised(target);
            } else if ignores_overrides {
                continue;
            }
            let is_overridden = targets.get(place + 1).is_some_and(|next| next.route == Route::Override);
            let answer = self.answer_of(target, is_overridden);
            // Which of several methods runs may be known to the program.
            let is_one_of_several = target.route != Route::Found || is_overridden && !ignores_overrides;
            value = value.union(&if is_one_of_several {
                answer.map(|it| if it.is_nil() { it } else { it.loose() })
            } else {
                answer
            });
        }
        if is_loop(sent.selector) && targets.iter().all(|target| target.callee.is_library) {
            return value.loose();
        }
        self.check_is_inferred(sent, targets);
        self.updated(sent, targets, value)
    }

    fn answer_of(&self, Target { callee, bindings, .. }: &Target<'a>, is_overridden: bool) -> Type<'a> {
        let declared = match (&callee.returns, callee.sort) {
            (Some(declared), _) => declared.clone(),
            (None, Sort::Stub { .. }) if is_overridden => Type::never(),
            (None, Sort::Getter(field)) => self.checker.inferred_field(callee.id.0, callee.id.1, field),
            (None, Sort::Written) if let Some(body) = self.checker.inferred(callee.id) => body.answer.clone(),
            (None, _) => Type::unknown(Cause::Result),
        };
        let value = self.checker.substitute(&declared, bindings);
        // Whatever made it Dynamic there, here it is a result.
        if value.is_dynamic() { Type::unknown(Cause::Result).union(&value.filter(Member::is_nil)) } else { value }
    }

    fn check_is_inferred(&mut self, sent: Sent<'a, '_>, targets: &[Target<'a>]) {
        if sent.usage != Use::Used || !self.home.as_ref().is_some_and(|home| home.is_typed) {
            return;
        }
        let is_unknown = |target: &&Target<'a>| {
            target.route == Route::Found && target.callee.returns.is_none() && self.answer_of(target, true).is_dynamic()
        };
        if let Some((class, side, selector)) = targets.iter().find(is_unknown).map(|target| target.callee.id) {
            self.dynamic_value(
                sent,
                format!(
                    "{} has no annotation for its result, and none can be inferred",
                    method_name(class, side, selector)
                ),
            );
        }
    }

    pub(super) fn dynamic_value(&mut self, sent: Sent<'a, '_>, why: String) {
        let finding =
            Diagnostic::finding(DYNAMIC_VALUE, format!("This value is Dynamic: {why}"), sent.message.selector.span);
        self.report(finding.with_help("declare its type there, or here with `name :: Type := ...`"));
    }

    /// Forgets what the send may have made untrue.
    fn take_effect(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>, keeps_no_block: bool) {
        let is_callable = |member: &Member| member.is("Block") || member.is("Stream");
        let is_given_block = sent.message.arguments.iter().any(|each| {
            literal_block(each).is_none()
                && self.type_of(each).iter().any(|it| {
                    is_callable(it)
                        || it.is_dynamic()
                            && selectors::lookup(sent.selector).is_some_and(|row| !row.operands.is_empty())
                })
        });
        let is_library = !reached.is_open
            && reached.targets.iter().all(|target| target.callee.is_library || target.callee.sort != Sort::Written);
        if !is_library || !keeps_no_block || is_given_block || sent.receiver.iter().any(is_callable) {
            self.run_unknown_code(sent);
        }
    }

    pub(super) fn run_unknown_code(&mut self, sent: Sent<'a, '_>) {
        self.forget_volatile(sent.message.span());
        let Some(home) = self.home.as_ref().filter(|home| home.has_state && self.flow.has_fields()) else { return };
        let may_be_self = sent.receiver.iter().any(|member| member.is_self);
        let written =
            if may_be_self { self.checker.written_by((home.class, home.side, sent.selector)) } else { Some([].into()) };
        // A stored block may assign any field. Only an annotation makes it worth assuming that none does.
        let is_declared =
            |name| self.checker.field(home.class, home.side, name).is_some_and(|(_, field)| field.annotation.is_some());
        self.flow
            .forget_fields(|name| !is_declared(name) || written.as_ref().is_none_or(|written| written.contains(&name)));
    }
}
