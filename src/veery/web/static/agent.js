// An agent's page: its actions, its tabs, its dialog, and the box for a prompt.

import { dialogCard } from "./card.js";
import { diffTab, sendCommentsButton } from "./diff.js";
import { h } from "./dom.js";
import { land } from "./land.js";
import { failure } from "./overlays.js";
import { age, button, dot, empty, icon, textBox } from "./parts.js";
import { act } from "./requests.js";
import { agentAddress, back, link } from "./router.js";
import { canAct, draft, state } from "./state.js";
import { facts, sendPrompt } from "./summary.js";
import { checkTab, conversationTab, evidenceTab, paneTab, timelineTab } from "./tabs.js";

const TABS = {
  conversation: ["Chat", conversationTab],
  pane: ["Pane", paneTab],
  diff: ["Diff", diffTab],
  check: ["Check", checkTab],
  timeline: ["Timeline", timelineTab],
  evidence: ["Evidence", evidenceTab],
};
const ACTIONS = {
  land: "Land",
  check: "Run check",
  resume: "Resume",
  interrupt: "Interrupt",
  kill: "Kill",
  delete: "Delete",
};

let visited = { entry: null, name: "" };

export function agentPage({ id, tab }) {
  const agent = state.agent.get(id);
  visit(id, agent);
  const backButton = h("button.quiet.back", { "aria-label": "Back", onclick: back }, icon("back"));
  if (!agent) {
    return [
      h("header.agent-bar", null, h("div.identity", null, backButton, h("h1.clip", { tabindex: "-1" }, visited.name))),
      outcome(id),
      empty("This agent is no longer listed", "It has ended or landed, or its host does not answer."),
      link("a.button", "/history", null, "Look in the history"),
    ];
  }
  const shown = Object.hasOwn(TABS, tab) ? tab : agent.program ? "conversation" : "pane";
  const tabLink = ([name, [label]]) =>
    link("a", agentAddress(id, name), { replace: true, "aria-current": name === shown && "page" }, label);
  const isAsking = agent.state === "waiting_for_input";
  return h("div.agent", { key: id },
    h("header.agent-bar", null,
      h("div.identity", null,
        backButton,
        dot(agent),
        h("h1.clip", { tabindex: "-1" }, agent.name),
        h("span.status.clip", { class: agent.state }, agent.status),
        h("span.age", null, age(agent.since))),
      h("nav.tabs", { "aria-label": "Views of this agent" }, Object.entries(TABS).map(tabLink))),
    h("div.about", null,
      agent.task && h("p.task", null, agent.task),
      h("p.muted.clip", null, [agent.project, agent.branch, agent.program].filter(Boolean).join(" · ")),
      facts(agent)),
    outcome(id),
    h("div.tab", { key: shown },
      shown !== "conversation" && isAsking && link("a.notice", agentAddress(id), { replace: true }, "It waits for your answer. Show it."),
      TABS[shown][1](agent),
      shown === "conversation" && isAsking && dialogCard(agent)),
    !state.about.read_only &&
      h("footer.dock", null,
        shown === "diff" && sendCommentsButton(agent),
        actions(agent),
        agent.can.has("send") && composer(agent)));
}

/** Only opening the page counts as having seen its end: a page that is left open does not. */
function visit(id, agent) {
  if (visited.entry === history.state.entry) return;
  visited = { entry: canAct() && history.state.entry, name: agent?.name ?? "Agent" };
  if (agent?.attention && agent.attention !== "blocked") act(`seen ${id}`, "seen", { agent: id });
}

/** How its last check or landing has ended, also one that another page has begun. */
function outcome(id) {
  const { told, error, at } = state.work.get(id) ?? {};
  const when = at && h("span.age", null, age(at));
  return (told || error) && h("div.notice", { class: error ? "failed" : "passed" }, when, error ? failure(error) : h("p.wrap", null, told));
}

function actions(agent) {
  const doing = state.work.get(agent.id)?.doing;
  const one = ([name, label]) => {
    const id = `${name} ${agent.id}`;
    const run = () => (name === "land" ? land(agent) : act(id, name, { agent: agent.id }));
    const tone = { land: agent.git_tone === "good" && "ready", kill: "bad", delete: "bad" }[name];
    const off = doing && (name === "land" || name === "check");
    return agent.can.has(name) && button("button.small", label, run, { key: name, id, off, class: tone });
  };
  return h("div.actions", { role: "group", "aria-label": "Actions" }, Object.entries(ACTIONS).map(one));
}

function composer(agent) {
  const key = `prompt ${agent.id}`;
  const options = { id: key, off: !draft(key).trim() };
  const send = () => sendPrompt(agent, "send");
  return h("div.composer", null,
    textBox(key, "Message", send),
    button("button", "Queue", () => sendPrompt(agent, "queue"), { ...options, title: "Send it after this turn" }),
    button("button.primary", "Send", send, options));
}
