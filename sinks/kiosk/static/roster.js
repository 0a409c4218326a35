// The list of enrolled people, the link to the matcher, and removal.

import { element } from "/web/live.js";
import { ask, command, part, setText } from "/kiosk/page.js";

const REFRESH_MS = 2000; // other programs may change the gallery too
let shown;

export async function refreshRoster() {
  const wanted = part("find").value;
  const roster = await ask("people", { id: wanted }).catch(() => null); // the header says when the kiosk is down
  if (!roster || wanted !== part("find").value || JSON.stringify(roster) === shown) return;
  shown = JSON.stringify(roster);
  const { count, people, conflicts, matcher } = roster;
  const refused = new Set(conflicts.map(({ id }) => id));
  const rows = [...conflicts, ...people.filter(({ id }) => !refused.has(id))].map(row);
  part("people").replaceChildren(...(rows.length ? rows : [element("li", "muted", count ? "No such ID" : "Nobody yet")]));
  setText("count", count.toLocaleString("en"));

  part("matcher").hidden = !matcher;
  if (conflicts.length) setText("matcher", `Matcher refused ${conflicts.length}`, "pill bad");
  else if (matcher?.problem) setText("matcher", `Matcher offline, ${matcher.waiting} waiting`, "pill warn");
  else setText("matcher", matcher?.waiting ? `Sending ${matcher.waiting}` : "Matcher up to date", "pill good");
}

function row({ id, sides = [], refusal }) {
  const remove = element("button", "", "Remove");
  remove.onclick = () => askToRemove(id);
  const eyes = sides.length === 2 ? "both eyes" : sides.map((side) => `${side ?? "one"} eye`).join();
  const why = refusal ? [element("span", "refusal", `The matcher refused: ${refusal}`)] : [];
  return element("li", "", element("bdi", "", id), element("span", "muted", eyes), remove, ...why);
}

function askToRemove(id) {
  setText("doomed", id);
  part("erase").onclick = () => {
    part("asking").close();
    command("remove", { id }).then(refreshRoster);
  };
  part("asking").showModal();
}

part("keep").onclick = () => part("asking").close();
part("find").oninput = refreshRoster;
setInterval(refreshRoster, REFRESH_MS);
