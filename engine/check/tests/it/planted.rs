//! Plants miscompiles and counts how many the check catches.
//!
//! A mutant counts only if the program's own `@main` shows that it behaves differently. The check never sees that run:
//! it has to find an input to the mutated function by itself.

use std::{collections::BTreeMap, fs};

use backedge_analysis::{Dominators, LoopForest};
use backedge_check::{Effort, Step, Verdict};
use backedge_interpreter::{Ending, Limits, Program};
use backedge_ir::{Body, Context, Detail, Flags, Inst, InstData, IntPredicate, Module, Opcode, Position};
use backedge_testing::{Tool, c_programs, ir_files, shape, shared};

use crate::read;

type Mutation = fn(&mut Context, &mut Body, Inst) -> Option<()>;

/// Its name, the instructions that it applies to, and how it is made.
type Kind = (&'static str, &'static [Opcode], Mutation);

const HOISTED_DIVISION: Kind = ("hoisted division", &[Opcode::UDiv, Opcode::SDiv, Opcode::URem, Opcode::SRem], hoist);

const MUTATIONS: [Kind; 6] = [
    ("wrong phi input", &[Opcode::Phi], wrong_phi_input),
    ("swapped successors", &[Opcode::CondBr], swap_successors),
    ("added nsw", &[Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Shl], add_nsw),
    HOISTED_DIVISION,
    ("lost store", &[Opcode::Store], lose),
    ("one trip too many", &[Opcode::CondBr], one_more_trip),
];

fn wrong_phi_input(context: &mut Context, body: &mut Body, phi: Inst) -> Option<()> {
    let (first, _) = body.incoming(phi).next()?;
    let last = body.operands(phi).len() - 2;
    let wrong = if body.operand(phi, last) == first { context.zero(body[phi].ty).into() } else { first };
    body.set_operand(phi, last, wrong);
    Some(())
}

fn swap_successors(_: &mut Context, body: &mut Body, branch: Inst) -> Option<()> {
    let &[_, yes, no] = body.operands(branch) else { return None };
    body.set_operand(branch, 1, no);
    body.set_operand(branch, 2, yes);
    Some(())
}

fn add_nsw(_: &mut Context, body: &mut Body, inst: Inst) -> Option<()> {
    let data = body[inst];
    (!data.flags.contains(Flags::NSW)).then(|| body.set_data(inst, InstData { flags: data.flags | Flags::NSW, ..data }))
}

/// Copies the division as far up as its operands allow.
fn hoist(_: &mut Context, body: &mut Body, division: Inst) -> Option<()> {
    let (dominators, operands) = (Dominators::new(body), body.operands(division).to_vec());
    let above = std::iter::successors(dominators.parent(body.block_of(division)), |&block| dominators.parent(block));
    let has_operands = |&end: &Inst| operands.iter().all(|&operand| dominators.dominates_inst(body, operand, end));
    let end = above.map(|block| body.terminator(block)).take_while(has_operands).last()?;
    let copy = body.create_inst(InstData::new(body.opcode(division), body[division].ty), &operands);
    body.place_inst(copy, Position::Before(end));
    Some(())
}

fn lose(_: &mut Context, body: &mut Body, store: Inst) -> Option<()> {
    body.truncate_operands(store, 0);
    body.remove_inst(store);
    Some(())
}

fn one_more_trip(context: &mut Context, body: &mut Body, branch: Inst) -> Option<()> {
    use IntPredicate::*;
    let (block, forest) = (body.block_of(branch), LoopForest::new(body, &Dominators::new(body)));
    let home = forest.innermost(block)?;
    let stays: Vec<bool> = body.successors(block).map(|successor| forest.contains(home, successor)).collect();
    let test = body.defined_by(body.operand(branch, 0), Opcode::ICmp).filter(|_| stays[0] != stays[1])?;
    let Detail::ICmp(predicate) = body[test].detail else { return None };
    let flip = |predicate: IntPredicate| if stays[0] { predicate } else { predicate.inverse() };
    let looser = match flip(predicate) {
        Ult => Ule,
        Slt => Sle,
        Ugt => Uge,
        Sgt => Sge,
        Ne => {
            let bound = context.as_int(body.operand(test, 1).as_const()?)?.offset(1);
            body.set_operand(test, 1, context.int(bound).into());
            Ne
        }
        _ => return None,
    };
    body.set_data(test, InstData { detail: Detail::ICmp(flip(looser)), ..body[test] });
    Some(())
}

/// For each kind of mutation: how many were caught, and how many changed behaviour.
type Tally = BTreeMap<&'static str, (usize, usize)>;

