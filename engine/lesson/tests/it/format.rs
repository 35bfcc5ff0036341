//! Reading the Markdown.

use backedge_lesson::{audit, read, read_contents};
use backedge_protocol::{Landmark, LessonError, MAX_LESSON_BYTES, Prose, View};
use expect_test::expect;

const IR: &str = "```llvm\ndefine void @f() {\n  ret void\n}\n```";

/// The first passage's text, as HTML would have it but with nothing escaped.
fn prose(markdown: &str) -> String {
    fn spell(prose: &[Prose]) -> String {
        let piece = |piece: &Prose| match piece {
            Prose::Text(text) => text.clone(),
            Prose::Code(code) => format!("code({code})"),
            Prose::Element(tag, words) => format!("{tag}({})", spell(words)),
            Prose::Link(to, words) => format!("link {to}({})", spell(words)),
            Prose::Lesson(to, words) => format!("lesson {to}({})", spell(words)),
            Prose::Term { name, words, .. } => format!("term {name}({})", spell(words)),
        };
        prose.iter().map(piece).collect()
    }
    spell(&read(&format!("# T\n{IR}\n{markdown}")).unwrap().passages[0].text)
}

#[test]
fn markup_stays_text_and_nothing_is_fetched() {
    assert_eq!(prose("<script>alert(1)</script>"), "p(<script>alert(1)</script>)");
    assert_eq!(prose("a <b onclick=x>b</b>"), "p(a <b onclick=x>b</b>)");
    assert_eq!(prose("[a](javascript:alert(1)) [b](data:x.md) [c](//h/x.md)"), "p(span(a) span(b) span(c))");
    assert_eq!(prose("![a graph](https://example.org/g.png)"), "p(span(a graph))");
}

#[test]
fn brackets_make_terms_and_links() {
    assert_eq!(prose("[Latches], [blocks][block], a[i]"), "p(term latch(Latches), term basic block(blocks), a[i])");
    assert_eq!(prose("[trip](term: \"Once round\")"), "p(term trip(trip))");
    assert_eq!(prose("[a](b.md) [c](https://llvm.org)"), "p(lesson b.md(a) link https://llvm.org(c))");
}

#[test]
fn the_ir_and_passes_carry_on_and_the_step_does_not() {
    let text = format!(
        "\u{feff}# T\n{IR}\nOne.\n\nTwo.\n```show\npasses: dce\ntarget: thumb +lob\nstep: dce %a -> %b #2\nview: diff\n```\n\
         Three.\n```show\nagainst: gvn\n```\n```exercise\nask: latches\n```\n{IR}\nFour."
    );
    for text in [text.replace('\n', "\r\n"), text.replace('\n', "\r"), text] {
        let passages = read(&text).unwrap().passages;
        let outline: Vec<_> = passages.iter().map(|it| (it.text.len(), it.specimen, it.exercises.len())).collect();
        assert_eq!(outline, [(2, 0, 0), (1, 0, 1), (1, 1, 0)]);
        let step = Landmark::Entry { is_decline: false, pass: "dce".into(), site: "%a → %b".into(), occurrence: 1 };
        assert_eq!((&passages[0].cue.landmark, passages[0].view), (&step, View::Diff));
        assert_eq!((&passages[1].cue.landmark, passages[1].view), (&Landmark::Input, View::Comparison));
        assert_eq!((&*passages[2].settings.pipeline, &*passages[2].settings.target.features), ("dce", "+lob"));
    }
}

#[test]
fn errors_have_their_line() {
    let show = |lines: &str| format!("# T\n{IR}\nText.\n```show\n\n{lines}\n```");
    let texts = [
        String::new(),
        "# T\nText.".into(),
        format!("# T\n{IR}"),
        format!("# T\n{IR}\n# U"),
        format!("# T\n{IR}\n```show\n```"),
        "# T\n```llvm a\n```\n```llvm a\n```".into(),
        "# T\n- item\n  ```show\n  ```".into(),
        format!("# T\n\n{}deep", ">".repeat(50_000)),
        "x".repeat(MAX_LESSON_BYTES + 1),
        "# T\nText.\n```llvm\ndefine void @f() {\n  nonsense\n}\n```".into(),
        "Text.\n```show\n```\n".repeat(201),
        show("passes licm"),
        show("pases: licm"),
        show("passes: lcim"),
        show("against: lcim"),
        show("ir: other"),
        show("step: %x"),
        show("step: licm #0"),
        show("view: tree"),
        show("open: door"),
        show("check: %a is nice"),
        show("before: licm takes a step"),
        show("llvm: the IR has 0 loops"),
    ];
    let errors = texts.map(|text| {
        let LessonError { line, message } = read(&text).and_then(|lesson| audit(&lesson, None)).unwrap_err();
        format!("{line}: {message}\n")
    });
    expect![[r#"
        1: a lesson starts with its title, as `# Title`
        1: a lesson needs its IR, in a block that is fenced as `llvm`
        1: a lesson needs a paragraph
        7: a lesson has one title; use ## for its sections
        7: a show block comes after the paragraph that it is about
        4: two llvm blocks are called `a`
        3: the title and this kind of block cannot be inside a list or quote
        3: text nests over 16 deep
        1: the file is over the limit of 200 KB
        5: expected an instruction, found `nonsense`
        601: a lesson has at most 200 show blocks
        10: each line of a show block reads `key: value`
        10: `pases` is no key of a show block. The keys are ir, function, passes, target, against, against-target, step, decline, view, arguments, open, select, highlight, check, before, end, B, says, opt and llvm
        10: in the pipeline: unknown pass `lcim`; the nearest is `licm`
        10: in the pipeline: unknown pass `lcim`; the nearest is `licm`
        10: no block is fenced as `llvm other`
        10: a step is named by its pass and site, such as `licm %x`, or is `input` or `last`
        10: a number from 1 on follows the #
        10: the views are graph, diff, dominators, loops and run
        10: the panels are ir, steps and timeline
        10: `%a is nice` is no claim. Claims read like `%loop has a preheader`; docs/course.md lists them
        10: this claim is about the whole run, so its key is `check`
        10: an opt line with its arguments comes before this one
    "#]].assert_eq(&errors.concat());
}

#[test]
fn the_contents_are_headings_and_lists_of_links() {
    for gap in ["\n", "\n\n"] {
        let chapters = read_contents(&format!("# C\n## One\n- [A](a.md): The `a`{gap}- [B](b.md)")).unwrap();
        let listed: Vec<_> = chapters[0].lessons.iter().map(|it| [&*it.name, &*it.title, &*it.summary]).collect();
        assert_eq!((&*chapters[0].heading, listed), ("One", vec![["a", "A", "The a"], ["b", "B", ""]]));
    }
    assert_eq!(read_contents("## One\n\n- no link").unwrap_err().line, 3);
}
