// The tabs of an agent's page that only show something.

import { h, once, tree } from "./dom.js";
import { clock, empty, loaded } from "./parts.js";
import { view } from "./requests.js";
import { draft, setDraft } from "./state.js";

const MESSAGES = 60;
const MAX_MESSAGES = 2000;
const SPANS = 40;

/** Reads a view often while the agent works, and at once when its state changes. */
export function follow(name, agent, busyS, options = {}) {
  const everyS = Math.max(agent.state === "running" ? busyS : 4 * busyS, agent.remote ? 3 : 0);
  return view(name, { agent: agent.id }, { everyS, version: agent, options });
}

export function conversationTab(agent) {
  const key = `messages ${agent.id}`;
  const limit = draft(key, MESSAGES);
  const more = () => setDraft(key, Math.min(2 * limit, MAX_MESSAGES));
  return loaded(follow("conversation", agent, 1, { limit }), (data) => [
    data.has_earlier && h("button.small.earlier", { onclick: more }, "Show earlier"),
    data.messages.length ? messages(data.messages) : empty("No conversation yet"),
    agent.state === "running" && h("p.loading.clip", null, agent.detail ?? "Working…"),
  ]);
}

const messages = once((all) => h("ol.messages.follows", null, all.map(message)));

function message({ role, at, body }) {
  const key = `${role} ${at}`;
  if (role === "reply") return h("li.reply.markdown", { key }, h("span.hidden", null, "Agent: "), tree(body));
  if (role === "prompt") return h("li.prompt.wrap", { key }, h("span.hidden", null, "You: "), body);
  if (role === "end") return h("li.notice.failed.wrap", { key }, body);
  const [text] = body;
  return h("li.step", { key, class: role },
    h("details", null, h("summary.clip", null, text.trim().split("\n")[0].slice(0, 200) || "…"), h("pre.code", null, text)));
}

export function paneTab(agent) {
  return loaded(follow("pane", agent, 0.5), ({ screen }) =>
    screen ? h("pre.screen.follows", { tabindex: "0" }, tree(screen)) : empty("It is in no tmux pane"));
}

export function checkTab(agent) {
  const data = view("check", { agent: agent.id }, { everyS: agent.check === "running" ? 1 : 10, version: agent });
  const tone = { passed: "passed", failed: "failed" }[agent.check];
  return loaded(data, ({ command, output, lines }) => [
    lines.length && h("div.notice", { class: tone }, lines.map((line) => h("p.wrap", null, line))),
    command
      ? h("pre.screen.follows.wrap", null, h("strong", null, `$ ${command}\n`), output)
      : empty("No check has run", "A project names its check in .veery.toml."),
  ]);
}

export function timelineTab(agent) {
  return loaded(follow("timeline", agent, 5), ({ worked, waited, spans }) => [
    h("dl.figures", null,
      h("div", null, h("dt", null, "Worked"), h("dd", null, worked)),
      h("div", null, h("dt", null, "Waited for you"), h("dd", null, waited))),
    h("div.phases", { "aria-hidden": true },
      spans.map(({ phase, seconds }) => h("span.phase", { "data-phase": phase, style: { flexGrow: seconds + 1 } }))),
    h("ul.rows.spans", null,
      spans.slice(-SPANS).reverse().map(({ phase, start, length }) =>
        h("li", null,
          h("span.phase", { "data-phase": phase }),
          h("span.name", null, phase),
          h("span.muted", null, clock(start)),
          h("span.age", null, length)))),
  ]);
}

export function evidenceTab(agent) {
  const source = ([name, age, says, seen]) =>
    h("li", null,
      h("div.top", null, h("span.name", null, name), h("span.muted", null, says), h("span.age", null, age)),
      h("p.muted.wrap", null, seen));
  return loaded(follow("evidence", agent, 2), ({ rule, sources, facts }) => [
    h("p.question.wrap", null, rule),
    h("ul.rows.plain", null, sources.map(source)),
    h("dl.details", null, facts.map(([name, text]) => [h("dt", null, name), h("dd.wrap", null, text)])),
  ]);
}
