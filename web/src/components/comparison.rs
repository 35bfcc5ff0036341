//! A beside B: the switch in the toolbar, where they part, and the table.

use std::rc::Rc;

use backedge_protocol::{Aim, Comparison, Cursor, Drawing, Parting, Reading, Scene, Section, Side};
use yew::prelude::*;

use super::findings::{chip, tone};
use super::graphs::Graphs;
use super::prose::prose;
use super::reduce::reduce_button;
use crate::action::{Action, Compare, Dispatch, on};

#[derive(PartialEq, Properties)]
pub struct SwitchProps {
    /// The side that is being edited and stepped through.
    pub side: Option<Side>,
    pub dispatch: Dispatch,
}

#[component]
pub fn SideSwitch(SwitchProps { side, dispatch }: &SwitchProps) -> Html {
    let act = |compare| on(dispatch, Action::Compare(compare));
    let Some(current) = *side else {
        let title = "Run the same input under a second pipeline or target";
        return html! { <button class="button" {title} onclick={act(Compare::Start)}>{ "Compare A/B" }</button> };
    };
    html! {
        <div class="sides" role="group" aria-label="Side to edit and step through">
            for side in Side::BOTH {
                <button
                    class="button"
                    title={format!("Edit and step through {}", side.letter())}
                    aria-pressed={(side == current).to_string()}
                    onclick={act(Compare::Switch(side))}
                >
                    { "Side " }{ side.letter() }
                </button>
            }
            <button class="button" aria-label="Stop comparing" title={format!("Stop comparing, and keep {}", current.letter())} onclick={act(Compare::Stop)}>
                { "×" }
            </button>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// Its drawing is a comparison.
    pub scene: Rc<Scene>,
    pub dispatch: Dispatch,
}

/// Where the sides part, above their final graphs.
#[component]
pub fn Rivals(Props { scene, dispatch }: &Props) -> Html {
    let comparison = match &scene.drawing {
        Drawing::Comparison(Ok(comparison)) => comparison,
        Drawing::Comparison(Err(message)) => {
            return html! { <p class="placeholder" role="alert">{ prose(message) }</p> };
        }
        _ => return Html::default(),
    };
    html! {
        <div class="rivals">
            for side in Side::BOTH { { card(comparison, side, dispatch) } }
            <Graphs {scene} names={["A at the end", "B at the end"]} />
        </div>
    }
}

fn card(comparison: &Comparison, side: Side, dispatch: &Dispatch) -> Html {
    let label = &comparison.labels[side as usize];
    html! {
        <section class="rival" aria-label={format!("Where {} parts", side.letter())}>
            <h3 title={label.clone()}><span class="letter">{ side.letter() }</span><code>{ label }</code></h3>
            if let Some(Parting { cursor, pass, title, sentence, findings }) = &comparison.partings[side as usize] {
                <button class="mention" title={sentence.clone()} onclick={on(dispatch, Action::Compare(Compare::Visit(side, *cursor)))}>
                    { pass }{ if cursor.is_decline() { " declines: ".into() } else { format!(", step {}: ", cursor.step) } }
                    { prose(title) }
                </button>
                if findings.is_empty() {
                    <p>{ prose(sentence) }</p>
                } else {
                    <ul class="findings">{ for findings.iter().map(|finding| chip(finding, false)) }</ul>
                }
            } else if comparison.partings != [None, None] {
                <p>{ "Takes no further step." }</p>
            }
        </section>
    }
}

/// Loop form, size and executed cost.
#[component]
pub fn ComparisonTable(Props { scene, dispatch }: &Props) -> Html {
    let Drawing::Comparison(Ok(comparison)) = &scene.drawing else { return Html::default() };
    let (loops, figures) = comparison.sections.split_at(comparison.sections.len().saturating_sub(2));
    html! {
        <div class="measures">
            for sections in [loops, figures] {
                <div>{ for sections.iter().map(|section| table(section, dispatch)) }</div>
            }
        </div>
    }
}

fn table(Section { heading, note, rows }: &Section, dispatch: &Dispatch) -> Html {
    let cell = |side: Side, Reading { text, effect, step }: &Reading| {
        let onclick = step.map(|step| on(dispatch, Action::Compare(Compare::Visit(side, Cursor::at_step(step)))));
        html! {
            <td class={tone(*effect)} title={text.clone()}>
                if let Some(onclick) = onclick { <button class="mention" {onclick}>{ prose(text) }</button> } else { { prose(text) } }
            </td>
        }
    };
    html! {
        <>
            <table>
                <thead>
                    <tr>
                        <th scope="col" class="subject" title={heading.clone()}>{ prose(heading) }</th>
                        for side in Side::BOTH { <th scope="col">{ side.letter() }</th> }
                        <td class="reducing" />
                    </tr>
                </thead>
                <tbody>
                    for row in rows {
                        <tr>
                            <th scope="row" title={row.name.clone()}>{ &row.name }</th>
                            for (side, reading) in Side::BOTH.into_iter().zip(&row.readings) { { cell(side, reading) } }
                            <td class="reducing">
                                if row.odd_side().is_some() {
                                    { reduce_button(Aim::Row { section: heading.clone(), name: row.name.clone() }, dispatch) }
                                }
                            </td>
                        </tr>
                    }
                </tbody>
            </table>
            if !note.is_empty() { <p>{ prose(note) }</p> }
        </>
    }
}
