//! The tables against the facts they were made from.

use backedge_ir::{Int, Module, Opcode, read};
use backedge_targets::{CostModel, TARGETS, Target, TargetChoice, Timing};
use backedge_testing::Tool;

const OPERATIONS: &str = "
    define void @f(INT %a, INT %b, i1 %c, REAL %x) {
      %add = xor INT %a, %b
      %shift = lshr INT %a, %b
      %mul = mul INT %a, %b
      %div = sdiv INT %a, %b
      %eighth = udiv INT %a, 8
      %select = select i1 %c, INT %a, INT %b
      %ctlz = call INT @llvm.ctlz.INT(INT %a, i1 false)
      %cttz = call INT @llvm.cttz.INT(INT %a, i1 false)
      %nonzero = call INT @llvm.ctlz.INT(INT %a, i1 true)
      %ctpop = call INT @llvm.ctpop.INT(INT %a)
      %max = call INT @llvm.umax.INT(INT %a, INT %b)
      %fsub = fsub REAL %x, %x
      %fdiv = fdiv REAL %x, %x
      ret void
    }
    declare INT @llvm.ctlz.INT(INT, i1)
    declare INT @llvm.cttz.INT(INT, i1)
    declare INT @llvm.ctpop.INT(INT)
    declare INT @llvm.umax.INT(INT, INT)";

fn load(choice: &TargetChoice, int: &str, real: &str) -> (Module, Target) {
    let mut module = read(&OPERATIONS.replace("INT", int).replace("REAL", real)).unwrap();
    choice.apply(&mut module.context);
    let target = Target::of(&module.context, module.bodies[0].function());
    (module, target)
}

fn flags(triple: &str, cpu: &str, features: &str) -> (Module, Target) {
    load(&TargetChoice { triple: triple.into(), cpu: cpu.into(), features: features.into() }, "i32", "float")
}

fn ctlz(module: &Module) -> backedge_ir::Inst {
    let body = &module.bodies[0];
    body.insts(body.entry()).find(|&inst| body.opcode(inst) == Opcode::Call).unwrap()
}

#[test]
fn costs_are_those_of_llvm_on_every_target() {
    let Some(opt) = Tool::find("opt-22") else { return };
    for (named, (int, real)) in TARGETS.iter().flat_map(|named| [(named, ("i32", "float")), (named, ("i64", "double"))])
    {
        let (module, target) = load(&named.choice(), int, real);
        let (context, body) = (&module.context, &module.bodies[0]);
        for kind in ["code-size", "size-latency"] {
            let arguments = ["-passes=print<cost-model>", &format!("-cost-kind={kind}"), "-disable-output"];
            let report = String::from_utf8(opt.run(&arguments, &backedge_ir::print(&module)).stderr).unwrap();
            let theirs =
                report.lines().filter_map(|line| line.split_once("cost of ")?.1.split(' ').next()?.parse().ok());
            let work = body.insts(body.entry()).filter(|&inst| body.opcode(inst) != Opcode::Ret);
            let cost = if kind == "code-size" { Target::size } else { Target::size_and_latency };
            let ours: Vec<_> = work.map(|inst| cost(&target, context, body, inst)).collect();
            assert_eq!(ours, theirs.take(ours.len()).collect::<Vec<u32>>(), "{kind} of {int} on {}", named.label);
        }
    }
}

#[test]
fn features_refine_the_cpu_from_left_to_right() {
    for (cpu, features, cost) in [
        ("x86-64", "", 3),
        ("haswell", "", 1),
        ("x86-64", "+lzcnt", 1),
        ("haswell", "+lzcnt,-lzcnt", 3),
        ("new", "", 3),
    ] {
        let (module, target) = flags("x86_64", cpu, features);
        assert_eq!(
            target.size_and_latency(&module.context, &module.bodies[0], ctlz(&module)),
            cost,
            "{cpu} {features}"
        );
    }
}

#[test]
fn the_cost_models_price_ctlz_but_leave_its_time_alone() {
    for (costs, expected) in [
        (CostModel::Today, [3, 1, 1]),
        (CostModel::CheapBitCounts, [1, 1, 1]),
        (CostModel::ExpensiveBitCounts, [4, 4, 4]),
        (CostModel::ExpensiveUnlessNative, [4, 1, 1]),
        (CostModel::Throughput, [4, 4, 1]),
    ] {
        let figures = ["x86-64", "haswell", "znver3"].map(|cpu| {
            let (module, target) = flags("x86_64", cpu, "");
            let (context, body, target) = (&module.context, &module.bodies[0], target.with_costs(costs));
            (target.size_and_latency(context, body, ctlz(&module)), target.centicycles(context, body, ctlz(&module)))
        });
        assert_eq!(figures.map(|figure| figure.0), expected, "{costs:?}");
        assert_eq!(figures.map(|figure| figure.1), [166, 100, 25], "{costs:?}");
    }
}

#[test]
fn only_some_targets_have_hardware_loops_divergence_or_a_timed_ctlz() {
    let having = |property: fn(&Target) -> bool| {
        let having = TARGETS.iter().filter(|named| property(&load(&named.choice(), "i32", "float").1));
        having.map(|named| named.triple).collect::<Vec<_>>()
    };
    assert_eq!(having(Target::has_hardware_loops), ["thumbv8.1m.main-none-eabi", "powerpc64le-linux-gnu", "hexagon"]);
    assert_eq!(having(Target::has_divergent_branches), ["amdgcn-amd-amdhsa"]);
    assert_eq!(flags("x86_64", "btver2", "").1.zero_count_timing(false), Some(Timing { latency: 2, interval: 100 }));
    assert_eq!(flags("riscv64", "", "+m").1.zero_count_timing(true), None);
}

#[test]
fn immediates_fit_where_the_instruction_set_has_room() {
    let constants = [2047, 2048, 4095, 4096, 4097, 32767, 32768, -32768, 65536, 74565, 305_419_896];
    let picked = |keep: &dyn Fn(i64) -> bool| constants.into_iter().filter(|&amount| keep(amount)).collect::<Vec<_>>();
    let expected: [(&str, &[i64]); 6] = [
        ("x86_64", &[]),
        ("aarch64", &[74565, 305_419_896]),
        ("powerpc64le", &[32768, 74565, 305_419_896]),
        ("hexagon", &[]),
        ("riscv64", &[2048, 4095, 4097, 32767, 74565, 305_419_896]),
        ("wasm32", &[]),
    ];
    for (triple, worth_hoisting) in expected {
        let target = flags(triple, "", "").1;
        let costs_over_one = |amount| target.operand_cost(Opcode::Add, 1, &Int::signed(32, amount)) > 1;
        assert_eq!(picked(&costs_over_one), worth_hoisting, "{triple}");
    }
    let x86 = flags("x86_64", "", "").1;
    assert_eq!([0, -5, 1 << 40].map(|number| x86.immediate_cost(&Int::signed(64, number))), [0, 1, 2]);
}
