//! A world of declarations as an Erlang term. It never changes: an update answers another.

use beamtalk_driver::encode_fact;
use beamtalk_ir::constant::Constant;
use beamtalk_semantics::{Key, World};
use rustler::{Encoder, Env, NifResult, Resource, ResourceArc, Term};

use crate::interface::decode_fact;
use crate::stack::Stack;
use crate::terms::{Decode, encode};

rustler::atoms! { none, forget_methods }

pub struct Held(World);

#[rustler::resource_impl]
impl Resource for Held {}

/// Dropping a type recurses as deep as it nests.
impl Drop for Held {
    fn drop(&mut self) {
        let world = std::mem::take(&mut self.0);
        Stack::Kept.run(|| drop(world));
    }
}

impl Decode<'_> for World {
    fn decode(term: Term) -> NifResult<Self> {
        Ok(term.decode::<ResourceArc<Held>>()?.0.clone())
    }
}

#[rustler::nif]
fn update_small(world: Term, changes: Term) -> NifResult<ResourceArc<Held>> {
    Stack::Kept.run(|| update(world, changes))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn update_large(world: Term, changes: Term) -> NifResult<ResourceArc<Held>> {
    Stack::Kept.run(|| update(world, changes))
}

fn update(world: Term, changes: Term) -> NifResult<ResourceArc<Held>> {
    let mut world = Option::<World>::decode(world)?.unwrap_or_default();
    for (subject, value) in Vec::<(Term, Term)>::decode(changes)? {
        if forget_methods() == subject {
            world.forget_methods(&String::decode(value)?);
        } else {
            let key = Key::decode(subject)?;
            let fact = (none() != value).then(|| decode_fact(&key, value)).transpose()?;
            world.set(key, fact);
        }
    }
    Ok(ResourceArc::new(Held(world)))
}

#[rustler::nif]
fn fact<'a>(env: Env<'a>, world: ResourceArc<Held>, key: Term) -> NifResult<Term<'a>> {
    let (world, key) = (&world.0, Key::decode(key)?);
    Ok(Stack::Kept.run(|| match key {
        Key::ClassNames => encode(env, &Constant::list(world.class_names().into_iter().map(Constant::atom))),
        _ => world.get(&key).map_or(none().encode(env), |fact| encode(env, &encode_fact(fact))),
    }))
}
