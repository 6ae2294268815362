//! Operations and patterns on constants, as the VM would do them.
//!
//! Each answers `None` if it would raise, or if releases of Erlang differ on the answer.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use crate::constant::{CLASS_TAG, Constant};
use crate::ir::{Kinds, Op, Part, Pattern, RuntimeFn, Value, Var};

/// A constant is copied to each use, so a larger one, in machine words, is left for the Erlang compiler to make once.
const MAX_WORDS: usize = 128;

pub fn operation(op: &Op, args: &[Value]) -> Option<Constant> {
    let args: Vec<&Constant> = args.iter().map(Value::constant).collect::<Option<_>>()?;
    if args.iter().map(|arg| words(arg)).sum::<usize>() > MAX_WORDS {
        return None;
    }
    match (op, args.as_slice()) {
        (Op::Arithmetic(operator), [left, right]) => arithmetic(operator, left, right),
        (Op::Compare(operator), [left, right]) => comparison(operator, left, right).map(Constant::boolean),
        (Op::Tuple, items) => Some(Constant::Tuple(items.iter().copied().cloned().collect())),
        (Op::List, [items @ .., Constant::List(tail)]) => {
            Some(Constant::list(items.iter().copied().chain(tail).cloned()))
        }
        (Op::Map, parts) => map(parts),
        (Op::Call(RuntimeFn::CurrentShape), [dictionary @ Constant::Map(pairs)])
            if pairs.iter().all(|(key, _)| *key != Constant::atom(CLASS_TAG)) =>
        {
            Some((*dictionary).clone())
        }
        _ => None,
    }
}

fn words(constant: &Constant) -> usize {
    1 + match constant {
        Constant::Integer(value) => value.bits() as usize / 64,
        Constant::Float(_) | Constant::Atom(_) => 0,
        Constant::Binary(text) => text.len() / 8,
        Constant::List(items) | Constant::Tuple(items) => items.iter().map(words).sum(),
        Constant::Map(pairs) => pairs.iter().map(|(key, value)| words(key) + words(value)).sum(),
    }
}

fn arithmetic(operator: &str, left: &Constant, right: &Constant) -> Option<Constant> {
    if let (Constant::Integer(left), Constant::Integer(right), false) = (left, right, operator == "/") {
        return integer_arithmetic(operator, left, right).map(Constant::Integer);
    }
    let (left, right) = (exact_float(left)?, exact_float(right)?);
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return None,
    };
    // Before OTP 27, the Erlang compiler may take one zero for the other.
    result.is_normal().then_some(Constant::Float(result))
}

fn integer_arithmetic(operator: &str, left: &BigInt, right: &BigInt) -> Option<BigInt> {
    Some(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "div" if right.sign() != Sign::NoSign => left / right,
        "rem" if right.sign() != Sign::NoSign => left % right,
        "band" => left & right,
        "bor" => left | right,
        "bxor" => left ^ right,
        _ => return None,
    })
}

fn exact_float(constant: &Constant) -> Option<f64> {
    match constant {
        Constant::Float(value) => Some(*value),
        Constant::Integer(value) if value.bits() <= f64::MANTISSA_DIGITS.into() => {
            i64::try_from(value).ok().map(|value| value as f64)
        }
        _ => None,
    }
}

fn comparison(operator: &str, left: &Constant, right: &Constant) -> Option<bool> {
    let order = || match (left, right) {
        (Constant::Integer(left), Constant::Integer(right)) => Some(left.cmp(right)),
        _ => exact_float(left)?.partial_cmp(&exact_float(right)?),
    };
    let is_equal =
        || if left.is_exact() && right.is_exact() { Some(left == right) } else { order().map(Ordering::is_eq) };
    match operator {
        "=:=" => same(left, right),
        "=/=" => same(left, right).map(|same| !same),
        "==" => is_equal(),
        "/=" => is_equal().map(|equal| !equal),
        "<" => order().map(Ordering::is_lt),
        ">" => order().map(Ordering::is_gt),
        "=<" => order().map(Ordering::is_le),
        ">=" => order().map(Ordering::is_ge),
        _ => None,
    }
}

