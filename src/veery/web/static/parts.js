// The small parts that several views have.

import { h } from "./dom.js";
import { failure } from "./overlays.js";
import { canAct, draft, now, setDraft, state } from "./state.js";

const ICONS = {
  agents: "M4 5h16v5H4zM4 14h16v5H4zM7.5 7.5h.01M7.5 16.5h.01",
  queue: "M4 6h16M4 12h9M4 18h9M17 12l4 3-4 3z",
  new: "M12 5v14M5 12h14",
  history: "M4 12a8 8 0 1 0 2.5-5.8M4 4v4h4M12 8v4l3 2",
  usage: "M5 20v-8M12 20V4M19 20V9",
  back: "M15 5l-7 7 7 7",
  up: "M6 14l6-6 6 6",
  down: "M6 10l6 6 6-6",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Such as 25m, for a time in seconds. */
export function age(since) {
  if (!since) return "";
  const seconds = now() - since;
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "m"]].find(([s]) => seconds >= s) ?? [];
  return size ? `${Math.floor(seconds / size)}${unit}` : "now";
}

export const clock = (time) =>
  new Date(time).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

/**
 * A button that acts. It is off without a connection and while its action, `id`, is under way.
 * It is never `disabled`, which would take the focus from it.
 */
export function button(spec, label, run, { id, off = false, ...attributes } = {}) {
  if (state.about.read_only) return null;
  const isBusy = state.busy.has(id);
  const isOff = Boolean(off) || isBusy || !canAct();
  const states = { "aria-disabled": isOff, "aria-busy": isBusy };
  return h(spec, { type: "button", onclick: () => isOff || run(), ...states, ...attributes }, label);
}

/** The attributes that tie a field to a draft. */
export const bound = (key, otherwise = "") => ({
  key,
  value: draft(key, otherwise),
  oninput: (event) => setDraft(key, event.target.value),
});

/** Enter breaks the line, as on a phone. With Ctrl or Cmd it submits. */
export function textBox(key, label, submit, attributes) {
  if (state.about.read_only) return null;
  const onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (draft(key).trim()) submit?.();
  };
  const rows = `${draft(key).split("\n").length}`; // for browsers without `field-sizing`
  const named = { "aria-label": label, placeholder: label, rows };
  return h("textarea", { ...bound(key), ...named, onkeydown, ...attributes });
}

/** Empty a draft that has been sent, unless more was typed meanwhile. */
export function clearDraft(key, sent) {
  if (draft(key) === sent) setDraft(key, undefined);
}

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function select(key, options, otherwise = options[0]?.[0]) {
  const value = chosen(key, options, otherwise);
  const items = options.map(([value, text]) => h("option", { key: value, value }, text));
  return h("select", { ...bound(key), value }, items);
}

/** A choice that is no longer offered does not count. */
export const chosen = (key, options, otherwise = options[0]?.[0]) =>
  options.some(([value]) => value === draft(key, null)) ? draft(key) : otherwise;

export function tick(key, label, otherwise = false) {
  const onchange = (event) => setDraft(key, event.target.checked);
  const box = h("input", { type: "checkbox", checked: draft(key, otherwise), onchange });
  return h("label.tick", { key }, box, label);
}

/** A few buttons, of which one is pressed. */
export function segments(key, label, options) {
  const one = ([value, text]) =>
    h("button", {
      "aria-pressed": String(value === chosen(key, options)),
      onclick: () => setDraft(key, value),
    }, text);
  return h("div.segments", { key, role: "group", "aria-label": label }, options.map(one));
}

export const heading = (text, ...beside) =>
  h("header.page-head", null, h("h1", { tabindex: "-1" }, text), beside);

export const empty = (title, text) =>
  h("div.empty", null, h("p.title", null, title), text && h("p.muted", null, text));

/** A view's content once it has been read, and else why there is none. */
export function loaded(data, content) {
  if (!data) return h("p.loading", null, "Reading…");
  return data.error ? h("div.notice.failed", null, failure(data.error)) : content(data);
}

export const dot = (agent) => h("span.dot", { class: agent.state });

export const counts = (added, removed) =>
  h("span.counts", null,
    added === null ? "binary" : [h("span.good", null, `+${added}`), " ", h("span.bad", null, `−${removed}`)]);
