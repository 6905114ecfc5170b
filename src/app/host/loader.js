// Follows wasm-bindgen's glue in a worker. The first message is the compiled module, whose
// `main` takes over `onmessage`. Starting synchronously means that no later message is lost.
self.onmessage = (event) => wasm_bindgen.initSync({ module: event.data });
