//! Whether a sum of bounded integer multiples can fall into a range, which is what it takes for two accesses to meet.
//!
//! The largest factor is tried first, and only with the values that the rest of the sum can make up for. In the
//! subscripts of an array that leaves one or two at each level, so the answer is exact without knowing its shape.

/// How many values are tried before the answer is taken to be yes.
const FUEL: u32 = 512;

/// `factor` times any integer from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub factor: i128,
    pub low: i128,
    pub high: i128,
}

/// False only if no choice puts the sum of `terms` between `low` and `high`.
pub(super) fn may_meet(mut terms: Vec<Term>, low: i128, high: i128) -> bool {
    if terms.iter().any(|term| term.low > term.high) {
        return false;
    }
    terms.retain(|term| term.factor != 0);
    for term in terms.iter_mut().filter(|term| term.factor < 0) {
        *term = Term { factor: -term.factor, low: -term.high, high: -term.low };
    }
    tiny_sort::stable::sort_by_key(&mut terms, |term| -term.factor);
    terms.dedup_by(|next, kept| {
        let is_like = next.factor == kept.factor;
        if is_like {
            (kept.low, kept.high) = (kept.low + next.low, kept.high + next.high);
        }
        is_like
    });
    search(&terms, low, high, &mut { FUEL })
}

/// Each level spends fuel, which bounds the depth too.
fn search(terms: &[Term], low: i128, high: i128, fuel: &mut u32) -> bool {
    let Some((first, rest)) = terms.split_first() else { return low <= 0 && 0 <= high };
    let divisor = rest.iter().fold(first.factor, |divisor, term| gcd(divisor, term.factor));
    if high.div_euclid(divisor) * divisor < low {
        return false;
    }
    let (least, most) =
        rest.iter().fold((0, 0), |(least, most), it| (least + it.factor * it.low, most + it.factor * it.high));
    let from = first.low.max(-(most - low).div_euclid(first.factor));
    let to = first.high.min((high - least).div_euclid(first.factor));
    (from..=to).any(|value| {
        let Some(left) = fuel.checked_sub(1) else { return true };
        *fuel = left;
        search(rest, low - first.factor * value, high - first.factor * value, fuel)
    })
}

fn gcd(mut one: i128, mut other: i128) -> i128 {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}

#[cfg(test)]
mod tests {
    use super::{Term, may_meet};

    #[test]
    fn small_sums_are_decided_exactly() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut term = || {
                let low = rng.i128(-4..4);
                Term { factor: rng.i128(-30..30), low, high: low + rng.i128(-1..5) }
            };
            let terms = vec![term(), term(), term()];
            let (low, width) = (rng.i128(-60..60), rng.i128(0..4));
            let add = |sums: Vec<i128>, term: &Term| {
                sums.iter().flat_map(|sum| (term.low..=term.high).map(move |value| sum + term.factor * value)).collect()
            };
            let meets = terms.iter().fold(vec![0], add).iter().any(|sum| (low..=low + width).contains(sum));
            assert_eq!(may_meet(terms.clone(), low, low + width), meets, "{terms:?} {low} {width}");
        }
    }
}
