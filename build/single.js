// Starts the single file. A data address would be repeated in every stack frame, which slows Firefox badly.
/** @param {string} id */
const held = (id) => fetch(document.getElementById(id).textContent);
const glue = await import(URL.createObjectURL(await (await held("app.js")).blob()));
await glue.default({ module_or_path: await (await held("app_bg.wasm")).arrayBuffer() });
