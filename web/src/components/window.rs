//! Long lists of rows of one height, of which only those on screen exist in the page.

use std::ops::Range;

use gloo::events::EventListener;
use web_sys::Element;
use yew::prelude::*;

/// The element that scrolls.
#[derive(Clone)]
pub struct Window {
    pub node: NodeRef,
    row_height: u32,
    on_rows: Callback<Range<u32>>,
}

/// `on_rows` is told which rows can be on screen, whenever that changes.
#[hook]
pub fn use_window(row_height: u32, on_rows: Callback<Range<u32>>) -> Window {
    let window = Window { node: use_node_ref(), row_height, on_rows };
    use_effect_with((), {
        let window = window.clone();
        move |()| {
            window.report();
            let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| window.report());
            move || drop(listener)
        }
    });
    window
}

impl Window {
    pub fn onscroll(&self) -> Callback<Event> {
        let window = self.clone();
        Callback::from(move |_| window.report())
    }

    /// For the element inside, which stands for `length` rows and holds those from `start` on.
    pub fn style(&self, start: u32, length: u32) -> String {
        let height = self.row_height;
        format!(
            "--row-height: {height}px; height: {}px; padding-top: {}px",
            length * height,
            start.min(length) * height
        )
    }

    /// Scrolls as little as it takes to show `row`, with so many rows above and below it.
    pub fn reveal(&self, row: u32, above: u32, below: u32) {
        let Some(list) = self.node.cast::<Element>() else { return };
        let highest = (row.saturating_sub(above) * self.row_height) as i32;
        let lowest = ((row + 1 + below) * self.row_height) as i32 - list.client_height();
        list.set_scroll_top(list.scroll_top().max(lowest).min(highest));
        self.report();
    }

    /// It goes by the height of the page, so that a panel can grow without telling anybody.
    fn report(&self) {
        if let Some(list) = self.node.cast::<Element>() {
            let first = list.scroll_top().max(0) as u32 / self.row_height;
            let height = gloo::utils::document_element().client_height() as u32;
            self.on_rows.emit(first..first + height / self.row_height + 2);
        }
    }
}
