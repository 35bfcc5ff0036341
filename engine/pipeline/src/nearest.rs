//! Guessing which name was meant.

/// The one of `known` that is most like `name`.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness =
        |known: &str| strsim::sorensen_dice(&name, known) + strsim::normalized_damerau_levenshtein(&name, known);
    known.map(|known| (likeness(known), known)).max_by(|one, other| one.0.total_cmp(&other.0)).map(|best| best.1)
}
