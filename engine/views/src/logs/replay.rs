//! Running our pass on what LLVM's was given, and comparing the results.

use backedge_analysis::{Dominators, Loop, LoopForest};
use backedge_ir::{Block, Body, Context, Module, Name, Opcode, Printer, Value};
use backedge_log::{Import, Log, Sight, our_name_for};
use backedge_passes::PASSES;
use backedge_pipeline::Pipeline;
use backedge_protocol::{Agreement, Case, Replay};
use backedge_timeline::Recording;
use rustc_hash::FxHashMap;

use super::review::complete_module;
use super::timeline_of;
use crate::session::{function_name, isolate, printed_alone};

/// The case that gives our pass the input of `step`, and whether it ends as LLVM's did. The error says why not.
pub fn replay(log: &Log, import: &Import, step: usize) -> Result<Replay, String> {
    let timeline = timeline_of(import);
    if step == 0 {
        return Err("Step 0 is the input, so it has no pass to replay.".into());
    }
    crate::check_step(step, timeline.step_count(), &timeline.context.global_text(timeline.function()))?;
    let (source, theirs) = (&import.sources[step], timeline.runs()[timeline.entry_of_step(step).run].pass);
    let ours = PASSES.iter().map(|pass| pass.name);
    let ours = our_name_for(theirs, ours).ok_or_else(|| format!("Backedge has no pass like {theirs}."))?;
    let pipeline = Pipeline::parse(ours).map_err(|error| error.message)?;

    let before = timeline.state(step - 1);
    let name = function_name(timeline.context, &before);
    let whole = complete_module(log.printed_at(source.dumps[0]));
    let whole = whole.and_then(|module| isolate(&module, module.body_named(&name)?.function()).ok());
    let is_complete = whole.is_some();
    let ir = whole.unwrap_or_else(|| alone(timeline.context, before));
    let unreadable = |why: &str| format!("The function before this step cannot be run: {why}.");
    let mut module = match backedge_paste::read(&ir) {
        Ok(paste) => paste.module,
        Err(backedge_paste::Refusal::Error(error)) => return Err(unreadable(&error.message)),
        Err(_) => return Err(unreadable("it is not IR")),
    };
    module.bodies.truncate(1);
    let recording = Recording::new(module, &pipeline);
    let result = recording.timelines().next().ok_or_else(|| unreadable("it has no body"))?;

    let after = timeline.state(step);
    let (llvm, backedge) = ((timeline.context, &after), (result.context, result.output()));
    let (agreement, verdict) = match source.sight {
        Sight::Nothing => {
            (Agreement::Unknown, "Whether they agree is unknown, since the log does not show LLVM's result.")
        }
        Sight::Whole => in_words(compare(&outline(llvm, None), &outline(backedge, None))),
        Sight::Loop(header) => {
            let (wanted, loops) =
                (outline(llvm, Some(Loop { header })), LoopForest::new(backedge.1, &Dominators::new(backedge.1)));
            in_words(
                loops
                    .loops()
                    .map(|of| compare(&wanted, &outline(backedge, Some(of))))
                    .min()
                    .unwrap_or(Agreement::Different),
            )
        }
    };
    let caveats = [
        (source.sight != Sight::Whole, " LLVM ran it on one loop, and only that is compared; Backedge runs it on all."),
        (import.sources[step - 1].sight != Sight::Whole, " The input is inferred: loops were spliced into it."),
        (!is_complete, " The input lacks attributes and metadata that LLVM had; -print-module-scope would print them."),
        (agreement != Agreement::Same, " A log does not give a pass's options, so these are the defaults."),
    ];
    let caveats: String = caveats.iter().filter(|(applies, _)| *applies).map(|&(_, text)| text).collect();
    let text = format!("Backedge's {ours}, on what LLVM's {theirs} was given. {verdict}{caveats}");
    Ok(Replay { case: Case { ir, pipeline: ours.into(), ..Case::default() }, agreement, text })
}

/// The text of one state, with nothing else of the module but what it names.
fn alone(context: &Context, body: Body) -> String {
    let mut context = context.clone();
    let others: Vec<_> = context.globals.keys().filter(|&global| global != body.function()).collect();
    // Each signature that the function has had is a global of the same name.
    for global in others {
        if context[global].name == context[body.function()].name {
            context.globals[global].name = Name::Text(context.symbols.intern(&format!("earlier.{}", global.as_u32())));
        }
    }
    printed_alone(&Module { context, bodies: vec![body.clone()] }, body.function())
}

fn in_words(agreement: Agreement) -> (Agreement, &'static str) {
    let text = match agreement {
        Agreement::Same => {
            "The results agree, but for names, flags, attributes and metadata other than where hints are."
        }
        Agreement::SameGraph => "The results have the same graph, but other instructions or hints.",
        _ => "The results differ in their graphs.",
    };
    (agreement, text)
}

/// For each block, in an order that names do not decide: its successors, and its instructions.
type Outline = Vec<(Vec<Option<usize>>, Vec<String>)>;

fn compare(one: &Outline, other: &Outline) -> Agreement {
    if one == other {
        Agreement::Same
    } else if one.iter().map(|block| &block.0).eq(other.iter().map(|block| &block.0)) {
        Agreement::SameGraph
    } else {
        Agreement::Different
    }
}

fn outline((context, body): (&Context, &Body), only: Option<Loop>) -> Outline {
    let loops = LoopForest::new(body, &Dominators::new(body));
    let first = only.map_or(body.entry(), |of| of.header);
    let (mut order, mut positions) = (vec![first], FxHashMap::from_iter([(first, 0)]));
    let mut done = 0;
    while let Some(&block) = order.get(done) {
        for to in body.successors(block).filter(|&to| only.is_none_or(|of| loops.contains(of, to))) {
            positions.entry(to).or_insert_with(|| {
                order.push(to);
                order.len() - 1
            });
        }
        done += 1;
    }
    // The order of phis means nothing, so each is known by its block and its type.
    let insts = |block| body.insts(block).filter(|&inst| body.opcode(inst) != Opcode::Phi);
    let places: FxHashMap<_, _> = order.iter().flat_map(|&block| insts(block)).zip(0..).collect();
    let operand = |value: Value| match value {
        Value::Const(_) => Printer::new(context, body).typed_value(value),
        Value::Block(block) => format!("block {:?}", positions.get(&block)),
        Value::Inst(inst) if positions.contains_key(&body.block_of(inst)) => {
            format!("{:?} in {}", places.get(&inst), positions[&body.block_of(inst)])
        }
        Value::Arg(arg) if only.is_none() => arg.to_string(),
        _ => "from outside".into(),
    };
    let line = |inst| {
        let data = &body[inst];
        let mut operands: Vec<_> = body.operands(inst).iter().map(|&value| operand(value)).collect();
        if data.opcode == Opcode::Phi {
            operands = operands.chunks(2).map(<[_]>::concat).collect();
            tiny_sort::unstable::sort(&mut operands);
        }
        let predicate = Some(data.detail).filter(|_| matches!(data.opcode, Opcode::ICmp | Opcode::FCmp));
        let has_hint = context.attached(data.attachments, backedge_ir::sym::LLVM_LOOP).is_some();
        format!("{:?} {predicate:?} {} {operands:?} {has_hint}", data.opcode, context.type_text(data.ty))
    };
    let describe = |&block: &Block| {
        let mut lines: Vec<_> = body.phis(block).map(line).collect();
        tiny_sort::unstable::sort(&mut lines);
        lines.extend(insts(block).map(line));
        (body.successors(block).map(|to| positions.get(&to).copied()).collect(), lines)
    };
    order.iter().map(describe).collect()
}
