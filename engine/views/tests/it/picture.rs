use backedge_layout::{Rect, audit, lay_out};
use backedge_protocol::{Lens, Picture, Scope};
use backedge_testing::{Tool, shared};
use backedge_views::{Easel, Sheet, graphs};
use expect_test::expect;
use roxmltree::{Document, Node};

use crate::inputs::{COUNTDOWN, WHILE, first, long_block, record};

fn picture(ir: &str, passes: &str, step: usize) -> Picture {
    backedge_views::picture(&first(&record(ir, passes)).frame(step))
}

/// The characters that are drawn, without those of tooltips.
pub fn shown(node: Node<'_, '_>) -> String {
    let drawn = |text: &Node<'_, '_>| text.is_text() && !text.ancestors().any(|outer| outer.has_tag_name("title"));
    node.descendants().filter(drawn).filter_map(|text| text.text()).collect()
}

/// A line for each region, edge and block of a pane.
pub fn outline(svg: &str) -> String {
    let document = Document::parse(svg).unwrap();
    let line = |node: Node<'_, '_>| {
        let is_telling =
            |name: &str| name.starts_with("data-") && !["data-id", "data-opens", "data-fold"].contains(&name);
        let data = node.attributes().filter(|attribute| is_telling(attribute.name()) && !attribute.value().is_empty());
        let data: Vec<_> = data.map(|attribute| format!("{}={}", &attribute.name()[5..], attribute.value())).collect();
        let words = if node.has_attribute("data-block") { String::new() } else { shown(node) };
        format!("{} {words}", data.join(" ")).trim_end().to_owned() + "\n"
    };
    document.root_element().children().filter(|node| node.has_tag_name("g")).map(line).collect()
}

fn with_block<T>(svg: &str, name: &str, read: impl Fn(Node<'_, '_>) -> T) -> T {
    read(Document::parse(svg).unwrap().descendants().find(|node| node.attribute("data-block") == Some(name)).unwrap())
}

/// The name and the rows of a block.
pub fn rows(svg: &str, name: &str) -> String {
    with_block(svg, name, |block| {
        let rows = block.children().filter(|node| {
            node.has_tag_name("text") || node.attribute("class").is_some_and(|it| it.starts_with("row"))
        });
        rows.map(|row| shown(row) + "\n").collect()
    })
}

pub fn corner(svg: &str, name: &str) -> (u32, u32) {
    with_block(svg, name, |block| {
        let place = block.attribute("transform").unwrap().trim_matches(|c: char| !c.is_ascii_digit());
        place.split_once(' ').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap())).unwrap()
    })
}

