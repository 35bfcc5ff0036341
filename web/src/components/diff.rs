//! A step as a text diff.

use backedge_protocol::{Diff, DiffLine, DiffLineKind};
use yew::prelude::*;

pub fn diff(diff: &Diff) -> Html {
    html! {
        <section class="diff" aria-label="Text diff" tabindex="0">
            <table><tbody>{ for diff.lines.iter().map(row) }</tbody></table>
        </section>
    }
}

fn row(line: &DiffLine) -> Html {
    let (class, sign) = match line.kind {
        DiffLineKind::Same => ("same", ""),
        DiffLineKind::Removed => ("removed", "−"),
        DiffLineKind::Added => ("added", "+"),
        DiffLineKind::Gap => ("gap", "⋯"),
    };
    html! {
        <tr {class}>
            <td class="number">{ line.before }</td>
            <td class="number">{ line.after }</td>
            <td class="sign">{ sign }</td>
            <td class="text">
                for span in &line.spans {
                    if span.emphasized { <mark>{ &span.text }</mark> } else { { &span.text } }
                }
            </td>
        </tr>
    }
}
