// The first page: what needs you, the other agents, and the limits.

import { cards } from "./card.js";
import { h } from "./dom.js";
import { empty, heading } from "./parts.js";
import { link } from "./router.js";
import { state } from "./state.js";
import { byProject, needingYou } from "./summary.js";

const NEARLY_SPENT = 80; // percent

export function home() {
  const needing = needingYou();
  const others = [...state.agent.values()].filter((agent) => !agent.attention);
  const working = others.filter((agent) => agent.state === "running").length;
  const title = needing.length ? `${needing.length} need${needing.length > 1 ? "" : "s"} you` : "Nothing needs you";
  if (!state.agent.size) {
    return [
      heading("No agents yet"),
      empty("Each coding agent shows here as it starts", "Those that need you come first."),
      !state.about.read_only && link("a.button.primary", "/new", null, "Start a task"),
      limits(),
    ];
  }
  return [
    heading(title, h("p.muted", null, `${working} working · ${state.agent.size} in all`)),
    h("div.home", { class: needing.length && others.length ? "split" : null },
      needing.length && h("section.cards", null, h("h2.hidden", null, "Waiting for you"), cards(needing)),
      h("div.fleet", null, byProject(others), limits())),
  ];
}

export function limits() {
  const meter = ({ text, percent }) =>
    h("li", null,
      h("span", null, text),
      h("span.meter", { class: percent >= NEARLY_SPENT && "warn" },
        h("span", { style: { width: `${Math.min(percent, 100)}%` } })));
  const all = state.fleet.limits ?? [];
  return all.length && h("section", null, h("h2.section", null, "Limits"), h("ul.limits", null, all.map(meter)));
}
