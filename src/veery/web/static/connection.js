// Follows the server's stream, and knows whether what the page shows is still true.

import { redraw, state } from "./state.js";

const SILENT_MS = 15_000; // the server sends something every 10 s
const STALE_SCAN_S = 60;
const MAX_PAUSE_MS = 10_000;
const CLOSED_AS = { 4401: "signed-out", 4429: "crowded" };

let socket, retry, triedAt;
let pauseMs = 250;

export function connect() {
  hangUp();
  triedAt = Date.now();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/stream`);
  socket.onmessage = (event) => take(JSON.parse(event.data));
  socket.onclose = (event) => lost(CLOSED_AS[event.code] ?? "offline");
}

function hangUp() {
  clearTimeout(retry);
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
}

function take({ about, now, scanned_at, items }) {
  if (about) {
    if (state.about.build && state.about.build !== about.build) return location.reload();
    Object.assign(state, { about, agent: new Map(), card: new Map(), work: new Map() });
  }
  for (const [key, item] of Object.entries(items)) {
    const [, kind, id] = key.match(/^(\w+):?(.*)$/s);
    if (kind === "fleet") state.fleet = item;
    else if (item) state[kind].set(id, { ...item, id, can: new Set(item.can?.split(" ")) });
    else state[kind].delete(id);
  }
  state.heardAt = Date.now();
  state.clockOffset = now - state.heardAt / 1000;
  state.connection = now - scanned_at > STALE_SCAN_S ? "stale" : "live";
  pauseMs = 250;
  redraw();
}

function lost(connection) {
  hangUp();
  state.connection = connection;
  redraw();
  if (connection === "signed-out") return;
  retry = setTimeout(reconnect, pauseMs);
  pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS);
}

/** Whatever `navigator.onLine` says: a machine without a network still reaches itself. */
async function reconnect() {
  clearTimeout(retry);
  try {
    const { status } = await fetch("/api/session", { signal: AbortSignal.timeout(SILENT_MS) });
    if (status === 204) connect();
    else lost(status === 401 ? "signed-out" : "offline");
  } catch {
    lost("offline");
  }
}

/** After a phone has slept, its socket can look open and be dead. */
export function checkConnection() {
  if (!socket || Date.now() - Math.max(state.heardAt, triedAt) < SILENT_MS) return;
  state.connection = "stale";
  redraw();
  connect();
}

function comeBack() {
  if (socket) checkConnection();
  else reconnect();
}

addEventListener("offline", () => lost("offline"));
addEventListener("online", comeBack);
document.addEventListener("visibilitychange", () => document.hidden || comeBack());
setInterval(checkConnection, 1000);
