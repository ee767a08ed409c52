export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median of each sampler, a function that resolves to milliseconds. They take turns, and the order alternates, so
 * that neither the machine's load nor a neighbour's garbage favours one.
 */
export async function interleave(samplers, { rounds = 15, warmUp = 3 } = {}) {
  const names = Object.keys(samplers);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const name of names.reverse()) {
      const ms = await samplers[name]();
      if (round >= 0) samples[name].push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(samples[name])]));
}

export const verdict = (value, limit) => `≤ ${limit} ${value <= limit ? "met" : "MISSED"}`;

/** Prints rows, objects with the same keys, as a Markdown table. */
export function printTable(title, rows) {
  if (rows.length === 0) return;
  const cell = (value) => String(typeof value === "number" ? Number(value.toPrecision(3)) : value);
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  console.log(`\n${title}\n`);
  for (const line of lines) console.log(`| ${line.map((text, column) => text.padEnd(widths[column])).join(" | ")} |`);
}
