//! A case as the text of an issue. Whatever comes from the user's IR stands in a fence that it cannot close.

use similar::{DiffOp, group_diff_ops};

use super::command::Command;

/// What an issue says.
pub(crate) struct Report<'a> {
    /// The step, its findings and its verdict, a line each.
    pub finding: Vec<String>,
    /// The function before and after the step.
    pub change: Option<[String; 2]>,
    pub file_name: &'a str,
    pub input: &'a str,
    /// One for each side.
    pub commands: &'a [Command],
    pub link: Option<&'a str>,
}

impl Report<'_> {
    pub fn markdown(&self) -> String {
        let Self { finding, change, file_name, input, commands, link } = self;
        let mut parts = vec!["### Finding".into(), fenced("text", &finding.join("\n"))];
        if let Some([before, after]) = change {
            parts.push(fenced("diff", &diff(before, after)));
        }
        let run = |program: &str, options: fn(&Command) -> String| {
            let lines: Vec<_> = commands.iter().map(|it| format!("{program} -S {} {file_name}", options(it))).collect();
            fenced("sh", &lines.join("\n"))
        };
        let version = env!("CARGO_PKG_VERSION");
        parts.extend(["### To reproduce".into(), format!("Seen in Backedge {version}, which has its own passes:")]);
        parts.extend([run("backedge opt", Command::own_options), "The nearest in LLVM:".into()]);
        parts.push(run("opt", Command::llvm_options));
        let mut gaps: Vec<_> = commands.iter().flat_map(|it| &it.gaps).map(|gap| format!("- {gap}")).collect();
        gaps.dedup();
        parts.extend((!gaps.is_empty()).then(|| gaps.join("\n")));
        parts.extend([format!("`{file_name}`:"), fenced("llvm", input)]);
        let address = |link: &str| link.trim().replace('<', "%3C").replace('>', "%3E");
        parts.extend(link.map(|link| format!("[Step through it in Backedge](<{}>)", address(link))));
        parts.join("\n\n") + "\n"
    }
}

/// The changed lines, with three around them.
fn diff(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let hunk = |hunk: Vec<DiffOp>| {
        let changes = hunk.iter().flat_map(|operation| operation.iter_changes(&before, &after));
        changes
            .map(|change| format!("{}{}", change.tag(), change.value()).trim_end().to_owned() + "\n")
            .collect::<String>()
    };
    let [old, new] = crate::token::numbered([&before, &after]);
    let hunks = group_diff_ops(backedge_log::differences(&old, &new), 3);
    hunks.into_iter().map(hunk).collect::<Vec<_>>().join("@@\n")
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
