use backedge_pipeline::{PASSES, Pipeline, presets};
use expect_test::expect;

fn understood(text: &str) -> String {
    Pipeline::parse(text).unwrap().to_string()
}

#[test]
fn opts_grammar_and_natural_spellings_mean_the_same() {
    for text in [
        "module(function<eager-inv>(loop-mssa(loop-rotate),simplifycfg),verify)",
        "function(require<loops>,loop(loop-rotate<header-duplication>),simplifycfg<keep-loops>)",
        "loop-rotate,simplifycfg",
        " loop-rotate ,\n simplifycfg, ",
        "loop-rotate simplifycfg",
        "-passes='loop(loop-rotate),simplifycfg'",
    ] {
        assert_eq!(understood(text), "loop(loop-rotate),simplifycfg", "{text}");
    }
}

#[test]
fn only_a_bare_list_of_loop_passes_shares_an_adaptor() {
    assert_eq!(understood("loop-rotate,loop-rotate"), "loop(loop-rotate,loop-rotate)");
    assert_eq!(understood("dce,repeat<2>(loop-rotate)"), "dce,loop(loop-rotate),loop(loop-rotate)");
    assert_eq!(understood("loop(repeat<2>(loop-rotate))"), "loop(loop-rotate,loop-rotate)");
    assert_eq!(understood(""), "");
}

#[test]
fn the_inliner_brings_its_own_adaptor() {
    assert_eq!(understood("inline,dce,loop-rotate"), "cgscc(inline,dce,loop(loop-rotate))");
    assert_eq!(understood("dce,inline,dce"), "dce,cgscc(inline),dce");
    assert_eq!(understood("cgscc(devirt<4>(inline,function(dce))),dce"), "cgscc(inline,dce),dce");
}

#[test]
fn passes_that_only_llvm_has_are_listed_and_skipped() {
    let pipeline =
        Pipeline::parse("ipsccp,dce,loop-vectorize<no-interleave-forced-only;>,loop(loop-flatten),ipsccp").unwrap();
    assert_eq!(pipeline.skipped(), ["ipsccp", "loop-vectorize", "loop-flatten"]);
    assert_eq!(pipeline.to_string(), "ipsccp,dce,loop-vectorize,loop(loop-flatten),ipsccp");
}

#[test]
fn every_pass_and_preset_reads_back_from_its_text() {
    for name in PASSES.iter().map(|pass| pass.name).chain(presets().map(|preset| preset.name)) {
        let pipeline = Pipeline::parse(name).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(understood(&format!("{pipeline:#}")), pipeline.to_string());
    }
}

#[test]
fn a_base_lends_its_options_and_parameters() {
    let base = Pipeline::parse("options<hints=leave-behind>,simplifycfg<no-keep-loops>").unwrap();
    let over = Pipeline::parse_over("dce,simplifycfg,simplifycfg<keep-loops>", &base).unwrap();
    assert_eq!(over.to_string(), "options<hints=leave-behind>,dce,simplifycfg<no-keep-loops>,simplifycfg");
}

#[test]
fn each_mistake_is_named_at_its_place() {
    let deep = "function(".repeat(100);
    let mistakes = [
        "mem2reg,loop-rotat",
        "LoopSimplify",
        "break-critical-edges",
        "lop(loop-rotate)",
        "default<O4>",
        "loop(lcssa)",
        "loop(loop-rotate",
        "dce)",
        "dce;lcssa",
        "dce(lcssa)",
        "dce<fast>",
        "simplifycfg<keep-loop>",
        "simplifycfg<keep-loops=1>",
        "simplifycfg<keep-loops",
        "loop-rotate<max-header-size=big>",
        "options<hints=lose>",
        "repeat(dce)",
        "repeat<1000>(repeat<1000>(dce))",
        "é",
        &deep,
    ];
    let describe = |text: &str| {
        let error = Pipeline::parse(text).unwrap_err();
        format!("{}: {error}\n", &text[error.span.clone()])
    };
    expect![[r#"
        loop-rotat: unknown pass `loop-rotat`; the nearest is `loop-rotate`
        LoopSimplify: unknown pass `LoopSimplify`; the nearest is `loop-simplify`
        break-critical-edges: unknown pass `break-critical-edges`; the nearest is `break-crit-edges`
        lop: unknown pass `lop`; the nearest is `loop`
        default: expected one of O0, O1, O2, O3, Os and Oz, as in `default<O2>`
        lcssa: `lcssa` runs on a whole function, so it cannot stand inside `loop(...)`
        loop: expected `)` to close `loop(`
        ): this `)` closes nothing
        ;: expected the name of a pass
        dce: `dce` takes no passes in parentheses; parameters go in `<...>`
        fast: `dce` takes no parameters
        keep-loop: `simplifycfg` has no parameter `keep-loop`; the nearest is `keep-loops`
        keep-loops=1: expected `keep-loops` or `no-keep-loops`
        simplifycfg: expected `>` after the parameters of `simplifycfg`
        max-header-size=big: expected a number, as in `max-header-size=4`
        hints=lose: expected `hints=` and one of keep, leave-behind, require-loopinfo, loopinfo-or-drop, domtree-fallback, preserve-if-available, copy-always
        repeat: expected a count, as in `repeat<2>(...)`
        repeat: the pipeline has more than 10000 passes
        é: unknown pass `é`; the nearest is `rotate-loop`
        function: the pipeline is nested more than 32 deep
    "#]].assert_eq(&mistakes.map(describe).concat());
}
