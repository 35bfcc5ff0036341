use expect_test::expect;

use crate::command::{MODULE, is_refused, succeeds};

#[test]
fn a_link_gives_back_its_case() {
    let arguments = [
        "link",
        "-passes=lcssa,break-crit-edges",
        "-mtriple=riscv64",
        "-mattr=+m",
        "--step=2",
        "--base=https://x.test/#old",
    ];
    let link = succeeds(&arguments, MODULE);
    assert!(link.starts_with("https://x.test/#v1."), "{link}");
    let opened = succeeds(&["link", "--open", &link], "");
    expect![[r#"
        ; passes: lcssa,break-crit-edges
        ; mtriple: riscv64
        ; mattr: +m
        ; function: countdown
        ; step: 2, break-crit-edges at %loop → %loop
    "#]]
    .assert_eq(opened.strip_suffix(MODULE).expect("the IR comes back as it was"));
    assert_eq!(succeeds(&["link", "--open", "-"], &link), opened);
}

#[test]
fn a_case_file_opens_by_its_name_and_is_not_taken_for_ir() {
    let file = tempfile::NamedTempFile::with_suffix(".backedge").unwrap();
    let path = file.path().to_str().unwrap();
    succeeds(&["export", "--as=case", "-passes=lcssa", "-o", path], MODULE);
    assert!(succeeds(&["link", "--open", path], "").ends_with(MODULE));
    assert!(is_refused(&["trace", path], "").contains("holds a link; `backedge link --open`"));
    assert!(is_refused(&["link", "--open", "missing.backedge"], "").contains("cannot read missing.backedge"));
}

#[test]
fn a_function_without_steps_opens_on_its_input() {
    let link = succeeds(&["link", "-passes=lcssa", "--function=@plain"], MODULE);
    assert!(succeeds(&["link", "--open", &link], "").contains("; function: plain\n; step: 0, the input\n"));
}

#[test]
fn what_cannot_be_linked_or_opened_is_refused() {
    assert!(is_refused(&["link", "-passes=lcssa", "--step=2"], MODULE).contains("no step 2"));
    assert!(is_refused(&["link", "--function=plane"], MODULE).contains("@plain"));
    assert!(is_refused(&["link"], "declare void @f()").contains("defines no function"));
    let link = succeeds(&["link"], MODULE);
    assert!(is_refused(&["link", "--open", &link[..link.len() - 9]], "").contains("cut off"));
}

#[test]
fn a_title_and_a_note_come_back_as_comments_whatever_they_hold() {
    let link = succeeds(&["link", "--title", "-O2\n\x1b[2Jbreaks it", "--note", "Look:\r\nret\r\u{202e}void"], MODULE);
    let opened = succeeds(&["link", "--open", &link], "");
    assert!(opened.starts_with("; title: -O2  [2Jbreaks it\n; note: Look:\n; note: ret  void\n; "), "{opened}");
    assert!(is_refused(&["link", "--title", &"x".repeat(201)], MODULE).contains("--title is over the limit of 200"));
}

#[test]
fn an_embedded_link_is_a_frame_that_holds_the_same_case() {
    let arguments = ["link", "--title=a<b", "--base=https://x.test/", "--embed"];
    let link = succeeds(&arguments[..3], MODULE).trim().replace('#', "?embed#");
    assert!(succeeds(&arguments, MODULE).starts_with(&format!(r#"<iframe src="{link}" title="a&lt;b" "#)));
}
