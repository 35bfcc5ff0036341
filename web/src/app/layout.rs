//! Where each component goes.

use backedge_protocol::{Drawing, Subject};
use yew::prelude::*;

use super::App;
use crate::components::{
    Banners, CheckSummary, ComparisonTable, ExamplesMenu, FunctionPicker, LoopTimelines, OpenButton, PassPicker,
    ShareButton, SideSwitch, Stage, StepList, Stepper, TargetPicker, Walk,
};
use crate::state::Progress;

impl App {
    pub(super) fn layout(&self) -> Html {
        let (state, dispatch) = (&self.state, &self.dispatch);
        let is_working = self.engine.as_ref().is_some_and(|engine| !engine.is_idle());
        let is_busy = !state.is_settled() || is_working && !state.is_only_checking();
        // What is left on screen from an earlier text can be seen, but not used.
        let inert = matches!(state.progress, Progress::Refused(_) | Progress::Failed(_));
        let steps = state.outcome.as_ref().map_or(0, |outcome| outcome.steps);
        let pipeline_problem = state.problem().filter(|problem| problem.subject == Subject::Pipeline).cloned();
        let (side, loops) = (state.case.side(), &state.loops);
        let comparison = state.scene.as_ref().filter(|scene| matches!(scene.drawing, Drawing::Comparison(_)));
        let execution = state.scene.as_ref().filter(|scene| matches!(scene.drawing, Drawing::Execution(_)));
        let (checks, trial) = (&state.checks, state.running.trial.clone());
        html! {
            <>
                <header class="toolbar">
                    <h1>{ "Backedge" }</h1>
                    <ExamplesMenu {dispatch} />
                    <OpenButton {dispatch} />
                    <span class="spacer" />
                    <FunctionPicker outcome={state.outcome.clone()} {dispatch} />
                    <TargetPicker
                        catalog={&state.catalog}
                        outcome={state.outcome.clone()}
                        choice={state.case.target.clone()}
                        {dispatch}
                    />
                    <SideSwitch {side} {dispatch} />
                    <ShareButton sharing={self.sharing.clone()} outcome={state.outcome.clone()} {dispatch} />
                </header>
                <main aria-busy={is_busy.to_string()}>
                    <section class="input" aria-label="Input">
                        <h2 class="caption">{ "Input" }</h2>
                        <div class="editor" ref={&self.editor_parent} />
                        <PassPicker
                            catalog={&state.catalog}
                            pipeline={state.case.pipeline.clone()}
                            problem={pipeline_problem}
                            {side}
                            {dispatch}
                        />
                    </section>
                    <div class="centre">
                        <Banners
                            notice={state.notice.clone()}
                            progress={state.progress.clone()}
                            outcome={state.outcome.clone()}
                            {dispatch}
                        />
                        <div class="stage" {inert}>
                            if let (Some(scene), Some(outcome)) = (&state.scene, &state.outcome) {
                                <Stage {scene} {loops} {checks} {trial} {side} function={outcome.function.clone()} view={state.view} {dispatch} />
                            } else if is_busy {
                                <p class="placeholder">{ "Running…" }</p>
                            }
                        </div>
                    </div>
                    <nav class="steps" aria-label="Steps" {inert}>
                        <Stepper cursor={state.cursor} {steps} enabled={state.progress == Progress::Ran} {dispatch} />
                        <StepList
                            window={&state.rows}
                            length={state.outcome.as_ref().map_or(0, |outcome| outcome.rows)}
                            miscompiled={checks.tally.changed.clone()}
                            cursor={state.cursor}
                            current_row={state.scene.as_ref().map(|scene| scene.row)}
                            {dispatch}
                        />
                        <CheckSummary report={checks} {dispatch} />
                    </nav>
                    if let Some(scene) = execution {
                        <section class="walk" aria-label="Walk" {inert}>
                            <Walk {scene} moment={state.running.moment} {dispatch} />
                        </section>
                    } else {
                        <section class="loop-form" aria-label="Loop form" tabindex="0" {inert}>
                            if let Some(scene) = comparison {
                                <ComparisonTable {scene} {dispatch} />
                            } else if let Some(scene) = &state.scene {
                                <LoopTimelines report={loops} step={scene.bookmark.cursor.step} {dispatch} />
                            }
                        </section>
                    }
                </main>
            </>
        }
    }
}
