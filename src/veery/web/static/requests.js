// Reads the server's views, and runs its actions.

import { checkConnection } from "./connection.js";
import { ask, toast } from "./overlays.js";
import { canAct, redraw, state } from "./state.js";

const PAUSE_MS = 300;
const GIVE_UP_MS = 120_000; // or it could act hours later, when a phone wakes

const views = new Map();
let wanted = new Set();

/**
 * What the server last said of a view, or undefined. It is read while the page asks for it:
 * every `everyS` seconds, when `version` changes, and after each action.
 * What was read stays until the next has come, even if `options` have changed.
 */
export function view(name, parameters = {}, { everyS = 0, version = null, options = {} } = {}) {
  const key = `${name}?${new URLSearchParams(parameters)}`;
  const url = `/api/view/${name}?${new URLSearchParams({ ...parameters, ...options })}`;
  const entry = views.get(key) ?? views.set(key, {}).get(key);
  if (entry.url !== url || entry.version !== version) entry.readAt = 0;
  wanted.add(Object.assign(entry, { key, url, everyS, version }));
  return entry.data;
}

/** After each drawing: forget the views that it has not asked for, and read those that are due. */
export function readViews() {
  for (const entry of views.values()) if (!wanted.has(entry)) views.delete(entry.key);
  wanted = new Set();
  readDue();
}

function readDue() {
  if (document.hidden || state.connection !== "live") return;
  for (const entry of views.values()) {
    const isOld = entry.everyS && Date.now() - entry.readAt >= entry.everyS * 1000;
    if (!entry.isReading && (isOld || !entry.readAt)) read(entry);
  }
}

async function read(entry) {
  Object.assign(entry, { isReading: true, readAt: Date.now() });
  try {
    const response = await fetch(entry.url, { headers: { "If-None-Match": entry.etag ?? "" } });
    if (response.status !== 304) {
      entry.data = await outcomeOf(response);
      entry.etag = response.headers.get("ETag");
      redraw();
    }
    if (entry.readAt) entry.readAt = Date.now();
  } catch {
    entry.readAt = 0;
  }
  entry.isReading = false;
}

setInterval(readDue, 250);

async function outcomeOf(response) {
  if (response.ok) return response.json();
  return { error: { message: (await response.text()).slice(0, 300) || response.statusText } };
}

export const readOnce = (name, parameters) =>
  fetch(`/api/view/${name}?${new URLSearchParams(parameters)}`).then(outcomeOf, () => ({
    error: { message: "veery web does not answer" },
  }));

/**
 * Run an action, unless the one with this `id` is under way. Gives its outcome if it succeeded.
 * The server may first have a question put to the user.
 */
export async function act(id, name, fields) {
  checkConnection();
  if (state.busy.has(id) || !canAct()) return null;
  state.busy.add(id);
  redraw();
  try {
    let outcome = await post(name, fields);
    for (const agreed = []; outcome.ask; ) {
      if (!(await ask(outcome.ask))) return null;
      agreed.push(outcome.ask.token);
      outcome = await post(name, { ...fields, agreed });
    }
    if (outcome.error || outcome.told) toast(outcome);
    return outcome.error ? null : outcome;
  } finally {
    state.busy.delete(id);
    for (const entry of views.values()) entry.readAt = 0;
    redraw();
  }
}

/** Asks until the outcome is known. The key makes the server act only once. */
async function post(name, fields) {
  const key = `${state.about.run}.${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  const request = { method: "POST", headers, body: JSON.stringify(fields) };
  let deadline = Date.now() + GIVE_UP_MS;
  while (Date.now() < deadline && state.connection !== "signed-out") {
    try {
      const signal = AbortSignal.timeout(60_000);
      const response = canAct() && (await fetch(`/api/do/${name}`, { ...request, signal }));
      if (response && response.status <= 500) {
        const outcome = await outcomeOf(response);
        if (!outcome.pending) return outcome;
        deadline = Infinity; // it has arrived, so asking again can start nothing
      }
    } catch {} // it may have arrived
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  const message = "the connection was lost, so it is not known whether this was done";
  return { error: { message, fix: "Look before you try again." } };
}