/// Tries up to `tries` sites of each kind, and keeps up to `quota` mutants of each.
fn plant(label: &str, module: &mut Module, kinds: &[Kind], tries: usize, quota: usize, tally: &mut Tally) {
    let Some(main) = module.body_named("main").map(Body::function) else { return };
    let original = Program::of(module).run_main(main, &["main"], Limits { fuel: 6_000_000, ..Limits::default() });
    if !matches!(original.ending, Ending::Returned(_)) {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(0);
    for &(kind, opcodes, mutate) in kinds {
        let mut sites = Vec::new();
        for (index, body) in module.bodies.iter().enumerate().filter(|(_, body)| body.function() != main) {
            let ran = original.profile(body.function()).map_or(&[][..], |profile| &profile.blocks);
            // A division matters most where it is hoisted from a block that never ran.
            let is_site = |block: &_| ran.iter().any(|(other, _)| other == block || opcodes.contains(&Opcode::UDiv));
            let blocks = body.blocks().filter(is_site);
            sites.extend(
                blocks
                    .flat_map(|block| body.insts(block))
                    .filter(|&inst| opcodes.contains(&body.opcode(inst)))
                    .map(|inst| (index, inst)),
            );
        }
        rng.shuffle(&mut sites);
        let (mut tried, mut kept) = (0, 0);
        for (index, inst) in sites {
            let mut mutant = module.bodies[index].clone();
            if tried == tries
                || kept == quota
                || mutate(&mut module.context, &mut mutant, inst).is_none()
                || backedge_verify::verify_body(&module.context, &mutant).is_err()
            {
                continue;
            }
            tried += 1;
            let limits = Limits { fuel: 2 * original.fuel_used + 10_000, ..Limits::default() };
            let run =
                Program::new(&module.context, module.bodies.iter().chain([&mutant])).run_main(main, &["main"], limits);
            if matches!(run.ending, Ending::OutOfFuel | Ending::OutOfMemory)
                || run.ending == original.ending && run.output == original.output
            {
                continue;
            }
            kept += 1;
            let verdict =
                Step::new(&module.context, &module.bodies[index], &mutant, &module.bodies).check(Effort::THOROUGH);
            let (caught, all) = tally.entry(kind).or_default();
            *all += 1;
            match verdict {
                Verdict::Counterexample(_) => *caught += 1,
                _ => {
                    let site = backedge_ir::Printer::new(&module.context, &module.bodies[index]).compact().inst(inst);
                    println!(
                        "missed in {label} {}: {kind} at `{site}`: {verdict}",
                        module.context.global_text(mutant.function())
                    );
                }
            }
        }
    }
}

fn totals(tally: &Tally) -> (usize, usize) {
    tally.values().fold((0, 0), |(caught, all), kind| (caught + kind.0, all + kind.1))
}

#[test]
fn every_kind_of_miscompile_is_caught() {
    let mut tally = Tally::new();
    plant("subjects.ll", &mut read(include_str!("subjects.ll")), &MUTATIONS, usize::MAX, usize::MAX, &mut tally);
    assert_eq!(tally.len(), MUTATIONS.len(), "{tally:?}");
    assert!(tally.values().all(|(caught, all)| caught == all), "{tally:?}");
}

#[test]
#[ignore = "takes minutes"]
fn nineteen_in_twenty_miscompiles_are_caught() {
    let (Some(opt), Some(cases), Some(reports)) = (Tool::find("opt-22"), shared("cases"), shared("reports")) else {
        return;
    };
    let mut tally = Tally::new();
    let mut measure = |group: &str, texts: Vec<(String, String)>, kinds: &[Kind], tries, quota| {
        let earlier = totals(&tally);
        for (label, text) in texts {
            plant(&label, &mut read(&text), kinds, tries, quota, &mut tally);
        }
        let now = totals(&tally);
        println!("{group}: caught {} of {}", now.0 - earlier.0, now.1 - earlier.1);
    };
    measure(
        "subjects",
        vec![("subjects.ll".into(), include_str!("subjects.ll").into())],
        &MUTATIONS,
        usize::MAX,
        usize::MAX,
    );
    let inputs =
        [cases, reports].into_iter().flat_map(ir_files).filter(|file| !file.to_string_lossy().ends_with(".out.ll"));
    measure(
        "cases and reports",
        inputs.map(|file| (file.display().to_string(), fs::read_to_string(file).expect("it is text"))).collect(),
        &MUTATIONS,
        8,
        2,
    );
    measure(
        "random shapes",
        (0..10).filter_map(|seed| Some((format!("random {seed}"), shape("random", 30, seed)?))).collect(),
        &MUTATIONS,
        12,
        3,
    );
    let in_ssa_form = |(name, text): (String, String)| {
        (name, String::from_utf8(opt.run(&["-S", "-passes=sroa"], &text).stdout).expect("IR is text"))
    };
    measure("C programs", c_programs().into_iter().map(in_ssa_form).collect(), &MUTATIONS, 24, 4);
    // Real programs seldom reach a guard with a divisor that it keeps out, so these are written to.
    let Some(clang) = Tool::find("clang-22") else { return };
    let options = ["-x", "c", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-o", "-", "-"];
    let text = String::from_utf8(clang.run(&options, include_str!("divisions.c")).stdout).expect("IR is text");
    measure(
        "guarded divisions",
        vec![in_ssa_form(("divisions.c".into(), text))],
        &[HOISTED_DIVISION],
        usize::MAX,
        usize::MAX,
    );
    let (caught, all) = totals(&tally);
    println!("{tally:#?}\ncaught {caught} of {all}");
    assert!(all >= 300 && 100 * caught >= 95 * all);
    assert!(tally[HOISTED_DIVISION.0].1 >= 15);
}
