// All that the page knows. Whoever changes it calls `redraw`.

const DRAFTS = "veery-drafts";

export const state = {
  connection: "connecting", // or live, stale, offline, crowded, signed-out
  about: {},
  fleet: null, // this and the next three are the server's items
  agent: new Map(),
  card: new Map(),
  work: new Map(),
  clockOffset: 0,
  heardAt: 0,
  edits: 0, // how often a draft has changed
  busy: new Set(), // the actions that are under way
  toasts: [],
  modal: null,
  announcement: "",
};

let draw = () => {};
let isDue = false;

export function drawWith(drawing) {
  draw = drawing;
}

export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/** The server's time, in seconds. */
export const now = () => Date.now() / 1000 + state.clockOffset;
export const canAct = () => state.connection === "live" && !state.about.read_only;

// What has been typed or chosen, and not sent. It lasts when a phone discards the tab.
const drafts = JSON.parse(sessionStorage.getItem(DRAFTS) ?? "{}");

export const draft = (key, otherwise = "") => drafts[key] ?? otherwise;

export function setDraft(key, value) {
  drafts[key] = value;
  state.edits++;
  redraw();
  try {
    sessionStorage.setItem(DRAFTS, JSON.stringify(drafts));
  } catch {} // the storage is full
}
