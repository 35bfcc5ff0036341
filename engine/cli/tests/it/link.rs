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
