//! Guesses what a misspelt name was meant to be.

/// The candidate that `name` is most likely a misspelling of: within one edit for every three characters, whatever
/// their case. Operators are too short for any to be near another.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    if !name.contains(char::is_alphanumeric) {
        return None;
    }
    let allowed = name.len().div_ceil(3).min(name.len() - 1);
    let letters = name.to_lowercase();
    let close_in_length = candidates.filter(|each| *each != name && each.len().abs_diff(name.len()) <= allowed);
    let distances = close_in_length.map(|each| (strsim::osa_distance(&letters, &each.to_lowercase()), each));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, candidate)| candidate.to_owned())
}
