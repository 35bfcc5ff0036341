//! Where each component goes.

use backedge_protocol::{Cursor, Drawing, Subject};
use yew::prelude::*;

use super::App;
use crate::action::{Action, on};
use crate::components::{
    Banners, CheckSummary, ComparisonTable, Divider, ExamplesMenu, FunctionPicker, Help, HoverCard, Inspector,
    LogFunctionPicker, LogPanel, Lookout, LoopTimelines, OpenButton, PassPicker, PasteBanners, ReplayBanner, Settings,
    ShareButton, SideSwitch, Stage, StepFilter, StepList, Stepper, TargetPicker, TermCard, Walk, learn_button, lectern,
};
use crate::exploring::Explore;
use crate::preferences::Panel;
use crate::state::Progress;

impl App {
    pub(super) fn layout(&self) -> Html {
        let (state, dispatch) = (&self.state, &self.dispatch);
        let is_put_off = self.amid_keys.is_some() && state.loops.states_left > 0;
        let is_working = self.engine.as_ref().is_some_and(|engine| !engine.is_idle()) || is_put_off;
        let is_busy = !state.is_settled() || self.course.is_busy(state) || is_working && !state.is_only_checking();
        let is_slow = is_busy && self.awaiting_picture.is_none();
        // What is left on screen from an earlier text can be seen, but not used.
        let inert = matches!(state.progress, Progress::Refused(_) | Progress::Failed(_));
        let pipeline_problem = state.problem().filter(|problem| problem.subject == Subject::Pipeline).cloned();
        let (side, loops) = (state.case.side(), &state.loops);
        let (preferences, exploring) = (self.preferences_in_force(), &state.exploring);
        let lookout = Lookout::of(exploring);
        let has_module = !state.shows_log() && state.outcome.as_ref().is_some_and(|outcome| !outcome.shows_diff());
        let can_continue = state.progress == Progress::Ran && state.cursor.step > 0 && has_module;
        let card_place = exploring
            .card
            .as_ref()
            .map(|_| if preferences.shows(Panel::Steps) { "card-beside" } else { "card-afloat" });
        let logs = &state.logs;
        let (checks, trial) = (&state.checks, state.running.trial.clone());
        html! {
            <>
                <header class="toolbar">
                    <h1>{ "Backedge" }</h1>
                    <ExamplesMenu {dispatch} />
                    { learn_button(dispatch) }
                    <OpenButton {dispatch} />
                    <span class="spacer" />
                    if state.shows_log() {
                        <LogFunctionPicker outcome={state.outcome.clone()} troubled={&logs.troubled} {dispatch} />
                    } else {
                        <FunctionPicker outcome={state.outcome.clone()} {dispatch} />
                        <TargetPicker
                            catalog={&state.catalog}
                            outcome={state.outcome.clone()}
                            choice={state.case.target.clone()}
                            {dispatch}
                        />
                        <SideSwitch {side} {dispatch} />
                    }
                    { lectern::present_button(dispatch) }
                    <Settings {preferences} {dispatch} />
                    <Help />
                    <ShareButton sharing={self.sharing.clone()} outcome={state.outcome.clone()} {dispatch}>
                        <lectern::ForAudience caption={state.caption.clone()} sharing={self.sharing.clone()} {dispatch} />
                    </ShareButton>
                </header>
                <main class={classes!(is_slow.then_some("slow"), (!has_module).then_some("imported"), card_place, self.course_classes())} aria-busy={is_busy.to_string()} style={preferences.style()}>
                    { self.course_panel() }
                    <section class={self.panel_class(Panel::Input)} aria-label="Input">
                        <div class="input-head">
                            <h2 class="caption">{ "Input" }</h2>
                            if can_continue {
                                <button
                                    class="quiet"
                                    title="Put the IR as it is after this step in the editor"
                                    onclick={on(dispatch, Action::Explore(Explore::Continue))}
                                >
                                    { "Continue from here" }
                                </button>
                            }
                        </div>
                        <div class="editor" hidden={logs.file.is_some()} ref={&self.editor_parent} />
                        { self.divider(Panel::Passes) }
                        if state.shows_log() {
                            <LogPanel
                                file={logs.file.clone()}
                                outcome={state.outcome.clone()}
                                percent={logs.percent}
                                troubled={&logs.troubled}
                                cursor={state.cursor}
                                refusal={logs.refusal.clone()}
                                {dispatch}
                            />
                        } else {
                            <PassPicker
                                catalog={&state.catalog}
                                pipeline={state.case.pipeline.clone()}
                                problem={pipeline_problem}
                                skipped={state.outcome.as_ref().map(|outcome| outcome.skipped.clone()).unwrap_or_default()}
                                {side}
                                {dispatch}
                            />
                        }
                        { self.divider(Panel::Input) }
                    </section>
                    <div class="centre">
                        { lectern::caption(&state.caption) }
                        <Banners
                            notice={state.notice.clone()}
                            progress={state.progress.clone()}
                            outcome={state.outcome.clone()}
                            {dispatch}
                        />
                        if let Some(replayed) = &logs.replay { <ReplayBanner {replayed} {dispatch} /> }
                        if let Some(outcome) = state.outcome.as_ref().filter(|_| !inert) {
                            <PasteBanners
                                {outcome}
                                has_passes={!state.case.pipeline.trim().is_empty()}
                                set_aside={state.diff.set_aside.clone()}
                                {dispatch}
                            />
                        }
                        <div class="stage" {inert}>
                            if let (Some(scene), Some(outcome)) = (&state.scene, &state.outcome) {
                                <Stage {scene} {lookout} {loops} {checks} {trial} {side} function={outcome.function.clone()} view={state.view} can_run={state.can_run()} {dispatch} />
                            } else if is_busy {
                                <p class="placeholder working" role="status">
                                    { if state.catalog.passes.is_empty() { "Loading the optimizer…" } else if state.shows_log() { "Reading the log…" } else { "Running the passes…" } }
                                </p>
                            }
                        </div>
                    </div>
                    { self.steps(inert) }
                    { self.foot(inert) }
                    { lectern::way_out(preferences.mode(), dispatch) }
                    if let (Some(hover), Some(card)) = (&exploring.hover, &exploring.glance) {
                        <HoverCard {card} anchor={hover.anchor} />
                    }
                    <TermCard />
                </main>
                <crate::components::Practice />
                { self.repro_dialog() }
            </>
        }
    }

