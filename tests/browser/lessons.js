import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./built.js";

export const lessons = readdirSync(join(root, "course/lessons")).map((name) => ({
  slug: name.slice(3, -3),
  steps: readFileSync(join(root, "course/lessons", name), "utf8").match(/^## /gm).length,
}));
