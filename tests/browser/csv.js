const cells = (line) =>
  [...`,${line}`.matchAll(/,(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
    ([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain,
  );

/** A table's rows by column name. No cell may span lines. */
export function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map(cells);
  return lines.map((line) => Object.fromEntries(header.map((name, index) => [name, line[index]])));
}
