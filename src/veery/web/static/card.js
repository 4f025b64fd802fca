// The card of an agent that needs you, with all that it asks and the ways to answer.

import { h, once, tree } from "./dom.js";
import { failure, sentence } from "./overlays.js";
import { age, button, clearDraft, textBox } from "./parts.js";
import { act } from "./requests.js";
import { agentAddress, link } from "./router.js";
import { canAct, draft, redraw, setDraft, state } from "./state.js";
import { circumstances, facts, sendPrompt } from "./summary.js";

const STEADY_MS = 500;
const KINDS = { permission: "Permission", question: "Question", plan: "Plan", startup: "Start-up" };
const SIGNS = { "+": "added", "-": "removed" };
const places = new Map();
let steadying;

/**
 * When a card is answered, the next takes its place under the thumb. So a card takes no tap for a
 * moment after `situation`, which is all that it and those above it show, has changed.
 */
function steadied(card, id, situation) {
  if (places.get(id)?.situation !== situation) {
    places.set(id, { situation, since: performance.now() });
    clearTimeout(steadying);
    steadying = setTimeout(redraw, STEADY_MS + 10);
  }
  const isMoving = performance.now() - places.get(id).since < STEADY_MS;
  return isMoving ? { ...card, attributes: { ...card.attributes, "data-moving": true } } : card;
}

const listed = once((agent) => {
  const body = agent.attention === "blocked" ? asking(agent) : finished(agent);
  return frame(agent, link("a.name", agentAddress(agent.id), null, agent.name), body);
});

export function cards(agents) {
  const controls = [state.edits, canAct(), ...state.busy].join();
  let situation = "";
  return agents.map((agent) => {
    const card = state.card.get(agent.id);
    situation += ` ${agent.id} ${card?.shown ?? Boolean(card)}`;
    return steadied(listed(agent, card, controls, ...circumstances(agent)), agent.id, situation);
  });
}

/** The same on the agent's own page. */
export const dialogCard = (agent) =>
  steadied(frame(agent, null, asking(agent)), agent.id, state.card.get(agent.id)?.shown ?? "");

function frame(agent, name, body) {
  const kind = KINDS[state.card.get(agent.id)?.reason] ?? kindOf(agent);
  return h("article.card", { key: agent.id, class: agent.attention, "aria-label": `${agent.name}: ${kind}` },
    h("header", null,
      h("span.badge", null, kind),
      name && [h("h3", null, name), h("span.muted.clip", null, agent.project)],
      h("span.age", null, age(agent.since))),
    name && agent.task && h("p.task.clip", null, agent.task),
    body);
}

function kindOf({ attention, status }) {
  if (attention === "blocked") return sentence(status.split(": ").pop());
  return attention === "done" ? "Done" : status.startsWith("limited") ? "Limit" : "Failed";
}

function finished(agent) {
  const key = `prompt ${agent.id}`;
  const send = () => sendPrompt(agent, "send");
  const reply = state.card.get(agent.id)?.reply;
  const isTyping = agent.can.has("send") && draft(key).trim();
  const markSeen = () => act(`seen ${agent.id}`, "seen", { agent: agent.id });
  return [
    reply ? h("div.markdown", null, tree(reply)) : agent.detail && h("p.wrap", null, agent.detail),
    facts(agent),
    agent.can.has("send") && textBox(key, `Reply to ${agent.name}`, send),
    h("div.buttons", null,
      button("button", "Mark seen", markSeen, { id: `seen ${agent.id}` }),
      isTyping
        ? button("button.primary", "Send", send, { id: key })
        : link("a.button", agentAddress(agent.id, agent.git && "diff"), null, agent.git ? "Review" : "Open")),
  ];
}

function asking(agent) {
  const dialog = state.card.get(agent.id);
  if (!dialog?.shown) {
    const why = dialog?.error && failure({ message: dialog.error });
    return [h("pre.code", null, agent.detail ?? "…"), why || h("p.loading", null, "Reading the dialog…")];
  }
  const id = `answer ${agent.id}`;
  const answer = async (choices, words = null) => {
    const done = await act(id, "answer", { agent: agent.id, shown: dialog.shown, choices, text: words });
    if (done && words) clearDraft(id, words);
    return done;
  };
  // With this key, a button that has the focus does not pass it on to the next dialog's.
  const choice = (spec, label, run, isOff = false) =>
    button(spec, label, run, { key: dialog.shown, off: isOff || state.busy.has(id) });
  const ways = dialog.is_form ? form : dialog.reason === "question" ? question : menu;
  return [
    !dialog.is_form && subject(dialog),
    ways({ dialog, key: id, answer, choice }),
    state.busy.has(id) && h("p.loading", null, "Answering…"),
  ];
}

