//! Where compiled code sends a selector.

use rustler::{Atom, Env, NifResult};

#[rustler::nif]
fn link_of(env: Env, selector: &str) -> NifResult<(Atom, usize)> {
    Ok((Atom::from_str(env, &beamtalk_link::module(selector))?, beamtalk_link::arity(selector)))
}
