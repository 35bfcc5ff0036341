//! Sizes, alignments and the layouts of triples, against `opt`.

use backedge_ir::{DataLayout, read};
use backedge_testing::Tool;

const TRIPLES: &str = "x86_64-unknown-linux-gnu x86_64-apple-macosx x86_64-pc-windows-msvc x86_64-pc-linux-gnux32 \
    i686-pc-linux-gnu i386-apple-darwin i686-pc-windows-msvc i686-pc-windows-gnu aarch64 aarch64_be arm64-apple-ios \
    arm64_32-apple-watchos aarch64-pc-windows-msvc thumbv7m-none-eabi armv7-apple-ios thumbv7k-apple-watchos armeb \
    riscv32 riscv64 powerpc powerpc64-unknown-linux powerpc64le-unknown-linux-gnu powerpc64le powerpc64-ibm-aix \
    powerpc-ibm-aix hexagon wasm32 wasm64 wasm32-unknown-emscripten amdgcn-amd-amdhsa r600 nvptx nvptx64 spirv64 mips \
    mipsel mips64 mips64el s390x sparc sparcv9 avr msp430 bpfel bpfeb loongarch32 loongarch64 xcore lanai m68k";

const TYPES: [&str; 14] = [
    "i1",
    "i24",
    "i64",
    "i200",
    "double",
    "x86_fp80",
    "fp128",
    "ptr",
    "<3 x i1>",
    "<3 x float>",
    "[3 x i24]",
    "{}",
    "{ i8, i64, { i16, ptr } }",
    "<{ i8, double }>",
];

#[test]
fn every_triple_lays_types_out_as_opt_does() {
    let Some(opt) = Tool::find("opt-22") else { return };
    let probe = |(n, ty)| {
        format!(
            "define i16 @f{n}(ptr %p) {{
               %slot = alloca {ty}
               %value = load volatile {ty}, ptr %p
               store ptr %slot, ptr %p
               %size = ptrtoint ptr getelementptr ({ty}, ptr null, i16 1) to i16
               ret i16 %size
             }}\n"
        )
    };
    let functions: String = TYPES.iter().enumerate().map(probe).collect();
    for triple in TRIPLES.split(' ') {
        let text = format!("target triple = \"{triple}\"\n{functions}");
        let folded =
            String::from_utf8(opt.run(&["-S", "-passes=instsimplify", "-disable-verify"], &text).stdout).unwrap();
        let (ours, theirs) = (read(&text).unwrap(), read(&folded).unwrap());
        assert_eq!(ours.context.layout.text(), theirs.context.layout.text(), "{triple}");
        for ((our_body, their_body), ty) in ours.bodies.iter().zip(&theirs.bodies).zip(TYPES) {
            let insts = |body: &backedge_ir::Body| body.insts(body.entry()).collect::<Vec<_>>();
            let line = |module: &backedge_ir::Module, body, index: usize| {
                backedge_ir::Printer::new(&module.context, body).inst(insts(body)[index])
            };
            for index in 0..2 {
                assert_eq!(line(&ours, our_body, index), line(&theirs, their_body, index), "{triple}");
            }
            let size = ours.context.alloc_size(our_body[insts(our_body)[1]].ty).unwrap();
            assert_eq!(format!("ret i16 {size}"), line(&theirs, their_body, 3), "{ty} on {triple}");
        }
    }
}

#[test]
fn fields_are_padded_and_some_types_have_no_size() {
    let text = "%opaque = type opaque declare void @f({ i8, i32, i8 }, <{ i8, i32 }>, <vscale x 2 x i8>, %opaque)";
    let context = read(text).unwrap().context;
    let types = &context.function_type(context.globals.values().next().unwrap().value_type).unwrap().params;
    let offsets: Vec<_> = types.iter().map(|&ty| context.field_offsets(ty)).collect();
    assert_eq!(offsets, [Some(&[0, 4, 8][..]), Some(&[0, 1]), None, None]);
    assert!(context.is_sized(types[2]) && !context.is_sized(types[3]));
}

#[test]
fn address_spaces_fall_back_to_the_first() {
    let layout = DataLayout::parse("E-p:32:32-p7:160:256:256:48-n16:32-A5").unwrap();
    assert_eq!([7, 9].map(|space| (layout.pointer_width(space), layout.index_width(space))), [(160, 48), (32, 32)]);
    assert_eq!((layout.big_endian, layout.alloca_address_space, layout.native_int_widths), (true, 5, vec![16, 32]));
}

#[test]
fn an_empty_layout_is_the_triples_in_either_order() {
    let [triple, empty] = ["target triple = \"riscv64\"\n", "target datalayout = \"\"\n"];
    for text in [[triple, empty].concat(), [empty, triple].concat()] {
        assert_eq!(read(&text).unwrap().context.layout.text(), "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128");
    }
}
