// A page's connection to its server. The token comes from the page's own address.

const RETRY_MS = 1000;
const token = new URLSearchParams(location.search).get("token") ?? "";
const withToken = (path) => `${path}?token=${encodeURIComponent(token)}`;

// Calls `await show(state)` with each new state of a Feed, and `connected(true or false)` when that changes.
export function follow(path, show, connected = () => {}) {
  const socket = new WebSocket(location.origin.replace("http", "ws") + withToken(path));
  let drawing = Promise.resolve();
  socket.onopen = () => connected(true);
  socket.onmessage = ({ data }) => {
    drawing = drawing.then(() => show(JSON.parse(data))).catch(reportError);
    // A hidden tab gets no animation frames, so it asks for nothing.
    drawing.then(() => requestAnimationFrame(() => socket.readyState === WebSocket.OPEN && socket.send("ready")));
  };
  socket.onclose = async () => {
    await drawing;
    connected(false);
    setTimeout(() => follow(path, show, connected), RETRY_MS);
  };
}

// Sends JSON and returns the JSON reply. A refusal throws an Error with the server's words.
export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(withToken(path), { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// Strings among the children become text, never markup.
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
