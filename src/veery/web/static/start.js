// The form that starts a task.

import { h } from "./dom.js";
import { bound, button, chosen, clearDraft, empty, field, heading, loaded, select, textBox, tick } from "./parts.js";
import { act, view } from "./requests.js";
import { agentAddress, go, route } from "./router.js";
import { draft, setDraft, state } from "./state.js";

export function startPage() {
  if (state.about.read_only) return [heading("New task"), empty("This page only shows")];
  return [heading("New task"), loaded(view("choices"), form)];
}

function form({ projects, programs, usual }) {
  if (!projects.length) return empty("veery knows no project yet", "`veery project add FOLDER` adds one.");
  const places = projects.map(({ key, name, folder }) => [key, `${name} (${folder})`]);
  const agents = programs.map((name) => [name, name]);
  const workers = [...state.agent.values()].filter((each) => each.worker && !each.remote);
  const starts = [["", "At once"], ...workers.map((each) => [each.id, `After ${each.name} (${each.project})`])];
  const project = projects.find(({ key }) => key === chosen("new project", places));
  const worktree = project.in_git && draft("new worktree", true);
  const prompt = draft("new prompt");
  const submit = async () => {
    const done = await act("start", "start", {
      project: project.key,
      prompt,
      program: chosen("new program", agents, usual),
      name: draft("new name"),
      model: draft("new model"),
      worktree,
      land: worktree && draft("new land", false),
      after: chosen("new after", starts),
      budget: draft("new budget").trim().replace(",", ".") || null,
    });
    if (!done) return;
    clearDraft("new prompt", prompt);
    for (const name of ["name", "after"]) setDraft(`new ${name}`, undefined);
    if (route().page === "new") go(agentAddress(done.agent));
  };
  const input = (name, placeholder, more) => h("input", { ...bound(`new ${name}`), placeholder, autocapitalize: "off", ...more });
  return h("div.form", null,
    field("Task", textBox("new prompt", "Task", submit, { placeholder: "What is it to do?", class: "tall" })),
    h("div.pair.uneven", null, field("Project", select("new project", places)), field("Program", select("new program", agents, usual))),
    project.in_git && h("div", null,
      tick("new worktree", "In a worktree, on a branch of its own", true),
      worktree && tick("new land", "Land it when it is done and its check passes")),
    h("div.pair", null,
      field("Name", input("name", "From the task")),
      field("Start", select("new after", starts)),
      field("Model", input("model", "Its usual one")),
      field("Budget in dollars", input("budget", "None", { inputmode: "decimal" }))),
    button("button.primary", "Start", submit, { id: "start", off: !prompt.trim() }));
}