const subject = once((dialog) => {
  if (dialog.plan) return h("div.markdown.plan", null, tree(dialog.plan));
  if (dialog.screen) {
    const mounted = (node) => (node.scrollTop = node.scrollHeight);
    const attributes = { tabindex: "0", mounted };
    return [h("p.wrap", null, dialog.text), h("pre.screen.short", attributes, tree(dialog.screen))];
  }
  if (dialog.reason === "question") return h("p.question.wrap", null, dialog.text);
  const [, tool, rest] = dialog.text?.match(/^(\S+): (.*)$/s) ?? [null, null, dialog.text];
  const line = (text) => h("span.line", { class: SIGNS[text[0]] }, text || " ");
  return [
    h("div.call", null,
      tool && h("span.tool", null, tool),
      h("pre", null, rest),
      dialog.edit && h("pre.edit", null, dialog.edit.split("\n").map(line))),
    dialog.arguments && h("p.arguments.wrap", null, dialog.arguments),
  ];
});

const described = (label, about) =>
  h("span", null, h("span.label", null, label), about && h("span.about", null, about));

/** Allow and Deny stand for the options Yes and No. */
function menu({ dialog, key, answer, choice }) {
  const isCall = dialog.reason === "permission" || dialog.reason === "plan";
  const words = isCall && draft(key).trim() ? draft(key) : null;
  const deny = () => answer(["deny"], words);
  const option = (label, index) =>
    !(dialog.takes_allow && /^(Yes|No)$/.test(label)) &&
    choice("button.option.minor", label, () => answer([`${index + 1}`]));
  return [
    h("div.buttons", null,
      choice("button", isCall ? (words ? "Deny with reason" : "Deny") : "Dismiss", deny),
      dialog.takes_allow && choice("button.primary", "Allow", () => answer(["allow"]))),
    h("div.options", null, dialog.options?.map(option)),
    isCall && textBox(key, "Deny, and say what to do instead", deny),
  ];
}

function question({ dialog, key, answer, choice }) {
  const { options = [], descriptions = [] } = dialog.questions?.[0] ?? dialog;
  const option = (label, index) =>
    choice("button.option", described(label, descriptions[index]), () => answer([`${index + 1}`]));
  const inWords = () => answer([], draft(key));
  return [
    h("div.options", null, options.map(option)),
    textBox(key, "Answer in your own words", inWords),
    h("div.buttons", null,
      choice("button", "Dismiss", () => answer(["deny"])),
      choice("button.primary", "Answer", inWords, !draft(key).trim())),
  ];
}

/** Unless a question has check boxes, words and a choice take each other's place. */
function form({ dialog, key, answer, choice }) {
  const pages = dialog.questions.map((asked, page) => {
    const [picksKey, wordsKey] = ["picks", "words"].map((part) => `${key} ${asked.text} ${page} ${part}`);
    const [picks, words] = [draft(picksKey, []), draft(wordsKey)];
    const option = (label, index) => {
      const onchange = ({ target }) => {
        const others = asked.multiple ? picks.filter((each) => each !== label) : [];
        setDraft(picksKey, target.checked ? [...others, label] : others);
        if (!asked.multiple) setDraft(wordsKey, "");
      };
      const type = asked.multiple ? "checkbox" : "radio";
      const box = h("input", { type, name: picksKey, checked: picks.includes(label), onchange });
      return h("label.option", null, box, described(label, asked.descriptions[index]));
    };
    const oninput = ({ target }) => {
      setDraft(wordsKey, target.value);
      if (!asked.multiple) setDraft(picksKey, []);
    };
    const numbers = asked.options.flatMap((label, index) => (picks.includes(label) ? [index + 1] : []));
    return {
      keys: [picksKey, wordsKey],
      argument: [...numbers, ...(words.trim() ? [`text=${words}`] : [])].join(","),
      fields: h("fieldset.options", { key: picksKey, disabled: state.about.read_only },
        h("legend.question.wrap", null, asked.text),
        asked.options.map(option),
        textBox(wordsKey, "Your own words", null, { oninput })),
    };
  });
  const submit = async () => {
    if (!(await answer(pages.map((page) => page.argument)))) return;
    for (const each of pages.flatMap((page) => page.keys)) setDraft(each, undefined);
  };
  return [
    pages.map((page) => page.fields),
    h("div.buttons", null,
      choice("button", "Dismiss", () => answer(["deny"])),
      choice("button.primary", "Answer", submit, pages.some((page) => !page.argument))),
  ];
}
