//! The data layout of a module that gives only a triple. The strings are those that `opt` 22 prints.

use super::DataLayout;

/// A prefix of the architecture, a word in the rest of the triple, and the layout. The first row that fits is taken.
const LAYOUTS: &[(&[&str], &str, &str)] = &[
    (X86_64, "gnux32", "e-m:?-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    (X86_64, "", "e-m:?-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    (X86, APPLE, "e-m:o-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:128-n8:16:32-S128"),
    (X86, "windows-gnu", "e-m:x-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"),
    (X86, WINDOWS, "e-m:x-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"),
    (X86, "", "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"),
    (&["aarch64_be"], "", "E-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"),
    (&["arm64_32"], "", "e-m:o-p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32"),
    (AARCH64, APPLE, "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32"),
    (AARCH64, WINDOWS, "e-m:w-p270:32:32-p271:32:32-p272:64:64-p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32"),
    (AARCH64, "", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"),
    (&["armeb", "thumbeb"], "", "E-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"),
    (&["armv7k", "thumbv7k"], "", "e-m:o-p:32:32-Fi8-i64:64-a:0:32-n32-S128"),
    (&["arm", "thumb"], APPLE, "e-m:o-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32"),
    (&["arm", "thumb"], "", "e-m:?-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"),
    (&["riscv32", "loongarch32"], "", "e-m:e-p:32:32-i64:64-n32-S128"),
    (&["riscv64", "loongarch64", "bpfel"], "", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"),
    (&["bpfeb"], "", "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128"),
    (&["powerpc64le", "ppc64le"], "linux", "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"),
    (&["powerpc64le", "ppc64le"], "", "e-m:e-Fn32-i64:64-i128:128-n32:64"),
    (PPC64, "aix", "E-m:a-Fi64-i64:64-i128:128-n32:64-f64:32:64-S128-v256:256:256-v512:512:512"),
    (PPC64, "linux", "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"),
    (PPC64, "", "E-m:?-Fi64-i64:64-i128:128-n32:64"),
    (&["powerpc", "ppc"], "aix", "E-m:a-p:32:32-Fi32-i64:64-n32-f64:32:64"),
    (&["powerpc", "ppc"], "", "E-m:?-p:32:32-Fn32-i64:64-n32"),
    (
        &["hexagon"],
        "",
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-\
         v512:512:512-v1024:1024:1024-v2048:2048:2048",
    ),
    (&["wasm32"], "emscripten", "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20"),
    (&["wasm32"], "", "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"),
    (&["wasm64"], "", "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"),
    (
        &["amdgcn"],
        "",
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
         p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-\
         v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
    ),
    (
        &["r600"],
        "",
        "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-\
         n32:64-S32-A5-G1",
    ),
    (&["nvptx64"], "", "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"),
    (&["nvptx"], "", "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"),
    (
        &["spirv64", "spir64"],
        "",
        "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1",
    ),
    (&["mips64el"], "", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"),
    (&["mips64"], "", "E-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"),
    (&["mipsel"], "", "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"),
    (&["mips"], "", "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"),
    (&["s390x", "systemz"], "", "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"),
    (&["sparcv9", "sparc64"], "", "E-m:e-i64:64-i128:128-n32:64-S128"),
    (&["sparc"], "", "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64"),
    (&["avr"], "", "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"),
    (&["msp430"], "", "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"),
    (&["xcore"], "", "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32"),
    (&["lanai"], "", "E-m:e-p:32:32-i64:64-a:0:32-n32-S64"),
    (&["m68k"], "", "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16"),
];

const X86_64: &[&str] = &["x86_64", "amd64"];
const X86: &[&str] = &["i386", "i486", "i586", "i686"];
const AARCH64: &[&str] = &["aarch64", "arm64"];
const PPC64: &[&str] = &["powerpc64", "ppc64"];
const APPLE: &str = "darwin macos ios tvos watchos xros macho";
const WINDOWS: &str = "windows win32 mingw cygwin";

impl DataLayout {
    /// The layout that the target of `triple` uses, if we know the architecture.
    pub fn of_triple(triple: &str) -> Option<Self> {
        // As in LLVM, the system is only looked for after the vendor.
        let system = triple.splitn(3, '-').nth(2).unwrap_or("");
        let mentions = |words: &str| words.split(' ').any(|word| system.contains(word));
        let fits = |names: &[&str]| names.iter().any(|name| triple.starts_with(name));
        let (_, _, text) = LAYOUTS.iter().find(|(names, words, _)| fits(names) && mentions(words))?;
        let mangling = [(APPLE, "o"), (WINDOWS, "w")].into_iter().find(|(words, _)| mentions(words));
        Self::parse(&text.replace('?', mangling.map_or("e", |(_, letter)| letter))).ok()
    }
}
