mod characters;
mod excerpts;
mod mangling;
mod old_ir;
mod run_lines;
mod wrappings;

use backedge_paste::{Note, Refusal};
use backedge_testing::Tool;

/// The notes and then the module, which `opt` has to accept; or the refusal.
fn story(text: &str) -> String {
    match backedge_paste::read(text) {
        Ok(paste) => {
            let printed = backedge_ir::print(&paste.module);
            assert_opt_accepts(&printed);
            let line = |Note { line, text }: &Note| format!("{}: {text}\n", line.map_or("-".into(), |n| n.to_string()));
            paste.notes.iter().map(line).collect::<String>() + &printed
        }
        Err(Refusal::Error(error)) => error.to_string(),
        Err(Refusal::Foreign(foreign)) => foreign.advice(None),
    }
}

fn assert_opt_accepts(module: &str) {
    if let Some(opt) = Tool::find("opt-22") {
        let output = opt.run(&["-passes=verify", "-disable-output"], module);
        assert!(output.status.success(), "{}\n{module}", String::from_utf8_lossy(&output.stderr));
    }
}

fn printed(text: &str) -> String {
    backedge_ir::print(&backedge_paste::read(text).unwrap_or_else(|refusal| panic!("{refusal:?}")).module)
}

/// The line, the column and the underlined text of the error.
fn place(text: &str) -> (usize, usize, String) {
    let Err(Refusal::Error(error)) = backedge_paste::read(text) else { panic!("no error in {text}") };
    (error.line, error.column, error.source_line.chars().skip(error.column - 1).take(error.length).collect())
}
