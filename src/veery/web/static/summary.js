// An agent in a few lines, as the list, the cards and its own page have it.

import { h, once } from "./dom.js";
import { age, clearDraft, dot } from "./parts.js";
import { act } from "./requests.js";
import { agentAddress, link } from "./router.js";
import { draft, state } from "./state.js";

const URGENCY = ["blocked", "failed", "done"];
const DOING = { check: "checking…", land: "landing…" };

/** Those that are blocked come first. Within each kind the oldest does. */
export const needingYou = () =>
  [...state.agent.values()]
    .filter((agent) => agent.attention)
    .sort((a, b) => URGENCY.indexOf(a.attention) - URGENCY.indexOf(b.attention) || a.since - b.since);

export function facts(agent) {
  const chip = (text, tone) => text && h("span.chip", { class: tone }, text);
  const chips = [
    chip(DOING[state.work.get(agent.id)?.doing], "warn"),
    chip(agent.git, agent.git_tone),
    chip(agent.context && `context ${agent.context}`),
    chip(agent.cost),
    agent.alerts?.map((text) => chip(text, "warn")),
    agent.labels?.map((text) => chip(text)),
  ];
  return h("div.facts", null, chips);
}

/** What an agent's description depends on, besides the agent. */
export const circumstances = (agent) => [age(agent.since), state.work.get(agent.id)];

const row = once((agent, isCurrent) =>
  h("li", { key: agent.id },
    link("a.row", agentAddress(agent.id), { "aria-current": isCurrent && "page" },
      dot(agent),
      h("div.top", null,
        h("span.name.clip", null, agent.name),
        h("span.status.clip", { class: agent.state }, agent.status),
        h("span.age", null, age(agent.since))),
      agent.task && h("p.task.clip", null, agent.task),
      agent.detail && h("p.detail.clip", null, agent.detail),
      agent.subagents?.map((text) => h("p.detail.clip", null, `└ ${text}`)),
      facts(agent))));

/** By name, so that no row moves when its state changes. */
export function byProject(agents, current) {
  const projects = new Map();
  const sorted = [...agents].sort((a, b) => compare(a.project, b.project) || compare(a.name, b.name));
  for (const agent of sorted) projects.get(agent.project)?.push(agent) ?? projects.set(agent.project, [agent]);
  return [...projects].map(([project, members]) =>
    h("section.project", { key: project },
      h("h2.section", null, h("span.clip", null, project), h("span.number", null, `${members.length}`)),
      h("ul.rows", null, members.map((agent) => row(agent, agent.id === current, ...circumstances(agent))))));
}

const { compare } = new Intl.Collator([], { numeric: true });

/** `how` is `send` or `queue`. */
export async function sendPrompt(agent, how) {
  const key = `prompt ${agent.id}`;
  const text = draft(key);
  if (await act(key, how, { agent: agent.id, text })) clearDraft(key, text);
}
