// What the page calls things.

export const STATES = {
  waiting: { name: "Waiting", notice: "Waiting for frames" },
  running: { name: "Running", tone: "good" },
  live: { name: "Live", tone: "good" },
  stalled: { name: "Stalled", tone: "warn", notice: "The source has stopped giving frames" },
  reconnecting: { name: "Reconnecting", tone: "warn", notice: "Reconnecting to the source" },
  stale: { name: "Stale", tone: "bad", notice: "The run has gone silent", advice: "This is the last frame that it sent." },
  disconnected: {
    name: "Disconnected",
    tone: "bad",
    notice: "The display is not answering",
    advice: "If it was started again, open the new address that it printed.",
  },
  complete: { name: "Ended", final: true },
  stopped: { name: "Stopped", final: true },
  failed: { name: "Failed", tone: "bad", notice: "The run failed", final: true },
};

export const REASONS = {
  accepted: "Eye found",
  no_iris: "No iris",
  eye_closed: "Eye closed",
  too_dark: "Too dark",
  not_converged: "No clear edge",
  unreadable: "Unreadable",
  worker_crashed: "Worker crashed",
};

// Key, name, the value of a full bar, and decimals.
export const METRICS = [
  ["focus", "Focus", 100, 0],
  ["openness", "Openness", 1, 2],
  ["usable_area", "Usable area", 100, 0],
  ["iris_radius", "Iris radius, px", 200, 0],
  ["dilation", "Dilation", 100, 0],
  ["iris_pupil_contrast", "Iris–pupil contrast", 100, 0],
  ["iris_sclera_contrast", "Iris–sclera contrast", 100, 0],
  ["grey_utilisation", "Grey levels, bits", 8, 1],
  ["concentricity", "Concentricity", 100, 0],
  ["circularity", "Circularity", 100, 0],
  ["margin", "Margin", 100, 0],
  ["sharpness", "Sharpness", 100, 0],
];

export const count = (number) => number?.toLocaleString("en") ?? "–";
export const eyeName = (eye) => ({ left: "Left eye", right: "Right eye" })[eye.side] ?? "";

// Gives an element the colour that the style sheets keep under `name`.
export function toned(node, name) {
  node.style.setProperty("--tone", `var(--${CSS.escape(name)}, var(--muted))`);
  return node;
}
