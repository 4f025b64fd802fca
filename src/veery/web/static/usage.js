// Tokens and cost, as a chart and a table.

import { h } from "./dom.js";
import { limits } from "./home.js";
import { chosen, empty, heading, loaded, segments } from "./parts.js";
import { view } from "./requests.js";

const GROUPINGS = [["day", "Day"], ["project", "Project"], ["branch", "Branch"], ["agent", "Program"], ["model", "Model"]];
const PERIODS = [[14, "2 weeks"], [30, "30 days"], [90, "90 days"]];

const day = (label) => new Date(`${label}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });

export function usagePage() {
  const options = { by: chosen("usage by", GROUPINGS), days: chosen("usage days", PERIODS) };
  return [
    heading("Usage", segments("usage days", "Period", PERIODS)),
    loaded(view("usage", {}, { everyS: 60, options }), ({ by, rows, total, notes }) => {
      const used = rows.filter((row) => row.tokens !== "0");
      const most = rows.reduce((a, b) => (b.usd > a.usd ? b : a), { usd: 0 });
      const share = (row) => `${(100 * row.usd) / (most.usd || 1)}%`;
      return [
        h("dl.figures", null,
          h("div", null, h("dt", null, "Cost"), h("dd", null, total.cost)),
          h("div", null, h("dt", null, "Tokens"), h("dd", null, total.tokens))),
        segments("usage by", "Sum by", GROUPINGS),
        !used.length && empty("Nothing in this period"),
        by === "day" && most.usd && columns(rows, most, share),
        used.length && table(by, by === "day" ? used.toReversed() : used, share),
        notes.map((note) => h("p.muted", null, note)),
      ];
    }),
    limits(),
  ];
}

function columns(rows, most, share) {
  const label = `Cost by day. The most was ${most.cost}, on ${day(most.label)}.`;
  const column = (row) => h("span", { title: `${day(row.label)}: ${row.cost}`, style: { height: share(row) } });
  const marks = [0, rows.length >> 1, rows.length - 1].map((at) => h("span", null, day(rows[at].label)));
  return h("div.chart", { role: "img", "aria-label": label },
    h("span.muted", null, most.cost),
    h("div.columns", null, rows.map(column)),
    h("div.axis", null, marks));
}

function table(by, rows, share) {
  const line = (row) =>
    h("tr", null,
      h("th", { scope: "row" },
        by === "day" ? day(row.label) : [row.label, h("span.meter", null, h("span", { style: { width: share(row) } }))]),
      h("td.muted", null, row.tokens),
      h("td", null, row.cost));
  const names = [Object.fromEntries(GROUPINGS)[by], "Tokens", "Cost"];
  return h("table.sums", null,
    h("thead", null, h("tr", null, names.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", null, rows.map(line)));
}
