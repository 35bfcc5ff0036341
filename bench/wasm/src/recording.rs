//! A recording of a whole module. The page's worker makes the same one, a function at a time.

use backedge_pipeline::Pipeline;
use backedge_timeline::{Recording, Timeline};
use wasm_bindgen::prelude::wasm_bindgen;

/// A finished recording.
#[wasm_bindgen]
pub struct Recorded(Recording);

#[wasm_bindgen]
impl Recorded {
    /// Reads and verifies `ir`, and records every step of `pipeline` on it. The worker too is sent bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(ir: &[u8], pipeline: &str) -> Result<Self, String> {
        let ir = str::from_utf8(ir).map_err(|error| error.to_string())?;
        let module = backedge_verify::read_verified(ir).map_err(|error| error.to_string())?;
        let pipeline = Pipeline::parse(pipeline).map_err(|error| error.to_string())?;
        Ok(Self(Recording::new(module, &pipeline)))
    }

    /// The steps of all functions.
    pub fn steps(&self) -> usize {
        self.0.timelines().map(Timeline::step_count).sum()
    }

    /// Makes the frame that lies `share` of the way through the longest timeline.
    pub fn seek(&self, share: f64) {
        let longest = self.0.timelines().max_by_key(|timeline| timeline.step_count());
        std::hint::black_box(longest.map(|timeline| timeline.frame((share * timeline.step_count() as f64) as usize)));
    }
}
