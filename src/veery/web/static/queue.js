// What waits: follow-ups, starts, retries and landings.

import { h } from "./dom.js";
import { confirm, sentence, toast } from "./overlays.js";
import { button, clearDraft, empty, heading, icon, loaded, textBox } from "./parts.js";
import { act, readOnce, view } from "./requests.js";
import { agentAddress, link } from "./router.js";
import { draft, setDraft, state } from "./state.js";

export function queuePage() {
  const waiting = [...state.agent.values()].filter((agent) => agent.waits);
  const version = waiting.map((agent) => [agent.id, agent.labels, agent.detail]).join();
  return [
    heading("Queue"),
    loaded(view("queue", {}, { everyS: 10, version }), ({ items }) =>
      items.length
        ? h("ul.rows.plain", null, items.map((item) => entry(item, items)))
        : empty("Nothing waits", "Queue a message for an agent, or start a task after another.")),
  ];
}

function entry(item, items) {
  const id = `queued ${item.id}`;
  const run = (name, fields) => () => act(id, name, { item: item.id, ...fields });
  const peers = items.filter((each) => each.kind === item.kind && (item.kind === "start" || each.agent_id === item.agent_id));
  const move = (name, step, label) =>
    button("button.small", icon(name), run("move-queued", { position: item.position + step }), {
      key: name,
      "aria-label": label,
      off: state.busy.has(id) || !peers[peers.indexOf(item) + step],
    });
  const off = state.busy.has(id);
  return h("li", { key: item.id },
    h("div.top", null,
      h("span.badge", { class: item.paused && "failed" }, sentence(item.kind)),
      link("a.name.clip", agentAddress(item.agent_id), null, item.name)),
    item.text && h("p.wrap", null, item.text),
    h("p.wrap", { class: item.paused ? "bad" : "muted" }, item.paused && "Paused: ", item.why),
    h("div.actions", null,
      item.paused && button("button.small.primary", "Continue", run("continue-queued"), { off }),
      item.position && item.text && button("button.small", "Edit", () => edit(item), { key: "edit", off }),
      peers.length > 1 && [move("up", -1, "Move up"), move("down", 1, "Move down")],
      button("button.small.bad", "Drop", run("drop-queued"), { off })));
}

async function edit(item) {
  const key = `queued ${item.id}`;
  const found = await readOnce("queued-text", { item: item.id });
  if (found.error) return toast(found);
  if (!draft(key)) setDraft(key, found.text);
  const body = () => textBox(key, "Prompt", null, { class: "tall" });
  const isReady = () => draft(key).trim();
  const isKept = await confirm({ heading: `For ${item.name}`, verb: "Keep", tone: "primary", body, isReady });
  const text = draft(key);
  if (!isKept || (await act(key, "edit-queued", { item: item.id, text }))) clearDraft(key, text);
}
