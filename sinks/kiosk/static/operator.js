import { EyeView } from "/web/eye.js";
import { element, follow } from "/web/live.js";
import { INSTRUCTIONS } from "/kiosk/instructions.js";
import { command, part, setText } from "/kiosk/page.js";
import { refreshRoster } from "/kiosk/roster.js";
import { tell } from "/kiosk/story.js";

// For each metric: its label, the decimals shown, and the top of its scale, where a limit says nothing.
const METRICS = {
  focus: ["Focus", 0, 100],
  usable_area: ["Usable area", 0, 100],
  openness: ["Openness", 2, 1],
  iris_radius: ["Iris radius", 0, 1000],
  margin: ["Margin", 0, 100],
  dilation: ["Dilation", 0, 100],
  concentricity: ["Concentricity", 0, 100],
  iris_pupil_contrast: ["Pupil contrast", 0, 100],
  iris_sclera_contrast: ["Sclera contrast", 0, 100],
  grey_utilisation: ["Grey levels", 1, 8],
};
const REJECTIONS = { eye_closed: "Eye closed", too_dark: "Too dark" };
const EMBLEMS = { live: "still", good: "done", warn: "unknown", bad: "unknown" }; // whose icon each tone borrows

const view = new EyeView(part("view"));
const portrait = new EyeView(part("portrait"), { cover: true });
let phase;

async function show(state) {
  const [words, , tone] = INSTRUCTIONS[state.instruction];
  setText("instruction", words, tone);
  setText("camera", state.problem ? `Camera: ${state.problem}` : "Camera live", state.problem ? "pill bad" : "pill good");
  showQuality(state);
  showAttempt(state);
  await Promise.all([view.show(state.picture, state.eyes), portrait.show(state.portraits[0]?.picture)]);
}

function showQuality({ metrics, eyes, rejection }) {
  const tiles = Object.entries(METRICS).map(([name, [label, decimals, top]]) => {
    const { value, passes, limits: [least, greatest] } = metrics.find((metric) => metric.name === name);
    const needs = greatest < top ? `${least} to ${greatest}` : least > 0 ? `at least ${least}` : "no limit";
    const [tone, mark] = value === null ? ["", ""] : passes ? ["good", "Pass"] : ["bad", "Fail"];
    const texts = { name: label, value: value?.toFixed(decimals) ?? "–", mark, needs };
    return element("li", tone, ...Object.entries(texts).map(([kind, text]) => element("span", kind, text)));
  });
  part("metrics").replaceChildren(...tiles);
  const failing = metrics.filter((metric) => metric.passes === false).length;
  if (!eyes.length) setText("verdict", REJECTIONS[rejection] ?? "No eye", "pill");
  else setText("verdict", failing ? `${failing} failing` : "Good to enroll", failing ? "pill bad" : "pill good");
}

function showAttempt(state) {
  const running = ["capturing", "identifying"].includes(state.phase);
  const holding = state.portraits.length > 0;
  const { tone, headline, who, detail } = tell(state);
  part("status").className = tone;
  for (const [id, text] of Object.entries({ headline, who, detail })) setText(id, text ?? "");
  part("emblem").firstChild.setAttribute("d", INSTRUCTIONS[EMBLEMS[tone] ?? "welcome"].at(-1));
  part("portrait").hidden = !holding;
  part("progress").hidden = !running;
  part("progress").style.setProperty("--share", state.progress);

  const stopped = ["confirm", "failed"].includes(state.phase) && state.id !== null;
  const offered = { confirm: state.phase === "confirm", retry: stopped, save: stopped && holding, cancel: running || stopped };
  for (const button of part("status").querySelectorAll("button")) button.hidden = !offered[button.dataset.action];
  for (const control of part("start").elements) control.disabled = running || holding;

  if (state.phase === phase) return;
  phase = state.phase;
  refreshRoster();
  // The next person must not inherit this one's ID, nor a tick at Replace.
  if (phase === "enrolled") [part("id").value, part("replace").checked] = ["", false];
  if (!running && !holding) part("id").focus();
}

part("start").onsubmit = (event) => {
  event.preventDefault();
  command("start", { id: part("id").value, eyes: part("start").elements.eyes.value, replace: part("replace").checked });
};
part("id").oninput = () => (part("replace").checked &&= part("id").value !== "");
for (const button of document.querySelectorAll("[data-action]")) button.onclick = () => command(button.dataset.action);

follow("/operator/feed", show, (connected) => {
  if (connected) return;
  setText("camera", "The kiosk is not running", "pill bad");
  view.show(null);
});
