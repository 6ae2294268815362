//! Plain Erlang terms, to and from Rust.

use std::cell::RefCell;

use beamtalk_ir::constant::Constant;
use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;
use rustler::types::tuple::make_tuple;
use rustler::{Atom, Encoder, Env, Error, NifResult, Term};

/// Tags of the external term format, which carries what OTP 25's NIF interface cannot make.
const VERSION: u8 = 131;
const LARGE_BIG: u8 = 111;
const ATOM_UTF8: u8 = 118;
const SMALL_ATOM_UTF8: u8 = 119;

const REMEMBERED_ATOMS: usize = 2048;

pub fn encode<'a>(env: Env<'a>, constant: &Constant) -> Term<'a> {
    let all = |items: &[Constant]| items.iter().map(|item| encode(env, item)).collect::<Vec<_>>();
    match constant {
        Constant::Integer(value) => integer(env, value),
        Constant::Float(value) => value.encode(env),
        Constant::Atom(name) => atom(env, name),
        Constant::Binary(text) => text.encode(env),
        Constant::List(items) => all(items).encode(env),
        Constant::Tuple(items) => make_tuple(env, &all(items)),
        Constant::Map(pairs) => {
            let (keys, values): (Vec<_>, Vec<_>) =
                pairs.iter().map(|(key, value)| (encode(env, key), encode(env, value))).unzip();
            Term::map_from_term_arrays(env, &keys, &values).expect("the keys of a constant map differ")
        }
    }
}

thread_local! {
    /// An atom lasts as long as the VM, whose own table is slower to search and has a lock.
    static ATOMS: RefCell<FxHashMap<Box<str>, Atom>> = RefCell::default();
}

pub fn atom<'a>(env: Env<'a>, name: &str) -> Term<'a> {
    ATOMS.with_borrow_mut(|atoms| {
        if let Some(known) = atoms.get(name) {
            return known.to_term(env);
        }
        if atoms.len() == REMEMBERED_ATOMS {
            atoms.clear();
        }
        let made = new_atom(env, name);
        atoms.extend(Atom::from_term(made).map(|atom| (name.into(), atom)));
        made
    })
}

fn new_atom<'a>(env: Env<'a>, name: &str) -> Term<'a> {
    let made = if name.is_ascii() {
        Atom::from_bytes(env, name.as_bytes()).ok().map(|atom| atom.to_term(env))
    } else {
        external(env, &[&[VERSION, ATOM_UTF8], &(name.len() as u16).to_be_bytes(), name.as_bytes()])
    };
    made.unwrap_or_else(|| panic!("`{name}` is too long for an atom"))
}

fn integer<'a>(env: Env<'a>, value: &BigInt) -> Term<'a> {
    i64::try_from(value).map(|small| small.encode(env)).unwrap_or_else(|_| {
        let (sign, digits) = value.to_bytes_le();
        let size = (digits.len() as u32).to_be_bytes();
        external(env, &[&[VERSION, LARGE_BIG], &size, &[u8::from(sign == Sign::Minus)], &digits])
            .expect("a constant is within the VM's limit for integers")
    })
}

fn external<'a>(env: Env<'a>, parts: &[&[u8]]) -> Option<Term<'a>> {
    // Safety: the parts are one atom or one integer. The untrusted form would refuse to make a new atom.
    unsafe { env.binary_to_term_trusted(&parts.concat()) }.map(|(term, _)| term)
}

pub trait Decode<'a>: Sized {
    fn decode(term: Term<'a>) -> NifResult<Self>;
}

/// The text of an atom or a binary.
impl Decode<'_> for String {
    fn decode(term: Term) -> NifResult<Self> {
        if !term.is_atom() {
            return term.decode();
        }
        match term.to_binary().as_slice() {
            [VERSION, SMALL_ATOM_UTF8, _, text @ ..] | [VERSION, ATOM_UTF8, _, _, text @ ..] => {
                String::from_utf8(text.to_vec()).map_err(|_| Error::BadArg)
            }
            [_, _, _, _, latin1 @ ..] => Ok(latin1.iter().copied().map(char::from).collect()),
            _ => Err(Error::BadArg),
        }
    }
}

impl<'a> Decode<'a> for Term<'a> {
    fn decode(term: Term<'a>) -> NifResult<Self> {
        Ok(term)
    }
}

impl Decode<'_> for bool {
    fn decode(term: Term) -> NifResult<Self> {
        term.decode()
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(term: Term<'a>) -> NifResult<Self> {
        term.into_list_iterator()?.map(T::decode).collect()
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(term: Term<'a>) -> NifResult<Self> {
        (rustler::types::atom::nil() != term).then(|| T::decode(term)).transpose()
    }
}

impl<'a, A: Decode<'a>, B: Decode<'a>> Decode<'a> for (A, B) {
    fn decode(term: Term<'a>) -> NifResult<Self> {
        let (first, second) = term.decode()?;
        Ok((A::decode(first)?, B::decode(second)?))
    }
}

/// The value under an atom key. `None` if there is none, or it is `nil`.
pub fn field<'a, T: Decode<'a>>(map: Term<'a>, key: &str) -> NifResult<Option<T>> {
    map.map_get(atom(map.get_env(), key)).map_or(Ok(None), Decode::decode)
}

pub fn required<'a, T: Decode<'a>>(map: Term<'a>, key: &str) -> NifResult<T> {
    T::decode(map.map_get(atom(map.get_env(), key))?)
}
