use backedge_link::{Caption, LinkError, Mode, Permalink, iframe, with_mode};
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
        ..Permalink::default()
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
    let caption =
        Caption { title: "A loop that spins".into(), note: "It has no exit.\nSo it is <never> rotated.".into() };
    let captioned = Permalink { caption, ..least.clone() };
    // The third has a field and a view that this release does not know.
    assert_eq!(opened, [with_one_side(), least.clone(), least, with_every_field(), captioned]);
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
        link.caption = Caption { title: link.case.pipeline.clone(), note: link.case.ir.clone() };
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

#[test]
fn a_caption_is_cut_at_its_limits() {
    let caption = Caption { title: "é".repeat(5000), note: "é".repeat(5000) };
    let Caption { title, note } =
        Permalink::open(&Permalink { caption, ..with_one_side() }.fragment()).unwrap().caption;
    assert_eq!([title, note].map(|text| text.chars().count()), [Caption::LONGEST_TITLE, Caption::LONGEST_NOTE]);
}

#[test]
fn a_mode_is_one_word_among_others_in_the_query() {
    assert_eq!(Mode::of("/?seed=7&embed=1#v1"), Some(Mode::Embed));
    assert_eq!(Mode::of("/embed?embedded#?embed"), None);
    assert_eq!(with_mode("/?present&seed=7#a?b", Some(Mode::Embed)), "/?seed=7&embed#a?b");
    assert_eq!(with_mode("/?present#v1", None), "/#v1");
}

#[test]
fn a_title_cannot_leave_its_attribute() {
    let html = iframe("/?a=\"#v1", "\"><b>&");
    assert!(html.starts_with(r#"<iframe src="/?a=&quot;&amp;embed#v1" title="&quot;&gt;&lt;b&gt;&amp;" "#), "{html}");
}
