use backedge_ir::{Body, Context, Module, Printer, read};
use backedge_pipeline::Pipeline;
use backedge_timeline::Recording;

/// A function in which each step of `simplifycfg` rewrites hundreds of operands, so that seeks pass many checkpoints.
fn long_history(links: usize) -> Module {
    let chain: String = (1..=links)
        .rev()
        .map(|link| {
            format!("b{link}:\n%x{link} = phi i32 [ %x{}, %b{} ]\nbr label %b{}\n", link - 1, link - 1, link + 1)
        })
        .collect();
    let uses = format!("call void @use(i32 %x{links})\n").repeat(links);
    let last = links + 1;
    read(&format!(
        "declare void @use(i32)\ndefine void @f(i32 %x0) {{\nb0:\nbr label %b1\n{chain}b{last}:\n{uses}ret void\n}}"
    ))
    .unwrap()
}

fn text(context: &Context, body: &Body) -> String {
    Printer::new(context, body).function()
}

#[test]
fn seeking_in_any_order_gives_the_states_that_walking_does() {
    let recording = Recording::new(long_history(200), &Pipeline::parse("simplifycfg").unwrap());
    let timeline = recording.timelines().next().unwrap();
    let mut cursor = timeline.cursor(0);
    let mut walked = vec![text(timeline.context, cursor.body())];
    while cursor.step() < timeline.step_count() {
        cursor.advance();
        walked.push(text(timeline.context, cursor.body()));
    }
    assert_eq!(walked.len(), 202);
    for step in (0..walked.len()).map(|turn| turn * 37 % walked.len()) {
        assert_eq!(text(timeline.context, &timeline.state(step)), walked[step], "step {step}");
    }
}

#[test]
fn reaching_the_limit_keeps_the_steps_so_far() {
    let pipeline = Pipeline::parse("simplifycfg").unwrap();
    let (whole, cut) =
        (Recording::new(long_history(9), &pipeline), Recording::with_step_limit(long_history(9), &pipeline, 4));
    let [whole, cut] = [&whole, &cut].map(|recording| recording.timelines().next().unwrap());
    assert_eq!((whole.is_cut_short(), cut.is_cut_short(), cut.step_count()), (false, true, 4));
    assert_eq!(text(cut.context, &cut.frame(4).after), text(whole.context, &whole.frame(4).after));
}
