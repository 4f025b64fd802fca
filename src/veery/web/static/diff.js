// An agent's diff, with comments on its lines that go back as one prompt.

import { h, once, tree } from "./dom.js";
import { button, count, counts, empty, loaded, textBox, tick } from "./parts.js";
import { act } from "./requests.js";
import { draft, setDraft, state } from "./state.js";
import { follow } from "./tabs.js";

const SIGNS = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

// The comment that is being written has `path`, and either `id`, or the `lines` that it is about
// with the index of the first. Lines are found again by their text, as the agent may edit meanwhile.
const editingKey = (agent) => `editing ${agent.id}`;
const wordsKey = (agent) => `comment ${agent.id}`;
const openedKey = (agent) => `opened ${agent.id}`;
const onlyNewKey = (agent) => `only-new ${agent.id}`;

const changes = (agent) =>
  follow("diff", agent, 4, { opened: draft(openedKey(agent)), only_new: draft(onlyNewKey(agent), false) });

export function sendCommentsButton(agent) {
  const { comments, snapshot } = changes(agent) ?? {};
  const id = `send-comments ${agent.id}`;
  const send = () => act(id, "send-comments", { agent: agent.id, snapshot });
  const off = draft(editingKey(agent)) || !agent.can.has("send");
  return comments && button("button.primary", `Send ${count(comments, "comment")}`, send, { id, off });
}

export function diffTab(agent) {
  const [data, onlyNew] = [changes(agent), draft(onlyNewKey(agent))];
  const editing = draft(editingKey(agent), null);
  const open = (file) => setDraft(openedKey(agent), `${draft(openedKey(agent))},${file.key}`);
  const isAdrift = editing && !editing.id && !data?.files?.some((f) => f.path === editing.path && f.lines);
  return [
    (data?.was_reviewed || onlyNew) && tick(onlyNewKey(agent), "Only what is new since my last comments"),
    loaded(data, ({ base, files, more_files, elsewhere }) => [
      files.length
        ? h("p.muted", null, `${count(files.length + more_files, "file")} against ${base}.`, !state.about.read_only && " Tap a line to comment.")
        : empty(onlyNew ? "Nothing new" : `No changes against ${base}`),
      elsewhere.map((each) => remark(agent, each, editing)),
      isAdrift && editor(agent, editing),
      files.map((file) => fileBox(agent, file, editing, open)),
      more_files && h("p.muted", null, `${count(more_files, "more file")}: \`veery diff\` shows them all.`),
    ]),
  ];
}

function fileBox(agent, file, editing, open) {
  return h("section.file", { key: file.key },
    h("header", null, h("h2.path", null, file.name), h("span.muted", null, file.note), counts(file.added, file.removed)),
    file.lines ? lines(agent, file, editing) : h("button.quiet", { onclick: () => open(file) }, "Show its changes"),
    file.more_lines && h("p.muted.more", null, `${count(file.more_lines, "more line")}: \`veery diff\` shows them all.`));
}

const codeRows = once((lines) => {
  const first = lines.findIndex(([, old, now]) => (now ?? old) !== null);
  return lines.map(([text, old, now, shown], index) => {
    const number = now ?? old;
    const label = `Comment on ${now === null ? "removed " : ""}line ${number}`;
    const gutter = { "aria-label": label, tabindex: index === first ? "0" : "-1" };
    return h("div.line", { class: SIGNS[text[0]], "data-index": number !== null && index },
      number === null ? h("span.gutter") : h("button.gutter", gutter, `${number}`),
      h("span.sign", null, number !== null && text[0]),
      h("span.text", null, tree(shown)));
  });
});

/** Where the lines that are being commented on are now: the nearest place that reads the same. */
function placeOf(file, { lines, first }) {
  const fits = (_, at) => lines.every(([text], n) => file.lines[at + n]?.[0] === text);
  const places = file.lines.flatMap((line, at) => (fits(line, at) ? [at] : []));
  return places.sort((a, b) => Math.abs(a - first) - Math.abs(b - first))[0] ?? null;
}

function lines(agent, file, editing) {
  const isHere = editing?.lines && editing.path === file.path;
  const first = isHere ? placeOf(file, editing) : null;
  const last = first === null ? null : first + editing.lines.length - 1;
  const below = (index) => [
    file.comments.filter((each) => each.below === index).map((each) => remark(agent, each, editing)),
    isHere && last === index && editor(agent, editing),
  ];
  const onclick = (event) => {
    const at = event.target.closest("[data-index]")?.dataset.index;
    if (at === undefined || state.about.read_only || !getSelection().isCollapsed) return;
    const [from, to] = first === null || +at === first ? [+at, +at] : [Math.min(first, at), Math.max(first, at)];
    const chosen = file.lines.slice(from, to + 1).map((line) => line.slice(0, 3));
    if (editing?.id) setDraft(wordsKey(agent), undefined);
    setDraft(editingKey(agent), { path: file.path, first: from, lines: chosen });
    queueMicrotask(focusEditor);
  };
  const rows = codeRows(file.lines).map((row, index) => {
    const isChosen = first !== null && index >= first && index <= last;
    const marked = () => ({ ...row, attributes: { ...row.attributes, "data-chosen": true } });
    return [isChosen ? marked() : row, below(index)];
  });
  return h("div.lines", { onclick, onkeydown: moveFocus }, below(null), rows);
}

const focusEditor = () => document.querySelector(".editor textarea")?.focus();

/** Tab stops once in a file, and the arrows go from line to line. */
function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches(".gutter")) return;
  event.preventDefault();
  const gutters = [...event.currentTarget.querySelectorAll("button.gutter")];
  gutters[gutters.indexOf(event.target) + step]?.focus();
}

function remark(agent, comment, editing) {
  if (editing?.id === comment.id) return editor(agent, editing);
  const edit = () => {
    setDraft(wordsKey(agent), comment.text);
    setDraft(editingKey(agent), { id: comment.id });
    queueMicrotask(focusEditor);
  };
  const remove = () => act(wordsKey(agent), "delete-comment", { agent: agent.id, id: comment.id });
  return h("div.remark", { key: comment.id },
    comment.below === null && h("p.muted.wrap", null, `${comment.place}, not in this diff`),
    h("p.wrap", null, comment.text),
    h("div.actions", null,
      button("button.small.quiet", "Edit", edit, { off: editing && draft(wordsKey(agent)).trim() }),
      button("button.small.quiet.bad", "Delete", remove)));
}

function editor(agent, { id, path, lines }) {
  const key = wordsKey(agent);
  const close = () => {
    document.querySelector(".editor")?.previousElementSibling?.querySelector("button")?.focus();
    for (const each of [key, editingKey(agent)]) setDraft(each, undefined);
  };
  const keep = async () => {
    const [name, about] = id ? ["reword-comment", { id }] : ["comment", { path, lines }];
    if (await act(key, name, { agent: agent.id, text: draft(key), ...about })) close();
  };
  return h("div.remark.editor", null,
    textBox(key, "Comment", keep, { rows: "2" }),
    !id && h("p.muted", null, lines.length > 1 ? `On ${lines.length} lines` : "Tap another line to take in all between."),
    h("div.buttons", null,
      h("button", { onclick: close }, "Cancel"),
      button("button.primary", "Keep comment", keep, { id: key, off: !draft(key).trim() })));
}
