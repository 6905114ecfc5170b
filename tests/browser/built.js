import { join, resolve } from "node:path";

export const root = join(import.meta.dirname, "../..");

/** Something that Cargo or `./x` has built. */
export const built = (path) => resolve(root, process.env.CARGO_TARGET_DIR ?? "target", path);
