//! Whatever is done to a paste, it is refused at a place in it, or gives a module that reads back.

use backedge_paste::{Refusal, offers, read};

const PASTES: [&str; 4] = [
    "It fails:\n```diff\n@@ -1 +1 @@\n ; RUN: opt -licm \\\n define void @a::f<1>(int)(%T* byval %p) #0 {\n\
     -  %q = getelementptr %T* %p, i32 0, i32 3, i64 1\n+  store i8 0, ptr @x for y, !tbaa !1\n   ret void\n }\n```\n",
    "; Preheader:\n  br label %2\n2: ; preds = %1, %2\n  %3 = phi i8 [ zext (i1 true to i8), %1 ], [ %0, %2 ]\n  \
     invoke void @f() to label %4 unwind label %5\n4: ; preds = %2, %7\n  br i1 %c, label %2, label %7, !llvm.loop !1\n",
    "Try this one.\ndefine i32 @f(i32* %p) {\n  call void @llvm.dbg.value(metadata !{i32* %p}, i64 0, metadata !0)\n  \
     %v = load i32* %p, !dbg !0\n  %z = call i32 @llvm.ctlz.i32(i32 %v)\n  %r = call i32 (...)* @g()\n  ret i32 %r\n}\n\
     !0 = metadata !{metadata !\"é\", null}\n",
    "\u{feff}define\u{a0}void @“f”() {\r\n  \x1b[1mret\x1b[0m void\r\n}\r",
];

#[test]
fn mangled_pastes_are_read_or_refused() {
    let seeds = std::env::var("SEEDS").map_or(4000, |seeds| seeds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text: Vec<char> = PASTES[random.usize(..PASTES.len())].chars().collect();
        for _ in 0..random.usize(1..4) {
            let donor: Vec<char> = PASTES[random.usize(..PASTES.len())].chars().collect();
            let (at, from) = (random.usize(..=text.len()), random.usize(..donor.len()));
            let (cut, added) = (random.usize(..12) * random.usize(..2), random.usize(..12) * random.usize(..2));
            text.splice(at..text.len().min(at + cut), donor[from..].iter().take(added).copied());
        }
        let text: String = text.into_iter().collect();
        offers(&text);
        match read(&text) {
            Ok(paste) => {
                let printed = backedge_ir::print(&paste.module);
                backedge_verify::read_verified(&printed).unwrap_or_else(|error| panic!("{text}\n{printed}\n{error}"));
                accepted += 1;
            }
            Err(Refusal::Error(error)) => assert!(error.line <= text.split(['\n', '\r']).count(), "{text}"),
            Err(Refusal::Foreign(_)) => {}
        }
    }
    assert!(accepted > seeds / 10, "{accepted}");
}
