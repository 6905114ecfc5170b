// Says in plain words why the page cannot start, or why it has stopped. The app cannot do that itself.
(() => {
  /** @param {string} text */
  const tell = (text) => {
    const notice = document.getElementById("stopped");
    if (notice.hidden) Object.assign(notice, { hidden: false, role: "alert", textContent: text });
  };

  // The smallest module that uses SIMD: one function that gives back a vector.
  const simd = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];
  if (!window.WebAssembly?.validate(new Uint8Array(simd))) {
    tell(
      "This browser cannot run Hindsight, which needs WebAssembly with SIMD. " +
        "Update it, or use a current Chrome, Edge, Firefox or Safari.",
    );
  }

  /** @param {unknown} error */
  const explain = (error) => {
    if (!document.querySelector("main")) {
      tell("Hindsight could not be loaded. Check the connection, and reload the page.");
    } else if (error instanceof WebAssembly.RuntimeError) {
      tell("Hindsight has stopped. Reload the page: your experiment is in its address.");
    }
  };
  addEventListener("error", (event) => explain(event.error), true);
  addEventListener("unhandledrejection", (event) => explain(event.reason));
})();
