//! Parts of the engine alone as WASM, for the benchmarks in `bench/page`.

pub mod layout;
pub mod recording;

/// As in the worker.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
