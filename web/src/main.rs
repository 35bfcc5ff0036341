//! The playground's page. It draws what the worker computes, and links no part of the optimizer.

mod action;
mod address;
mod app;
mod components;
mod course;
mod drafts;
mod engine;
mod examples;
mod exploring;
mod logs;
mod looking;
mod preferences;
mod running;
mod state;
mod storage;
mod widgets;

fn main() {
    console_error_panic_hook::set_once();
    address::carry_entry_over_reloads();
    yew::Renderer::<app::App>::new().render();
}