    fn steps(&self, inert: bool) -> Html {
        let (state, exploring, dispatch) = (&self.state, &self.state.exploring, &self.dispatch);
        let steps = state.outcome.as_ref().map_or(0, |outcome| outcome.steps);
        let shown = state.scene.as_ref().map_or(Cursor::INPUT, |scene| scene.bookmark.cursor);
        let cursor = if self.awaiting_picture.is_some() { shown } else { state.cursor };
        html! {
            <div class={self.panel_class(Panel::Steps)} {inert}>
                <nav aria-label="Steps">
                    <Stepper
                        {cursor}
                        {steps}
                        has_later={state.next_step().is_some()}
                        is_playing={self.playing.is_some()}
                        enabled={state.progress == Progress::Ran}
                        {dispatch}
                    />
                    <StepFilter sieve={exploring.outlook.sieve.clone()} sifted={&exploring.sifted} {dispatch} />
                    <StepList
                        window={&state.rows}
                        listing={state.scene.as_ref().map(|scene| scene.listing).unwrap_or_default()}
                        miscompiled={state.checks.tally.changed.clone()}
                        {cursor}
                        {dispatch}
                    />
                    <CheckSummary report={&state.checks} {dispatch} />
                </nav>
                if let Some(card) = &exploring.card { <Inspector {card} step={shown.step} {dispatch} /> }
                { self.divider(Panel::Steps) }
            </div>
        }
    }

    fn foot(&self, inert: bool) -> Html {
        let (state, dispatch) = (&self.state, &self.dispatch);
        let Some(scene) = &state.scene else { return Html::default() };
        let is_walk = matches!(scene.drawing, Drawing::Execution(_));
        let content = match scene.drawing {
            Drawing::Execution(_) => html! {
                <section class="walk" aria-label="Walk"><Walk {scene} moment={state.running.moment} {dispatch} /></section>
            },
            _ => html! {
                <section class="loop-form" aria-label="Loop form" tabindex="0">
                    if let Drawing::Comparison(_) = scene.drawing {
                        <ComparisonTable {scene} {dispatch} />
                    } else {
                        <LoopTimelines report={&state.loops} {scene} {dispatch} />
                    }
                </section>
            },
        };
        html! { <div class={classes!(self.panel_class(Panel::Foot), is_walk.then_some("walking"))} {inert}>{ content }{ self.divider(Panel::Foot) }</div> }
    }

    fn panel_class(&self, panel: Panel) -> Classes {
        let is_sized = self.preferences.size(panel).is_some();
        classes!(
            panel.word(),
            (!self.preferences_in_force().shows(panel)).then_some("away"),
            is_sized.then_some("sized")
        )
    }

    fn divider(&self, panel: Panel) -> Html {
        html! { <Divider {panel} size={self.preferences.size(panel)} dispatch={&self.dispatch} /> }
    }
}
