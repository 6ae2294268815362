//! How two types lie to each other: fit, intersection and difference.

use beamtalk_syntax::ast::Side;

use crate::checker::Checker;
use crate::classes::{PLAIN, is_library};
use crate::lookup::Support;
use crate::ty::{Member, Shape, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Disjoint,
    Overlaps,
    Inside,
}

pub enum Fit<'a> {
    Whole,
    /// These firm members are not wholly inside.
    Partly(Type<'a>),
    Fails,
}

impl<'a> Checker<'a> {
    pub(crate) fn fit(&self, found: &Type<'a>, wanted: &Type<'a>) -> Fit<'a> {
        let mut shares_value = found.is_never();
        let outside = found.filter(|member| {
            let relation = self.relation(member, wanted);
            shares_value |= relation != Relation::Disjoint;
            member.is_firm && relation != Relation::Inside
        });
        match (shares_value, outside.is_never()) {
            (false, _) => Fit::Fails,
            (true, false) => Fit::Partly(outside),
            (true, true) => Fit::Whole,
        }
    }

    pub(crate) fn fails(&self, found: &Type<'a>, wanted: &Type<'a>) -> bool {
        !found.is_never() && found.iter().all(|member| self.relation(member, wanted) == Relation::Disjoint)
    }

    pub(crate) fn relation(&self, member: &Member<'a>, wanted: &Type<'a>) -> Relation {
        let best = wanted.iter().map(|each| self.between(member, each)).max();
        match best.unwrap_or(if member.is_dynamic() { Relation::Inside } else { Relation::Disjoint }) {
            Relation::Overlaps
                if self
                    .cases(member)
                    .is_some_and(|cases| cases.is_all(|case| self.relation(case, wanted) == Relation::Inside)) =>
            {
                Relation::Inside
            }
            relation => relation,
        }
    }

    /// An abstract class as the union of its subclasses.
    fn cases(&self, member: &Member<'a>) -> Option<Type<'a>> {
        let Shape::Instance(name) = member.shape else { return None };
        let class = self.class(name).filter(|class| class.modifiers.is_abstract && self.is_whole(name))?;
        let subclasses = self.subclasses(name);
        let case = |case: &'a str| Member {
            shape: Shape::Instance(case),
            arguments: Vec::new(),
            is_self: false,
            ..member.clone()
        };
        let is_listed = !subclasses.is_empty() && (!is_library(class) || name == "Number");
        is_listed.then(|| subclasses.iter().map(|subclass| case(&subclass.name)).collect())
    }

    fn between(&self, member: &Member<'a>, wanted: &Member<'a>) -> Relation {
        if member.is_dynamic() || wanted.is_dynamic() {
            return Relation::Inside;
        } else if matches!(member.shape, Shape::Variable(..)) || matches!(wanted.shape, Shape::Variable(..)) {
            return self.between(&self.bound_of(member), &self.bound_of(wanted));
        }
        let is_within = |inner: &Member<'a>, shape: &Shape<'a>| self.by_shape(inner, *shape) == Relation::Inside;
        if wanted.except.iter().any(|shape| is_within(member, shape))
            || member.except.iter().any(|shape| is_within(wanted, shape))
        {
            return Relation::Disjoint;
        }
        let protocols = wanted.protocols.iter().map(|protocol| self.by_shape(member, Shape::Protocol(protocol)));
        match protocols.fold(self.by_shape(member, wanted.shape), Relation::min) {
            Relation::Disjoint => Relation::Disjoint,
            relation => relation.min(self.by_arguments(member, wanted)),
        }
    }

    fn by_shape(&self, member: &Member<'a>, wanted: Shape<'a>) -> Relation {
        let by_class = |own: &'a str, other: &'a str| {
            if self.descends(own, other) || !self.is_whole(own) {
                Relation::Inside
            } else if !member.is_exact && (self.descends(other, own) || !self.is_whole(other)) {
                Relation::Overlaps
            } else {
                Relation::Disjoint
            }
        };
        let overlaps_if = |it_does: bool| if it_does { Relation::Overlaps } else { Relation::Disjoint };
        let inside_if = |it_is: bool| if it_is { Relation::Inside } else { Relation::Disjoint };
        match (member.shape, wanted) {
            (own, other) if own == other => Relation::Inside,
            (Shape::Dynamic | Shape::Variable(..), _) | (_, Shape::Dynamic | Shape::Variable(..)) => Relation::Inside,
            (_, Shape::Instance("Object" | "ProtoObject")) => Relation::Inside,
            (_, Shape::Protocol(protocol)) => self.conformance(member, protocol),
            (Shape::Protocol(protocol), _) => {
                overlaps_if(self.conformance(&Member::of(wanted), protocol) != Relation::Disjoint)
            }
            // What `withTimeout:` answers is typed as the actor that it stands for.
            (Shape::Instance("TimeoutProxy"), Shape::Instance(other)) if self.descends(other, "Actor") => {
                Relation::Inside
            }
            (Shape::Instance(own), Shape::Instance("TimeoutProxy")) if self.descends(own, "Actor") => {
                overlaps_if(!member.is_firm)
            }
            (Shape::Instance(own), Shape::Instance(other)) if member.may_be_tagged && !self.descends(own, other) => {
                overlaps_if(!PLAIN.contains(&other) && !self.descends(other, "Actor"))
            }
            (Shape::Instance(own), Shape::Instance(other)) | (Shape::Class(own), Shape::Class(other)) => {
                by_class(own, other)
            }
            (Shape::Instance(own), Shape::Symbol(_)) => overlaps_if(self.descends("Symbol", own)),
            (Shape::Instance(own), Shape::Class(_)) => overlaps_if(self.descends("Class", own)),
            (Shape::Symbol(_), Shape::Instance(other)) => inside_if(self.descends("Symbol", other)),
            (Shape::Class(_), Shape::Instance(other)) => inside_if(self.descends("Class", other)),
            (Shape::Symbol(_) | Shape::Class(_), Shape::Symbol(_) | Shape::Class(_)) => Relation::Disjoint,
        }
    }

    fn conformance(&self, member: &Member<'a>, protocol: &str) -> Relation {
        let missing = self.missing_requirements(member, protocol);
        let may_have_them =
            matches!(member.shape, Shape::Protocol(_)) || missing.iter().all(|each| each.1 == Support::Some);
        match (missing.is_empty(), may_have_them) {
            (true, _) => Relation::Inside,
            (false, true) => Relation::Overlaps,
            (false, false) => Relation::Disjoint,
        }
    }

    pub(crate) fn missing_requirements(&self, member: &Member<'a>, protocol: &str) -> Vec<(&'a str, Support)> {
        let support = |side: Side, selector: &'a str| match side {
            Side::Instance => self.reach(member, selector).support,
            Side::Class => self.reach(&self.metatype(member), selector).support,
        };
        let all = self
            .requirements(protocol)
            .into_iter()
            .map(|(_, each)| (&*each.selector, support(each.side, &each.selector)));
        all.filter(|(_, support)| *support != Support::All).collect()
    }

    fn by_arguments(&self, member: &Member<'a>, wanted: &Member<'a>) -> Relation {
        let (Shape::Instance(class), false) = (wanted.shape, wanted.arguments.is_empty()) else {
            return Relation::Inside;
        };
        let given = self.arguments_as(member, class);
        if given.len() != wanted.arguments.len() {
            let is_sized = matches!(class, "Block" | "Tuple") && !given.is_empty();
            return if is_sized { Relation::Disjoint } else { Relation::Inside };
        }
        let compare = |(place, (own, other)): (usize, (&Type<'a>, &Type<'a>))| {
            let is_parameter = class == "Block" && place + 1 < given.len();
            match if is_parameter { self.fit(other, own) } else { self.fit(own, other) } {
                Fit::Whole => Relation::Inside,
                Fit::Partly(_) if member.widens => Relation::Inside,
                Fit::Partly(_) => Relation::Overlaps,
                Fit::Fails => Relation::Disjoint,
            }
        };
        given.iter().zip(&wanted.arguments).enumerate().map(compare).min().unwrap_or(Relation::Inside)
    }

    /// The part of `whole` that is in `test`. A member that is cut down keeps its firmness.
    pub(crate) fn intersect(&self, whole: &Type<'a>, test: &Type<'a>) -> Type<'a> {
        let meet = |member: &Member<'a>, other: &Member<'a>| match (self.between(member, other), other.shape) {
            _ if member.is_dynamic() => Some(other.clone().loose()),
            (Relation::Disjoint, _) => None,
            (Relation::Inside, _) => Some(member.clone()),
            (Relation::Overlaps, Shape::Protocol(protocol)) => {
                Some(Member { protocols: [&member.protocols[..], &[protocol]].concat(), ..member.clone() })
            }
            (Relation::Overlaps, _) => Some(Member { is_firm: member.is_firm, ..other.clone() }),
        };
        whole.iter().flat_map(|member| test.iter().filter_map(|other| meet(member, other))).collect()
    }

    pub(crate) fn subtract(&self, whole: &Type<'a>, taken: &Type<'a>) -> Type<'a> {
        let taken = taken.filter(|each| !each.is_dynamic());
        let rest = |member: &Member<'a>| match (self.relation(member, &taken), member.shape) {
            (_, Shape::Dynamic | Shape::Variable(..)) | (Relation::Disjoint, _) => member.clone().into(),
            (Relation::Inside, Shape::Instance(class)) if !self.is_whole(class) => member.clone().into(),
            (Relation::Inside, _) => Type::never(),
            (Relation::Overlaps, _) if let Some(cases) = self.cases(member) => self.subtract(&cases, &taken),
            (Relation::Overlaps, _) => {
                let is_new =
                    |each: &&Member<'a>| each.arguments.is_empty() && self.between(member, each) == Relation::Overlaps;
                let except = member.except.iter().copied().chain(taken.iter().filter(is_new).map(|each| each.shape));
                Member { except: except.collect(), ..member.clone() }.into()
            }
        };
        whole.iter().map(rest).collect()
    }
}
