//! Type parameters: what they stand for at one send.

use beamtalk_semantics::interface::TypeParam;

use crate::checker::Checker;
use crate::display::plain;
use crate::relate::Relation;
use crate::ty::{Member, Origin, Shape, Type};

#[derive(Clone)]
pub struct Bindings<'a> {
    /// What `Self` is.
    pub this: Member<'a>,
    /// The receiver's declared arguments, which the arguments of the send must fit.
    fixed: Vec<(&'a str, Type<'a>)>,
    /// Those that grow with what the send is given.
    inferred: Vec<(&'a str, Type<'a>)>,
}

impl<'a> Bindings<'a> {
    pub fn new(this: Member<'a>, params: &'a [TypeParam], arguments: &[Type<'a>]) -> Self {
        let argument = |place: usize| arguments.get(place).cloned().unwrap_or_else(Type::dynamic);
        let given = params.iter().enumerate().map(|(place, param)| (param.name.as_str(), argument(place))).collect();
        let (fixed, inferred) = if this.widens { (Vec::new(), given) } else { (given, Vec::new()) };
        Self { this, fixed, inferred }
    }

    /// What those of these parameters that it has stand for.
    pub fn named(&mut self, names: &[&str]) -> impl Iterator<Item = &mut Type<'a>> {
        self.fixed.iter_mut().chain(&mut self.inferred).filter(|(name, _)| names.contains(name)).map(|(_, bound)| bound)
    }

    fn add(&mut self, name: &'a str, found: Type<'a>) {
        match self.inferred.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = known.union(&found),
            None => self.inferred.push((name, found)),
        }
    }
}

fn bound_to<'a, 'b>(pairs: &'b [(&'a str, Type<'a>)], name: &str) -> Option<&'b Type<'a>> {
    pairs.iter().find(|(known, _)| *known == name).map(|(_, bound)| bound)
}

impl<'a> Checker<'a> {
    /// The arguments that a value has as an instance of its class or an ancestor. Empty if they are not known.
    pub(crate) fn arguments_as(&self, member: &Member<'a>, ancestor: &str) -> Vec<Type<'a>> {
        let Shape::Instance(name) = member.shape else { return Vec::new() };
        match (name, ancestor) {
            _ if name == ancestor => return member.arguments.clone(),
            // The headers of these cannot say what their elements are.
            ("String", "Collection") => return vec![Member { is_firm: true, ..Member::instance("String") }.into()],
            ("Binary", "Collection") => return vec![["Integer", "String"].map(Member::instance).into_iter().collect()],
            ("Tuple", "Collection") if !member.arguments.is_empty() => {
                return vec![member.arguments.iter().map(Type::loose).collect()];
            }
            _ => {}
        }
        let mut arguments = member.arguments.clone();
        for class in self.ancestry(name).iter() {
            if class.name == ancestor {
                return arguments;
            }
            let bindings = Bindings::new(member.clone(), &class.type_params, &arguments);
            let scope = self.scope(&class.name, Origin::Nowhere);
            let inherited = class.superclass_arguments.iter().map(|argument| self.written(argument, scope));
            arguments = inherited.map(|argument| self.substitute(&argument, &bindings)).collect();
        }
        Vec::new()
    }

    /// What a value has for the parameters of one of its classes.
    pub(crate) fn bindings(&self, this: &Member<'a>, owner: &'a str) -> Bindings<'a> {
        match self.class(owner).filter(|class| !class.type_params.is_empty()) {
            Some(class) => Bindings::new(this.clone(), &class.type_params, &self.arguments_as(this, owner)),
            None => Bindings::new(this.clone(), &[], &[]),
        }
    }

    /// Takes in that `found` is given where `declared` is wanted.
    pub(crate) fn bind(&self, declared: &Type<'a>, found: &Type<'a>, bindings: &mut Bindings<'a>) {
        for wanted in declared.iter() {
            if let Shape::Variable(name, _) = wanted.shape {
                let others = declared.filter(|other| !matches!(other.shape, Shape::Variable(..)));
                bindings.add(
                    name,
                    found.filter(|member| member.is_dynamic() || self.relation(member, &others) != Relation::Inside),
                );
            }
            let (Shape::Instance(class) | Shape::Protocol(class)) = wanted.shape else { continue };
            // A block's parameters take their types from the signature, and give it none.
            let first = if class == "Block" { wanted.arguments.len().saturating_sub(1) } else { 0 };
            for member in found.iter().filter(|member| !wanted.arguments.is_empty() && !member.is_nil()) {
                let given = self.arguments_as(member, class);
                for (place, argument) in wanted.arguments.iter().enumerate().skip(first) {
                    let given = given.get(place).filter(|_| given.len() == wanted.arguments.len());
                    self.bind(argument, &given.cloned().unwrap_or_else(Type::dynamic), bindings);
                }
            }
        }
    }

