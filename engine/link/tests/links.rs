use backedge_link::{LinkError, Permalink};
use backedge_protocol::{Bookmark, Case, Cursor, InputSource, MAX_IR_BYTES, Rival, Side, TargetChoice, Trial, View};

/// Links that are out in the world. Lines may be added to this file, never changed.
const V1_LINKS: &str = include_str!("v1-links.txt");
const IR: &str = "define void @spin() {\nentry:\n  br label %loop\nloop:\n  br label %loop\n}\n";

fn with_one_side() -> Permalink {
    Permalink {
        case: Case {
            ir: IR.into(),
            pipeline: "loop-rotate".into(),
            target: TargetChoice { triple: "riscv64".into(), cpu: "generic".into(), features: "+m,+zbb".into() },
            function: Some("spin".into()),
            rival: None,
        },
        expanded_pipeline: "loop(loop-rotate<header-duplication>)".into(),
        expanded_rival: String::new(),
        bookmark: Some(Bookmark {
            cursor: Cursor { step: 3, decline: 2 },
            pass: "loop-rotate".into(),
            site: "%loop".into(),
            occurrence: 1,
            digest: "0123456789abcdef".into(),
        }),
        view: View::Diff,
        trial: Trial::default(),
    }
}

fn with_every_field() -> Permalink {
    let mut link = Permalink { expanded_rival: "dce,lcssa".into(), view: View::Comparison, ..with_one_side() };
    let target = TargetChoice { triple: "x86_64".into(), cpu: "haswell".into(), features: "+bmi".into() };
    link.case.rival = Some(Rival { side: Side::A, pipeline: "dce, lcssa".into(), target });
    link
}

#[test]
fn links_of_version_1_still_open() {
    let least = Permalink {
        case: Case { ir: IR.into(), pipeline: "dce".into(), ..Case::default() },
        expanded_pipeline: "dce".into(),
        ..Permalink::default()
    };
    let opened: Vec<_> = V1_LINKS.lines().map(|url| Permalink::open(url).unwrap()).collect();
    // The third has a field and a view that this release does not know.
    assert_eq!(opened, [with_one_side(), least.clone(), least, with_every_field()]);
}

#[test]
fn the_run_view_keeps_its_input() {
    for source in [InputSource::Sample(0), InputSource::Sample(7), InputSource::Check(3)] {
        let trial = Trial { source, arguments: vec![String::new(), "<1, 2>".into()] };
        let link = Permalink { view: View::Run, trial, ..with_one_side() };
        assert_eq!(Permalink::open(&link.fragment()), Ok(link));
    }
}

#[test]
fn any_text_survives_in_characters_that_urls_leave_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..200 {
        let mut link = with_every_field();
        link.case.ir = (0..length).map(|_| random.char(..)).collect();
        link.case.pipeline = (0..length % 7).map(|_| random.char('\0'..='~')).collect();
        let fragment = link.fragment();
        assert!(fragment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)));
        assert_eq!(Permalink::open(&fragment), Ok(link));
    }
}

#[test]
fn a_cut_anywhere_is_called_a_cut() {
    let fragment = with_every_field().fragment();
    for length in "v1".len()..fragment.len() {
        assert_eq!(Permalink::open(&fragment[..length]), Err(LinkError::CutOff), "cut at {length}");
    }
}

#[test]
fn a_changed_character_never_opens_another_case() {
    let link = with_every_field();
    let fragment = link.fragment();
    for at in 0..fragment.len() {
        let mut changed = fragment.clone();
        changed.replace_range(at..=at, "A");
        assert!(Permalink::open(&changed).ok().is_none_or(|opened| opened == link), "changed at {at}");
    }
}

#[test]
fn the_full_stop_of_a_sentence_is_ignored() {
    let link = with_every_field();
    assert_eq!(Permalink::open(&format!("#{}.", link.fragment())), Ok(link));
}

#[test]
fn other_fragments_are_named_for_what_they_are() {
    assert_eq!(Permalink::open("https://example.org/#top"), Err(LinkError::NotALink));
    assert_eq!(Permalink::open("#v2.abc"), Err(LinkError::UnknownVersion(2)));
    assert_eq!(Permalink::open("#v1.!!!!.!!!!"), Err(LinkError::Damaged));
}

#[test]
fn inflating_stops_at_the_limit() {
    let mut link = Permalink::default();
    link.case.ir = " ".repeat(MAX_IR_BYTES + 1);
    assert_eq!(Permalink::open(&link.fragment()), Err(LinkError::TooLarge(MAX_IR_BYTES)));
}
