// What lies over the page: a modal question, and messages on how an action has ended.

import { h } from "./dom.js";
import { canAct, redraw, state } from "./state.js";

const TOLD_FOR_MS = 5000;
const DEAF_MS = 400; // so that the second half of a double tap confirms nothing
const MAX_TOASTS = 3;
let serial = 0;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function failure({ message, fix }) {
  return [h("p.wrap", null, message), fix && h("p.wrap.muted", null, fix)];
}

/** A failure stays until it is closed. Other news makes way for the next. */
export function toast({ told, error }) {
  const entry = { key: serial++, told, error };
  state.toasts = [...state.toasts.filter((each) => each.error), entry].slice(-MAX_TOASTS);
  if (!error) setTimeout(() => dismiss(entry), TOLD_FOR_MS);
  redraw();
}

function dismiss(entry) {
  state.toasts = state.toasts.filter((each) => each !== entry);
  redraw();
}

export function toasts() {
  const one = (entry) =>
    h("div.toast", { key: entry.key, class: entry.error && "failed", role: entry.error && "alert" },
      h("div", { tabindex: entry.error && "0" },
        entry.error ? failure(entry.error) : h("p.wrap", null, entry.told)),
      entry.error && h("button.quiet", { onclick: () => dismiss(entry) }, "Close"));
  return h("div.toasts", { role: "status" }, state.toasts.map(one));
}

/** Resolves to whether the user has agreed. `body` and `isReady` are asked at each drawing. */
export function confirm({ heading, verb, body, isReady = () => true, tone = "danger" }) {
  state.modal?.close(false);
  return new Promise((resolve) => {
    const entry = { key: serial++, heading, verb, body, isReady, tone, isDeaf: true };
    entry.close = (agreed) => {
      if (state.modal !== entry) return;
      state.modal = null;
      entry.node?.close(); // which gives the focus back
      resolve(agreed);
      redraw();
    };
    setTimeout(() => ((entry.isDeaf = false), redraw()), DEAF_MS);
    state.modal = entry;
    redraw();
  });
}

export function ask({ heading, text, verb, is_code }) {
  const shown = is_code ? h("pre.code", { tabindex: "0" }, text) : h("p.wrap", null, text);
  return confirm({ heading, verb, body: () => shown, tone: is_code ? "primary" : "danger" });
}

export function modal() {
  const entry = state.modal;
  if (!entry) return null;
  const isOff = entry.isDeaf || !canAct() || !entry.isReady();
  const attributes = {
    key: entry.key,
    "aria-labelledby": "modal-heading",
    mounted: (node) => (entry.node = node).showModal(),
    onclose: () => entry.close(false),
  };
  const agree = { class: entry.tone, "aria-disabled": isOff, onclick: () => isOff || entry.close(true) };
  return h("dialog", attributes,
    h("h2", { id: "modal-heading" }, entry.heading),
    h("div.modal-body", null, entry.body()),
    h("div.buttons", null,
      h("button", { autofocus: true, onclick: () => entry.close(false) }, "Cancel"),
      h("button", agree, entry.verb)));
}
