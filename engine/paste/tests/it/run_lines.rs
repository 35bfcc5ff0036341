use backedge_paste::{Offer, offers};
use expect_test::expect;

#[test]
fn each_run_line_offers_what_it_gives_to_opt() {
    let text = r#"; RUN: opt -passes='loop-mssa(licm),gvn<no-pre>' -S < %s | FileCheck %s --check-prefix=A
; RUN: opt -S -passes "loop-mssa(licm),gvn<no-pre>" -verify-each %s -o - | FileCheck %s --check-prefix=B
; RUN: opt < %s -basicaa -mem2reg -loop-rotate -loop-unswitch -simplifycfg \
; RUN:   -mtriple=thumbv7m -mcpu cortex-m4 -mattr=+dsp -mattr=-fp16 -unroll-count=4 2>&1
; RUN: llvm-as < %s | /usr/bin/opt-14 --scalarrepl | opt -p no-such-pass,dce | llc -O2
; RUN: llc -mtriple=x86_64 < %s
-; RUN: opt -sccp
+; RUN: opt -adce
; CHECK: RUN: opt -sink"#;
    let line = |Offer { line, pipeline, triple, cpu, features, left_out }| {
        format!("{line}: {pipeline} [{triple} {cpu} {features}] {left_out:?}\n")
    };
    expect![[r#"
        1: loop-mssa(licm),gvn<no-pre> [  ] []
        3: mem2reg,loop(loop-rotate,simple-loop-unswitch<nontrivial>),simplifycfg [thumbv7m cortex-m4 +dsp,-fp16] ["-unroll-count=4"]
        5: sroa,dce [  ] ["no-such-pass"]
        8: adce [  ] []
    "#]]
    .assert_eq(&offers(text).into_iter().map(line).collect::<String>());
}
