// Puts the page together, and draws it whenever something has changed.

import { agentPage } from "./agent.js";
import { connect } from "./connection.js";
import { h, patch } from "./dom.js";
import { historyPage } from "./history.js";
import { home } from "./home.js";
import { modal, toasts } from "./overlays.js";
import { clock, icon } from "./parts.js";
import { queuePage } from "./queue.js";
import { readViews } from "./requests.js";
import { link, route, settle } from "./router.js";
import { keepingPlace } from "./scroll.js";
import { startPage } from "./start.js";
import { drawWith, redraw, state } from "./state.js";
import { byProject, needingYou } from "./summary.js";
import { usagePage } from "./usage.js";

const PAGES = {
  "": ["Agents", "agents", home],
  queue: ["Queue", "queue", queuePage],
  new: ["New task", "new", startPage],
  history: ["History", "history", historyPage],
  usage: ["Usage", "usage", usagePage],
};
const TROUBLES = {
  offline: "Offline.",
  stale: "Out of date.",
  crowded: "Too many pages are open.",
  "signed-out": "Signed out: the link has been replaced.",
};
const wide = matchMedia("(min-width: 1100px)");

let announced = null; // the agents that needed you at the last drawing

function navigation(page, needing) {
  const numbers = { "": needing.length, queue: [...state.agent.values()].filter((a) => a.paused).length };
  const entry = ([name, [label, picture]]) =>
    !(name === "new" && state.about.read_only) &&
    link("a", `/${name}`, { "aria-current": name === page && "page" },
      icon(picture),
      h("span", null, label),
      numbers[name] && h("span.number.urgent", null, `${numbers[name]}`));
  return h("nav.main", { "aria-label": "Main" },
    h("span.brand", null, h("img", { src: "/static/icon.svg", alt: "" }), "veery"),
    Object.entries(PAGES).map(entry));
}

function trouble() {
  const text = TROUBLES[state.connection];
  const since = state.heardAt ? ` As of ${clock(state.heardAt)}; actions are off.` : "";
  const signIn = state.connection === "signed-out" && h("a", { href: "/login" }, "Sign in");
  return h("div.trouble", { role: "alert" }, text && h("p", null, h("strong", null, text), since, " ", signIn));
}

/** A screen reader is told of each agent that has come to need you. */
function announce(needing) {
  const news = announced ? needing.filter((agent) => !announced.has(agent.id)) : [];
  if (news.length) state.announcement = news.map((agent) => `${agent.name}: ${agent.status}`).join(". ");
  announced = state.fleet && new Set(needing.map((agent) => agent.id));
}

function content(at) {
  if (!state.fleet) return h("h1.loading", null, "Connecting…");
  const notes = [state.about.label, state.about.read_only && "read-only"].filter(Boolean);
  return [
    at.page !== "agent" && notes.length && h("p.label", null, notes.join(" · ")),
    state.fleet.notices.map((text) => h("p.notice.wrap", null, text)),
    at.page === "agent" ? agentPage(at) : PAGES[at.page][2](),
  ];
}

function draw() {
  const [at, needing] = [route(), needingYou()];
  const name = at.page === "agent" ? state.agent.get(at.id)?.name : at.page && PAGES[at.page][0];
  const isOff = TROUBLES[state.connection] && "offline";
  document.title = (needing.length ? `(${needing.length}) ` : "") + [name, isOff, "veery"].filter(Boolean).join(" · ");
  announce(needing);
  const hasList = at.page === "agent" && wide.matches && state.agent.size;
  const app = h("div.app", { class: `at-${at.page || "home"}` },
    trouble(),
    navigation(at.page, needing),
    h("main", { key: at.page }, content(at)),
    hasList && h("aside", { "aria-label": "All agents" }, byProject(state.agent.values(), at.id)),
    toasts(),
    h("p.hidden", { role: "status" }, state.announcement),
    modal());
  keepingPlace(() => patch(document.getElementById("app"), [app]));
  settle();
  readViews();
}

drawWith(draw);
wide.onchange = redraw;
connect();
redraw();
