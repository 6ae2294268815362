//! Guesses what a misspelt name was meant to be.

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let allowed = name.len().div_ceil(3).min(name.len().saturating_sub(1));
    let close_in_length = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed);
    let distances = close_in_length.map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, candidate)| candidate.to_owned())
}
