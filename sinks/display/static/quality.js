// A row for each metric, with a bar for each eye. Ticks mark the limits for enrollment.

import { element } from "/web/live.js";
import { METRICS, eyeName } from "./words.js";

export function showQuality(table, verdicts, eyes, limits) {
  if (table.firstChild?.children.length !== eyes.length + 1) {
    table.replaceChildren(...METRICS.map((metric) => emptyRow(metric, eyes, limits)));
  }
  METRICS.forEach(([key, , full, decimals], row) => {
    eyes.forEach((eye, place) => {
      const value = eye && (eye.quality[key] ?? eye[key]);
      const reading = table.children[row].children[place + 1];
      reading.className = `reading ${!eye || !limits[key] ? "" : eye.failing.includes(key) ? "bad" : "good"}`;
      reading.firstChild.style.setProperty("--share", (value ?? 0) / full);
      reading.lastChild.textContent = value?.toFixed(decimals) ?? "–";
    });
  });
  verdicts.replaceChildren(...eyes.filter(Boolean).map((eye) => verdict(eye, eyes.length > 1)));
}

function emptyRow([key, name, full], eyes, limits) {
  const ticks = () =>
    (limits[key] ?? []).filter((limit) => limit > 0 && limit < full).map((limit) => {
      const tick = element("i", "");
      tick.style.setProperty("--at", limit / full);
      return tick;
    });
  const readings = eyes.map(() => element("div", "", element("div", "bar", ...ticks()), element("output", "")));
  for (const reading of readings) reading.lastChild.ariaLive = "off";
  return element("div", "metric", element("span", "muted", name), ...readings);
}

function verdict(eye, named) {
  const words = eye.failing.length ? `${eye.failing.length} out of range` : "Fit to enroll";
  const name = named && eyeName(eye).split(" ")[0];
  return element("span", `pill ${eye.failing.length ? "bad" : "good"}`, name ? `${name}: ${words.toLowerCase()}` : words);
}
