// The page's addresses. Back and forward bring back the place that was scrolled to.

import { h } from "./dom.js";
import { redraw, state } from "./state.js";

const scrolled = new Map(); // by entry of the history
let arrival = null;

history.scrollRestoration = "manual";
if (!history.state) history.replaceState({ entry: Math.random(), depth: 0 }, "");

export function route() {
  const [, page, ...rest] = location.pathname.split("/");
  const id = new URLSearchParams(`id=${rest.join("/")}`).get("id"); // which never throws
  return { page, id, tab: new URLSearchParams(location.search).get("tab") };
}

export const agentAddress = (id, tab) =>
  `/agent/${encodeURIComponent(id)}${tab ? `?tab=${tab}` : ""}`;

/** `replace` is for a tab, from which Back leaves the agent. */
export function go(address, { replace = false } = {}) {
  const { depth } = history.state;
  if (replace) history.replaceState(history.state, "", address);
  else if (address !== location.pathname + location.search) {
    history.pushState({ entry: Math.random(), depth: depth + 1 }, "", address);
  }
  if (!replace) arrival = { top: 0 };
  redraw();
}

export const back = () => (history.state.depth ? history.back() : go("/"));

export function link(spec, address, attributes, ...children) {
  const { replace, ...rest } = attributes ?? {};
  const onclick = (event) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    go(address, { replace });
  };
  return h(spec, { href: address, onclick, ...rest }, children);
}

/** After each drawing. A screen reader starts at the new page's heading. */
export function settle() {
  if (!arrival) return;
  document.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, arrival.top);
  arrival = null;
}

addEventListener("scroll", () => scrolled.set(history.state?.entry, scrollY), { passive: true });
addEventListener("popstate", () => {
  if (!history.state) history.replaceState({ entry: Math.random(), depth: 1 }, "");
  state.modal?.close(false);
  arrival = { top: scrolled.get(history.state.entry) ?? 0 };
  redraw();
});