#[test]
fn a_split_back_edge_is_marked_in_both_panes() {
    let picture = picture(COUNTDOWN, "break-crit-edges", 1);
    expect![[r#"
        loop=loop loop %loop · %start trips · unroll.disable
        edge=forward from=entry to=loop
        edge=forward from=loop to=exit F
        edge=back from=loop to=loop change=split split=critical back edge T
        block=entry roles=preheader
        block=loop roles=header latch exiting change=edited
        block=exit roles=exit
        change=split note=split critical back edge
    "#]]
    .assert_eq(&outline(&picture.before));
    expect![[r#"
        loop=loop loop %loop · %start trips · unroll.disable
        edge=forward from=entry to=loop
        edge=forward from=loop to=exit F
        edge=back from=loop.loop_crit_edge to=loop
        edge=forward from=loop to=loop.loop_crit_edge change=split T
        block=entry roles=preheader
        block=loop roles=header exiting change=edited
        block=loop.loop_crit_edge roles=split latch change=added
        block=exit roles=exit
    "#]]
    .assert_eq(&outline(&picture.after));
    expect![[r#"
        loop
        −%left = phi [%start, %entry], [%next, %loop]
        %next = add nsw i32 %left, -1
        %more = icmp ne i32 %next, 0
        −br %more, %loop, %exit, !llvm.loop !0
    "#]]
    .assert_eq(&rows(&picture.before, "loop"));
    for name in ["entry", "loop", "exit"] {
        assert_eq!(corner(&picture.before, name), corner(&picture.after, name));
    }
}

#[test]
fn an_edge_is_called_critical_only_if_it_is() {
    let ir = WHILE.replace("entry:\n", "entry:\n br i1 poison, label %a, label %b\na:\n br label %test\nb:\n");
    let before = picture(&ir.replace("[ 0, %entry ]", "[ 0, %a ], [ 1, %b ]"), "loop-simplify", 1).before;
    assert_eq!(outline(&before).matches("split=split here").count(), 2);
    assert!(!before.contains("critical"));
}

#[test]
fn the_tag_of_a_split_stands_on_its_edge() {
    let mut tags = 0;
    for (seed, passes) in (0..40).flat_map(|seed| ["fix-irreducible", "jump-threading"].map(|passes| (seed, passes))) {
        let recording = record(&backedge_testing::random_cfg(seed), passes);
        for step in 1..=first(&recording).step_count() {
            let before = backedge_views::picture(&first(&recording).frame(step)).before;
            let document = Document::parse(&before).unwrap();
            let having = |name| document.descendants().filter(move |node| node.has_attribute(name));
            let lines: Vec<_> = having("data-split").flat_map(pieces_of_line).collect();
            for tag in having("data-note").filter_map(|note| note.first_element_child()) {
                let [x, y, width, height] =
                    ["x", "y", "width", "height"].map(|name| tag.attribute(name).unwrap().parse().unwrap());
                let tag = Rect { x, y, width, height };
                assert!(lines.iter().any(|line| line.overlaps(tag)), "seed {seed}, {passes}, step {step}");
                tags += 1;
            }
        }
    }
    assert!(tags > 10, "{tags}");
}

/// The rectangle around each piece of an edge's line.
fn pieces_of_line(edge: Node<'_, '_>) -> Vec<Rect> {
    let path = edge.children().find_map(|node| node.attribute("d")).unwrap();
    let numbers: Vec<i32> = path.split(['M', 'L', 'Q', ' ']).filter_map(|word| word.parse().ok()).collect();
    let dots: Vec<_> = numbers.chunks(2).map(|at| Rect { x: at[0], y: at[1], width: 0, height: 0 }).collect();
    dots.array_windows().map(|[from, to]| from.union(*to)).collect()
}

#[test]
fn rotation_moves_the_old_header_below_the_body() {
    let picture = picture(WHILE, "loop-rotate", 1);
    let body = corner(&picture.before, "body");
    assert_eq!(body, corner(&picture.after, "body"));
    assert!(corner(&picture.before, "test").1 < body.1 && body.1 < corner(&picture.after, "test").1);
}

#[test]
fn cases_weights_unwinding_and_irreducible_cycles_are_labelled() {
    let ir = r#"
        declare void @g()
        define void @f(i32 %x, i1 %c) personality ptr null {
        entry:
          switch i32 %x, label %call [ i32 1, label %a  i32 -2, label %b  i32 3, label %a ]
        a:
          br i1 %c, label %b, label %call, !prof !0
        b:
          br label %a, !llvm.loop !1
        call:
          invoke void @g() to label %done unwind label %pad
        pad:
          %p = landingpad i32 cleanup
          br label %done
        dead:
          br label %dead
        done:
          ret void
        }
        !0 = !{!"branch_weights", i32 2000, i32 1}
        !1 = distinct !{!1, !2}
        !2 = !{!"llvm.loop.unroll.disable"}"#;
    expect![[r#"
        cycle=irreducible irreducible cycle · 2 entries
        edge=forward from=entry to=call default
        edge=forward from=a to=call F <1%
        edge=forward from=call to=done
        edge=forward from=pad to=done
        edge=forward from=dead to=dead
        edge=irreducible from=entry to=a 1, 3
        edge=irreducible from=entry to=b -2
        edge=irreducible from=a to=b T >99%
        edge=irreducible from=b to=a
        edge=unwind from=call to=pad unwind
        block=entry
        block=a roles=cycle-entry
        block=b roles=cycle-entry stranded-hint
        block=call
        block=pad
        block=dead roles=unreachable
        block=done
    "#]]
    .assert_eq(&outline(&picture(ir, "", 0).after));
}

#[test]
fn a_long_block_shows_its_change_in_context() {
    let picture = picture(&long_block(400), "dce", 1);
    expect![[r#"
        long
        store i32 0, ptr %p
        store i32 1, ptr %p
        store i32 2, ptr %p
        store i32 3, ptr %p
        store i32 4, ptr %p
        … 190 more
        store i32 195, ptr %p
        store i32 196, ptr %p
        store i32 197, ptr %p
        store i32 198, ptr %p
        store i32 199, ptr %p
        −%dead = add i32 %x, 1
        store i32 200, ptr %p
        store i32 201, ptr %p
        store i32 202, ptr %p
        store i32 203, ptr %p
        … 192 more
        store i32 396, ptr %p
        store i32 397, ptr %p
        store i32 398, ptr %p
        store i32 399, ptr %p
        ret void
    "#]]
    .assert_eq(&rows(&picture.before, "long"));
    assert!(rows(&picture.after, "long").contains("store i32 199, ptr %p\nstore i32 200, ptr %p"));
}

#[test]
fn rows_name_their_values_and_phi_inputs() {
    let svg = picture(WHILE, "", 0).after;
    let links = with_block(&svg, "test", |block| {
        let phi = block.children().find(|row| row.attribute("class") == Some("row")).unwrap();
        let linked = phi.descendants().filter(|it| it.has_attribute("data-value") || it.has_attribute("data-incoming"));
        let ids = |token: Node<'_, '_>| {
            ["data-value", "data-incoming"].map(|name| token.attribute(name).unwrap_or("-").to_owned())
        };
        linked.map(|token| format!("{} {}\n", shown(token), ids(token).join(" "))).collect::<String>()
    });
    expect![[r#"
        %i i1 -
        0 - b0
        %entry b0 b0
        %next i5 b2
        %body b2 b2
    "#]]
    .assert_eq(&links);
}

#[test]
fn hostile_names_stay_text() {
    let name = r#""</text><script>&'\22\01\\N]]>""#;
    let ir = (COUNTDOWN.replace("%loop", &format!("%{name}")).replace("\nloop:", &format!("\n{name}:")))
        .replace("@countdown", &format!("@{name}"))
        .replace("unroll.disable", r"<script>\01\22");
    let recording = record(&ir, "break-crit-edges");
    let frame = first(&recording).frame(1);
    let remark = frame.remark.as_ref().unwrap();
    let sheet = Sheet { frame: &frame, title: &remark.title, sentence: &remark.sentence, paired: true };

    let svg = sheet.svg();
    let document = Document::parse(&svg).unwrap();
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
    assert_eq!(document.descendants().filter(|node| node.attribute("data-block") == Some(name)).count(), 2);

    let Some(dot) = Tool::find("dot") else { return };
    let output = dot.run(&["-Tsvg"], &sheet.dot());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let drawn = String::from_utf8(output.stdout).unwrap();
    assert!(drawn.contains(r"&lt;script&gt;&amp;&#39;\22\01\\N]]&gt;"), "{drawn}");
}

#[test]
fn every_step_on_real_pastes_is_drawn_soundly() {
    let Some(pastes) = shared("pastes") else { return };
    let mut frames = 0;
    for file in ["clang-O0-optnone.ll", "clang-O1-debug-records.ll", "clangxx-invoke.ll", "rustc-debug.ll"] {
        let ir = backedge_ir::remove_optnone(&std::fs::read_to_string(pastes.join(file)).unwrap());
        let recording = record(&ir, "mem2reg,loop-simplify,lcssa,loop-rotate,break-crit-edges,simplifycfg");
        for timeline in recording.timelines() {
            for frame in (0..=timeline.step_count()).map(|step| timeline.frame(step)) {
                let [before, after] = graphs(&frame);
                audit::check([&before, &after], &lay_out(&before, &after)).unwrap();
                let picture = backedge_views::picture(&frame);
                assert!(Document::parse(&picture.before).is_ok() && Document::parse(&picture.after).is_ok());
                assert_eq!(picture.before != picture.after, frame.remark.is_some(), "{file}: {:?}", frame.remark);
                frames += 1;
            }
        }
    }
    assert!(frames > 30);
}

#[test]
fn every_function_of_the_programs_is_drawn_soundly() {
    /// The audit compares all pairs, so larger graphs are left to the example `measure`.
    const MOST_BLOCKS: usize = 150;
    for (name, ir) in backedge_testing::c_programs() {
        for timeline in record(&ir, "loop-simplify,loop-rotate").timelines() {
            let frame = timeline.frame(timeline.step_count() / 2);
            let scope = if frame.after.blocks().count() > MOST_BLOCKS { Scope::Change } else { Scope::Whole };
            let [before, after] = Easel::default().graphs(&frame, &Lens { scope, ..Lens::default() });
            audit::check([&before, &after], &lay_out(&before, &after))
                .unwrap_or_else(|fault| panic!("{name}: {fault}"));
        }
    }
}
