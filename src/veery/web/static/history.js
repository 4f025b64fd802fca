// Searches the conversations of all programs, and brings them back.

import { h } from "./dom.js";
import { age, bound, button, empty, heading, loaded } from "./parts.js";
import { act, view } from "./requests.js";
import { agentAddress, go, link, route } from "./router.js";
import { draft } from "./state.js";

export function historyPage() {
  const label = "Search titles, prompts and replies";
  const words = draft("history");
  return [
    heading("History"),
    h("input", { ...bound("history"), type: "search", maxlength: "500", "aria-label": label, placeholder: label }),
    loaded(view("history", {}, { options: { words } }), ({ found, has_more }) => [
      found.length ? h("ul.rows.plain", null, found.map(entry)) : empty(words ? "Nothing found" : "No conversations yet"),
      has_more && h("p.muted", null, `These are the latest ${found.length}. Search to find earlier ones.`),
    ]),
  ];
}

function entry({ id, at, title, project, branch, program, snippet, agent }) {
  const resume = (label, fork) => {
    const run = async () => {
      const done = await act(`${label} ${id}`, "resume-past", { id, fork });
      if (done && route().page === "history") go(agentAddress(done.agent));
    };
    return button("button.small", label, run, { id: `${label} ${id}` });
  };
  return h("li", { key: id },
    h("div.top", null, h("span.name.clip", null, title), h("span.age", null, age(at))),
    snippet && h("p.wrap.snippet", null, snippet),
    h("div.top", null,
      h("p.muted.clip", null, [project, branch, program].filter(Boolean).join(" · ")),
      h("div.actions", null,
        resume("Fork", true),
        agent ? link("a.button.small", agentAddress(agent), null, "Open") : resume("Resume", false))));
}
