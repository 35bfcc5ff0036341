//! The dominator tree or the loop tree, before and after. Only the rows on screen exist in the page.

use std::rc::Rc;

use backedge_protocol::{Drawing, Scene, TreeChange, TreeRow};
use yew::prelude::*;

use super::lookout::{Lookout, on_hover, on_pick};
use super::prose::prose;
use super::window::use_window;
use crate::action::Dispatch;

const ROW_HEIGHT: u32 = 28;
/// Rows drawn on either side of those on screen.
const MARGIN: u32 = 20;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Rc<Scene>,
    pub lookout: Lookout,
    pub dispatch: Dispatch,
    /// Only for one pane.
    #[prop_or_default]
    pub side: usize,
}

#[component]
pub fn Trees(Props { scene, lookout, dispatch, .. }: &Props) -> Html {
    html! {
        <div class="trees">
            for side in 0..2 { <TreePane {scene} lookout={lookout.clone()} {dispatch} {side} /> }
        </div>
    }
}

#[component]
fn TreePane(&Props { ref scene, ref lookout, ref dispatch, side }: &Props) -> Html {
    let rows = match &scene.drawing {
        Drawing::Trees(trees) => &trees[side][..],
        _ => &[],
    };
    let on_screen = use_state_eq(|| 0..0);
    let window = use_window(ROW_HEIGHT, {
        let on_screen = on_screen.setter();
        Callback::from(move |rows| on_screen.set(rows))
    });
    let reveal = |row: Option<usize>| {
        let window = window.clone();
        move || row.into_iter().for_each(|row| window.reveal(row as u32, 4, 4))
    };
    let change = reveal(rows.iter().position(|row| row.change.is_some()));
    use_effect_with(scene.clone(), move |_| change());
    let selection = reveal(rows.iter().position(|row| lookout.layers(side, &row.id).contains("selected")));
    use_effect_with(lookout.reveals, move |_| selection());

    let within =
        |range: std::ops::Range<u32>| &rows[rows.len().min(range.start as usize)..rows.len().min(range.end as usize)];
    let start = on_screen.start.saturating_sub(MARGIN);
    // Far down a deep tree, the levels above what is on screen take no room.
    let base = within(on_screen.start..on_screen.end).iter().map(|row| row.depth).min().unwrap_or(0).saturating_sub(1);
    let name = ["Before", "After"][side];
    html! {
        <section class="tree-pane" aria-label={name} data-side={side.to_string()}>
            <h3 class="caption">{ name }</h3>
            <div class="tree" role="group" aria-label={format!("Tree {}", name.to_ascii_lowercase())} tabindex="0" ref={&window.node} onscroll={window.onscroll()}>
                <ol
                    style={format!("{}; --base: {base}", window.style(start, rows.len() as u32))}
                    onmouseover={on_hover(dispatch)}
                    onmouseout={on_hover(dispatch)}
                    onclick={on_pick(dispatch)}
                >
                    for (content, index) in within(start..on_screen.end + MARGIN).iter().zip(start..) {
                        { row(index, content, side, lookout) }
                    }
                </ol>
            </div>
        </section>
    }
}

fn row(
    index: u32,
    TreeRow { id, name, is_loop, depth, rise, note, change }: &TreeRow,
    side: usize,
    lookout: &Lookout,
) -> Html {
    let change = change.map(|change| match (change, side) {
        (TreeChange::OnlyHere, 0) => "removed",
        (TreeChange::OnlyHere, _) => "new",
        (TreeChange::Moved, _) => "moved",
    });
    let layer = (!is_loop).then(|| lookout.layers(side, id));
    html! {
        <li key={index} aria-level={(depth + 1).to_string()} style={format!("--depth: {depth}; --rise: {rise}")}>
            <button class={classes!("node", is_loop.then_some("loop"), change, layer)} data-value={id.clone()}>
                if *is_loop { { "loop " } }<code>{ name }</code>
            </button>
            if let Some(change) = change { <span class={classes!("change", change)}>{ change }</span> }
            <span class="note">{ prose(note) }</span>
        </li>
    }
}
