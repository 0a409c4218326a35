// What the parts of the operator's page share.

import { post } from "/web/live.js";

export const part = (id) => document.getElementById(id);
export const ask = (action, fields) => post("/operator/command", { action, ...fields });

// Unchanged text is left alone, so that it can be selected and is not read out again.
export function setText(id, text, className) {
  if (part(id).textContent !== text) part(id).textContent = text;
  if (className !== undefined) part(id).className = className;
}

export async function command(action, fields) {
  part("complaint").hidden = true;
  await ask(action, fields).catch((error) => {
    setText("complaint", error.message);
    part("complaint").hidden = false;
  });
}
