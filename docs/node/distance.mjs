// The distance of docs/templates.md. A template is {version, code, mask}, with the last two as bytes.

import { readFileSync } from "node:fs";

export const golden = JSON.parse(readFileSync(new URL("../golden-templates.json", import.meta.url), "utf8"));

const ONES = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll("0", "").length);

export function distance(a, b) {
  if (a.version !== b.version) throw new Error(`cannot compare ${a.version} with ${b.version}`);
  const { columns, max_shift, typical_bits, min_bits } = golden.layouts[a.version];
  const size = 8 * columns;
  let least = 1;
  for (let shift = -max_shift; shift <= max_shift; shift++) {
    let compared = 0;
    let differing = 0;
    for (let here = 0; here < size; here++) {
      const there = (here - 8 * shift + size) % size;
      const usable = a.mask[there] & b.mask[here];
      compared += ONES[usable];
      differing += ONES[(a.code[there] ^ b.code[here]) & usable];
    }
    if (compared < min_bits) continue;
    const share = differing / compared;
    least = Math.min(least, typical_bits ? 0.5 * (2 * share) ** Math.sqrt(compared / typical_bits) : share);
  }
  return least;
}

export function goldenTemplate(name) {
  const { version, code, mask } = golden.templates[name];
  return { version, code: Buffer.from(code, "base64"), mask: Buffer.from(mask, "base64") };
}
