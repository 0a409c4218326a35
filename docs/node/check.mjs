// Reproduces every golden distance, or fails.

import { distance, golden, goldenTemplate } from "./distance.mjs";

for (const pair of golden.pairs) {
  const found = distance(goldenTemplate(pair.a), goldenTemplate(pair.b));
  console.log(JSON.stringify({ a: pair.a, b: pair.b, distance: found }));
  if (!(Math.abs(found - pair.distance) < 1e-9)) process.exitCode = 1;
}
