//! The tasks that the page hands out, and the workers that do them.
//!
//! There are two programs. The engine computes. The reader opens files and writes scripts, and is
//! fetched only for that.

pub mod blob;
pub mod engine;
pub mod envelope;
pub mod packed;
pub mod protocol;
#[cfg(feature = "import")]
pub mod reader;
pub mod tasks;

/// Quicker and smaller than the standard allocator.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
