import { EyeView } from "/web/eye.js";
import { element, follow } from "/web/live.js";
import { INSTRUCTIONS, capitalised } from "/kiosk/instructions.js";

const SIGHT_RADII = 1.22; // the ring around the iris, clear of it
const NO_CAMERA = { picture: null, irises: [], instruction: "wait", progress: 0, steps: [] };

const part = (id) => document.getElementById(id);
const view = new EyeView(part("preview"), { mirrored: true, cover: true });

async function show({ picture, irises, instruction, progress, steps }) {
  await view.show(picture);
  if (picture) {
    part("mirror").style.setProperty("--shape", picture.width / picture.height);
    part("sights").setAttribute("viewBox", `0 0 ${picture.width} ${picture.height}`);
  }
  part("sights").replaceChildren(...irises.map(sight));
  part("progress").style.setProperty("--share", progress);
  part("progress").ariaValueNow = Math.round(progress * 100);
  const chip = ({ side, done, current }) => element("li", done ? "done" : current ? "current" : "", capitalised(`${side} eye`));
  part("steps").replaceChildren(...steps.map(chip));

  const [words, aside, tone, icon] = INSTRUCTIONS[instruction];
  if (part("instruction").textContent === words) return; // a screen reader would say it again
  part("instruction").textContent = words;
  part("aside").textContent = aside;
  part("icon").setAttribute("d", icon);
  document.body.className = aside ? tone : `${tone} guiding`;
}

function sight([x, y, radius]) {
  const ring = document.createElementNS(part("sights").namespaceURI, "circle");
  const shape = { cx: x, cy: y, r: radius * SIGHT_RADII, pathLength: 1, "stroke-width": radius / 24 };
  for (const [name, value] of Object.entries(shape)) ring.setAttribute(name, value);
  return ring;
}

show(NO_CAMERA);
follow("/person/feed", show, (connected) => connected || show(NO_CAMERA));
