//! Shrinking the text of a pipeline, whether it is Backedge's or `opt`'s.

#[derive(Clone, Copy)]
enum Piece<'a> {
    /// An adaptor, up to its bracket.
    Open(&'a str),
    Pass(&'a str),
    Close,
}

/// The shortest form of `pipeline` that was found of which `holds`. `None` if it needs every pass.
pub(super) fn shortest(pipeline: &str, mut holds: impl FnMut(&str) -> bool) -> Option<String> {
    let mut pieces = pieces(pipeline);
    let passes = |pieces: &[Piece<'_>]| (0..pieces.len()).filter(|&it| matches!(pieces[it], Piece::Pass(_))).collect();
    let all: Vec<_> = passes(&pieces);
    let mut keep_if_holds = |pieces: &mut Vec<_>, candidate: Vec<_>| {
        let text = written(&candidate);
        if !text.is_empty() && text != written(pieces) && holds(&text) {
            *pieces = candidate;
        }
    };
    let mut width = all.len();
    while width > 1 {
        width = width.min(passes(&pieces).len()).div_ceil(2);
        for dropped in passes(&pieces).rchunks(width) {
            let kept = (0..pieces.len()).filter(|it| !dropped.contains(it)).map(|it| pieces[it]).collect();
            keep_if_holds(&mut pieces, kept);
        }
    }
    let left = passes(&pieces);
    if left.len() == all.len() {
        return None;
    }
    let without_adaptors = left.iter().map(|&pass| pieces[pass]).collect();
    keep_if_holds(&mut pieces, without_adaptors);
    for position in 0..pieces.len() {
        let mut plain = pieces.clone();
        if let Piece::Open(text) | Piece::Pass(text) = &mut plain[position] {
            *text = text.split('<').next().unwrap_or_default();
        }
        keep_if_holds(&mut pieces, plain);
    }
    Some(written(&pieces))
}

fn pieces(pipeline: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (end, mark) in pipeline.bytes().chain([b',']).enumerate() {
        depth += i32::from(mark == b'<') - i32::from(mark == b'>');
        if depth == 0 && b"(),".contains(&mark) {
            let word = Some(&pipeline[start..end]).filter(|word| !word.is_empty());
            pieces.extend(word.map(if mark == b'(' { Piece::Open } else { Piece::Pass }));
            pieces.extend((mark == b')').then_some(Piece::Close));
            start = end + 1;
        }
    }
    pieces
}

/// An adaptor that holds no pass is left out.
fn written(pieces: &[Piece<'_>]) -> String {
    let (mut list, mut around) = (Vec::new(), Vec::new());
    for &piece in pieces {
        match piece {
            Piece::Open(adaptor) => around.push((adaptor, std::mem::take(&mut list))),
            Piece::Pass(pass) => list.push(pass.to_owned()),
            Piece::Close => {
                let (adaptor, outer) = around.pop().unwrap_or_default();
                let inner = std::mem::replace(&mut list, outer);
                list.extend((!inner.is_empty()).then(|| format!("{adaptor}({})", inner.join(","))));
            }
        }
    }
    list.join(",")
}

#[test]
fn the_passes_adaptors_and_parameters_that_are_needed_stay() {
    let pipeline = "a<x>,cgscc(b,function<eager>(c<y;z>,loop(d,e<w>)),f),g";
    let needing = |words: &[&str]| shortest(pipeline, |text| words.iter().all(|word| text.contains(word)));
    assert_eq!(needing(&["c<", "loop(", "e<w"]).unwrap(), "cgscc(function(c<y;z>,loop(e<w>)))");
    assert_eq!(needing(&["d"]).unwrap(), "d");
    assert_eq!(needing(&[pipeline]), None);
}
