// Asks how a landing is to be done, and says what it will remove.

import { h } from "./dom.js";
import { confirm } from "./overlays.js";
import { bound, clearDraft, count, counts, field, loaded, select, tick } from "./parts.js";
import { act, view } from "./requests.js";
import { draft } from "./state.js";

const WAYS = ["merge", "squash", "rebase", "pull request"].map((way) => [way, way]);

export async function land(agent) {
  const key = (name) => `land ${name} ${agent.id}`;
  const landing = () => view("landing", { agent: agent.id });
  const isPullRequest = () => draft(key("way")) === "pull request";
  const body = () =>
    loaded(landing(), ({ base, files, more_files, afterwards }) => [
      h("p", null, `${count(files.length + more_files, "file")} onto ${base}, once the check has passed on the result.`),
      h("ul.rows.plain.files", { tabindex: "0", "aria-label": "Files" },
        files.map(([path, added, removed]) => h("li.top", null, h("span.path", null, path), counts(added, removed)))),
      field("Commit message", h("input", { ...bound(key("message")), placeholder: "Without one, it is the task" })),
      field("As a", select(key("way"), WAYS)),
      h("div", null,
        tick(key("fix"), "Ask the agent to fix a conflict or a failed check", true),
        !isPullRequest() && [tick(key("push"), "Push the base"), tick(key("keep"), "Keep the worker and its worktree")]),
      !isPullRequest() && !draft(key("keep")) && h("p.notice", null, afterwards),
    ]);
  const isReady = () => Boolean(landing()?.files);
  if (!(await confirm({ heading: `Land ${agent.name}?`, verb: "Land", tone: "primary", body, isReady }))) return;
  const message = draft(key("message"));
  const ticks = { fix: draft(key("fix"), true), keep: draft(key("keep"), false), push: draft(key("push"), false) };
  const fields = { agent: agent.id, way: draft(key("way"), "merge"), message, ...ticks };
  if (await act(`land ${agent.id}`, "land", fields)) clearDraft(key("message"), message);
}
