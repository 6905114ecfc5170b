/** Rows of a CSV without quoted cells. */
export function rows(csv) {
  const [header, ...lines] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
}
