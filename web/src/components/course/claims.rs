//! What a paragraph claims, and whether the engine finds it so.

use backedge_protocol::{About, Claim, Ruling, Staging};
use yew::prelude::*;

use crate::components::prose::{count, prose};

/// Those that fail are in plain sight, and the others one click away.
pub(super) fn claims(claims: &[Claim], staging: &Staging) -> Html {
    // Where the step is gone, that says it all.
    let is_moot =
        |claim: &Claim| staging.cursor.is_none() && matches!(claim.about, About::After | About::Before | About::Words);
    let ruled = || claims.iter().zip(&staging.rulings).filter(|(claim, _)| !is_moot(claim));
    let (failed, others): (Vec<_>, Vec<_>) = ruled().partition(|(_, ruling)| matches!(ruling, Ruling::Fails(_)));
    let held = ruled().filter(|(_, ruling)| **ruling == Ruling::Holds).count() as u32;
    html! {
        <>
            if !failed.is_empty() || !staging.missing.is_empty() {
                <div class="broken" role="status">
                    <strong>{ "This paragraph does not hold for this input" }</strong>
                    <ul class="claims">
                        for what in &staging.missing { <li class="fails">{ prose(what) }</li> }
                        { for failed.into_iter().map(claim) }
                    </ul>
                </div>
            }
            if !others.is_empty() {
                <details class="checked">
                    <summary>if held > 0 { { count(held, "claim") }{ " checked just now" } } else { { "What LLVM gives" } }</summary>
                    <ul class="claims">{ for others.into_iter().map(claim) }</ul>
                </details>
            }
        </>
    }
}

fn claim((Claim { about, text, .. }, ruling): (&Claim, &Ruling)) -> Html {
    let words = match about {
        About::After => text.clone(),
        About::Before => format!("before the step, {text}"),
        About::End => format!("in the end, {text}"),
        About::Rival => format!("on side B, {text}"),
        About::Words => format!("the step says “{text}”"),
        About::Llvm(arguments) => format!("after `opt {arguments}`, {text}"),
    };
    let (class, note) = match ruling {
        Ruling::Holds => ("holds", ""),
        Ruling::Fails(instead) => ("fails", &**instead),
        Ruling::Unchecked => ("unchecked", "about real LLVM, so not checked here"),
    };
    html! { <li {class}>{ prose(&words) }if !note.is_empty() { <span>{ " — " }{ prose(note) }</span> }</li> }
}