/// An equality that the kinds of its operands decide.
pub fn comparison_of_kinds(operator: &str, left: Kinds, right: Kinds) -> Option<Constant> {
    let both_numbers = left.overlaps(Kinds::NUMBER) && right.overlaps(Kinds::NUMBER);
    let (may_be_equal, if_equal) = match operator {
        "=:=" | "=/=" => (left.overlaps(right), operator == "=:="),
        "==" | "/=" => (left.overlaps(right) || both_numbers, operator == "=="),
        _ => return None,
    };
    let is_decided = !may_be_equal || left == right && left.only_value().is_some();
    is_decided.then(|| Constant::boolean(may_be_equal == if_equal))
}

/// Erlang's `=:=`. `Some(true)` also means that either can stand for the other.
pub fn same(left: &Constant, right: &Constant) -> Option<bool> {
    match (left, right) {
        // Whether 0.0 and -0.0 are the same changed in OTP 27.
        (Constant::Float(left), Constant::Float(right)) => {
            let is_same = left.to_bits() == right.to_bits();
            (is_same || left != right).then_some(is_same)
        }
        (Constant::List(left), Constant::List(right)) | (Constant::Tuple(left), Constant::Tuple(right)) => {
            let mut pairs = left.iter().zip(right);
            pairs.try_fold(left.len() == right.len(), |so_far, (left, right)| Some(so_far && same(left, right)?))
        }
        (Constant::Map(left), Constant::Map(right)) => {
            left.iter().try_fold(left.len() == right.len(), |so_far, (key, value)| {
                Some(so_far && place_of(key, right)?.map_or(Some(false), |place| same(value, &right[place].1))?)
            })
        }
        _ => Some(left == right),
    }
}

fn place_of(key: &Constant, pairs: &[(Constant, Constant)]) -> Option<Option<usize>> {
    for (place, (known, _)) in pairs.iter().enumerate() {
        if same(known, key)? {
            return Some(Some(place));
        }
    }
    Some(None)
}

/// Of two values for one key, the later holds.
fn map(parts: &[&Constant]) -> Option<Constant> {
    let mut pairs: Vec<(Constant, Constant)> = Vec::new();
    for pair in parts.chunks_exact(2) {
        match place_of(pair[0], &pairs)? {
            Some(place) => pairs[place].1 = pair[1].clone(),
            None => pairs.push((pair[0].clone(), pair[1].clone())),
        }
    }
    Some(Constant::Map(pairs))
}

/// Whether the constant fits. If it does, `bound` has the values of the pattern's variables.
pub fn fits(subject: &Constant, pattern: &Pattern, bound: &mut Vec<(Var, Constant)>) -> Option<bool> {
    bound.clear();
    let mut part = |part: &Part, value: &Constant| match part {
        Part::Constant(wanted) => same(wanted, value),
        Part::Bind(var) => {
            bound.push((*var, value.clone()));
            Some(true)
        }
    };
    match (pattern, subject) {
        (Pattern::Constant(wanted), _) => same(wanted, subject),
        (Pattern::Tuple(parts), Constant::Tuple(items)) => {
            let mut pairs = parts.iter().zip(items);
            pairs.try_fold(parts.len() == items.len(), |so_far, (wanted, item)| Some(so_far && part(wanted, item)?))
        }
        (Pattern::Map(entries), Constant::Map(pairs)) => entries.iter().try_fold(true, |so_far, (key, wanted)| {
            Some(so_far && place_of(key, pairs)?.map_or(Some(false), |place| part(wanted, &pairs[place].1))?)
        }),
        (Pattern::Cons(first, rest), Constant::List(items)) if !items.is_empty() => {
            bound.extend([(*first, items[0].clone()), (*rest, Constant::List(items[1..].to_vec()))]);
            Some(true)
        }
        _ => {
            let ((may_fit, always_fits), kinds) = (Kinds::fitting(pattern), Kinds::of(subject));
            if kinds.is_within(always_fits) { Some(true) } else { (!kinds.overlaps(may_fit)).then_some(false) }
        }
    }
}