    /// What an argument must fit. A parameter that is being inferred asks only for its bound.
    pub(crate) fn demanded(&self, declared: &Type<'a>, bindings: &Bindings<'a>) -> Type<'a> {
        let this = Member { is_exact: false, ..bindings.this.clone() };
        let this = if this.widens { Member { arguments: Vec::new(), ..this } } else { this };
        let fixed = Bindings { this, fixed: bindings.fixed.clone(), inferred: Vec::new() };
        self.replace(declared, &fixed, &|variable| self.bound_of(variable).into(), &mut false)
    }

    pub(crate) fn substitute(&self, declared: &Type<'a>, bindings: &Bindings<'a>) -> Type<'a> {
        self.replace(declared, bindings, &|_| Type::dynamic(), &mut false)
    }

    fn replace(
        &self,
        declared: &Type<'a>,
        bindings: &Bindings<'a>,
        unbound: &dyn Fn(&Member<'a>) -> Type<'a>,
        used_inferred: &mut bool,
    ) -> Type<'a> {
        let is_plain = |member: &Member| {
            member.arguments.is_empty()
                && !member.is_self
                && !member.is_update
                && !matches!(member.shape, Shape::Variable(..))
        };
        if declared.iter().all(is_plain) {
            return declared.clone();
        }
        let replace_member = |member: &Member<'a>| match member.shape {
            Shape::Variable(name, _) => bound_to(&bindings.fixed, name).cloned().unwrap_or_else(|| {
                *used_inferred = true;
                bound_to(&bindings.inferred, name).cloned().unwrap_or_else(|| unbound(member))
            }),
            Shape::Class(_) if member.is_self => self.metatype(&bindings.this).into(),
            _ if member.is_self => bindings.this.clone().into(),
            _ => {
                let mut widens = false;
                let arguments = member.arguments.iter().map(|each| self.replace(each, bindings, unbound, &mut widens));
                let mut arguments: Vec<Type> = arguments.map(|argument| argument.cut(3)).collect();
                *used_inferred |= widens;
                if widens && !self.is_unchanging(member) {
                    arguments.clear();
                }
                Member { arguments, widens: widens || member.widens, is_update: false, ..member.clone() }.into()
            }
        };
        declared.iter().map(replace_member).collect()
    }

    /// What is inferred of the contents of anything else may not last.
    fn is_unchanging(&self, member: &Member<'a>) -> bool {
        let Shape::Instance(class) = member.shape else { return true };
        self.descends(class, "Value") || matches!(plain(class), "Block" | "Stream" | "ReadStream")
    }

    /// A type parameter as a value: its bound, or `Dynamic`.
    pub(crate) fn bound_of(&self, member: &Member<'a>) -> Member<'a> {
        let Shape::Variable(_, bound) = member.shape else { return member.clone() };
        let bound = bound.map(|name| self.named(name, crate::written::Scope::default()));
        let bound =
            bound.and_then(|bound| bound.only().filter(|only| !matches!(only.shape, Shape::Variable(..))).cloned());
        Member { note: member.note, ..bound.unwrap_or_default() }
    }

    /// The type of `x class`.
    pub(crate) fn metatype(&self, member: &Member<'a>) -> Member<'a> {
        let shape = match member.shape {
            Shape::Instance("Class" | "Behaviour" | "Object" | "ProtoObject") | Shape::Class(_) => {
                Shape::Instance("Class")
            }
            Shape::Instance(class) => Shape::Class(class),
            Shape::Symbol(_) => Shape::Class("Symbol"),
            Shape::Dynamic | Shape::Protocol(_) | Shape::Variable(..) => return Member::default(),
        };
        let is_class = matches!(shape, Shape::Class(_));
        Member { is_exact: member.is_exact && is_class, is_self: member.is_self && is_class, ..Member::of(shape) }
    }
}
