import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./built.js";

export const lessons = readdirSync(join(root, "course/lessons")).map((name) => {
  const count = (pattern) => readFileSync(join(root, "course/lessons", name), "utf8").match(pattern)?.length ?? 0;
  return {
    slug: name.slice(3, -3),
    steps: count(/^## /gm),
    guesses: count(/^```guess/gm),
    checks: count(/^```check/gm),
  };
});
