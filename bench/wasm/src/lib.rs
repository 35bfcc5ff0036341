//! Parts of the engine alone as WASM, for the benchmarks in `bench/page`.

pub mod layout;
pub mod recording;
