// The display page: each state from the server is handed to the parts that show it.

import { EyeView, decodeImage } from "/web/eye.js";
import { element, follow } from "/web/live.js";
import { showQuality } from "./quality.js";
import { TraceView } from "./trace.js";
import { REASONS, STATES, count, eyeName, toned } from "./words.js";

const $ = (id) => document.getElementById(id);
const eyeView = new EyeView($("frame"));
const traceView = new TraceView($("trace"));
let over = false;

for (const box of document.querySelectorAll("footer input")) {
  box.onchange = () => {
    eyeView.options[box.name] = box.checked;
    eyeView.draw();
  };
}

follow("/feed", show, (connected) => connected || over || showState("disconnected"));

async function show({ state, problem, status, limits, view, trace }) {
  // A place for each eye lately seen, so that a blink does not move the layout.
  const paired = trace.some(([, , diameters]) => diameters[1] !== null) || view?.eyes.some((eye) => eye.place);
  const eyes = (paired ? [0, 1] : [0]).map((place) => view?.eyes.find((eye) => eye.place === place));
  await Promise.all([eyeView.show(view?.picture, view?.eyes), showSheets(eyes)]);
  showState(state === "running" && status.live ? "live" : state, problem);
  showCounters(status);
  showPosition(view, status);
  showQuality($("metrics"), $("verdicts"), eyes, limits);
  showFrames(status);
  traceView.show(trace);
  const diameter = (eye) => (eye ? `${(2 * eye.pupil.radius).toFixed(1)} px` : "–");
  $("diameters").replaceChildren(...eyes.map((eye, place) => toned(element("b", "", diameter(eye)), `place-${place}`)));
}

function showState(state, problem) {
  const { name, tone = "", notice, advice = "", final = false } = STATES[state] ?? { name: state };
  over = final;
  $("state").textContent = name;
  $("state").className = `pill ${tone}`;
  $("notice").hidden = !notice;
  $("notice").firstChild.textContent = notice;
  $("notice").lastChild.textContent = problem ?? advice;
}

function showCounters({ source, pipeline, frames, fps, dropped, latency_ms: latency, recorded }) {
  $("source").textContent = source;
  $("pipeline").textContent = pipeline && `method ${pipeline.method} · encoder ${pipeline.encoder}`;
  const counters = [
    ["frames", count(frames)],
    ["per second", fps?.toFixed(fps < 100 ? 1 : 0) ?? "–"],
    ["latency", frames ? `${latency.median.toFixed(latency.median < 100 ? 1 : 0)} ms` : "–"],
    ["dropped", count(dropped), dropped ? "warn" : ""],
    ...(recorded === null ? [] : [["recorded", count(recorded)]]),
  ];
  $("counters").replaceChildren(
    ...counters.map(([name, value, tone = ""]) => element("div", tone, element("dt", "", name), element("dd", "", value))),
  );
}

function showPosition(view, { length }) {
  $("position").textContent = view && `frame ${count(view.frame)} · ${view.time.toFixed(2)} s · ${view.width}×${view.height}`;
  $("progress").style.setProperty("--share", view && length ? (view.frame + 1) / length : 0);
  $("rejection").hidden = !view?.reason;
  if (view?.reason) toned($("rejection"), view.reason).textContent = REASONS[view.reason] ?? view.reason;
}

async function showSheets(eyes) {
  const images = await Promise.all(eyes.map((eye) => eye && decodeImage(eye.sheet)));
  if ($("sheets").children.length !== eyes.length) {
    $("sheets").replaceChildren(...eyes.map(() => element("div", "", element("canvas", ""), element("span", ""))));
  }
  images.forEach((image, place) => {
    const [canvas, label] = $("sheets").children[place].children;
    canvas.hidden = !image;
    if (image) canvas.getContext("bitmaprenderer").transferFromImageBitmap(image);
    toned(label, image ? `place-${place}` : "muted").textContent = image ? eyeName(eyes[place]) : "No eye";
    label.hidden = !label.textContent;
  });
}

function showFrames({ frames, accepted, reasons, warnings }) {
  const rows = [["accepted", accepted], ...Object.entries(reasons ?? {}).sort((a, b) => b[1] - a[1])];
  $("accepted").textContent = frames ? `${((100 * accepted) / frames).toFixed(1)}% with an eye` : "";
  $("reasons").replaceChildren(
    ...rows.map(([name, n]) => toned(element("li", "", REASONS[name] ?? name, element("b", "", count(n))), name)),
  );
  $("shares").replaceChildren(
    ...rows.filter(([, n]) => n).map(([name, n]) => {
      const share = toned(element("span", ""), name);
      share.style.setProperty("--count", n);
      return share;
    }),
  );
  $("warnings").replaceChildren(...(warnings ?? []).map((text) => element("li", "", text)));
}
