// veery's plugin, version 1. `veery setup` writes this file, and replaces any edit.
//
// It hands OpenCode's events to veery's hook, one at a time and in order. OpenCode never waits for
// it, and nothing that goes wrong here reaches OpenCode.
import { spawn } from "node:child_process"

const command = @COMMAND@

const run = (payload) =>
  new Promise((resolve) => {
    const hook = spawn("/bin/sh", ["-c", command], { stdio: ["pipe", "ignore", "ignore"] })
    hook.on("error", resolve).on("exit", resolve)
    hook.stdin.on("error", resolve).end(payload)
  })

const shortened = (key, value) => (typeof value === "string" ? value.slice(0, 4096) : value)

export const Veery = async ({ directory }) => {
  const children = new Map() // of a subagent's session: its parent and its type
  const turns = new Map() // of a busy session: its last words, and what may be ending it
  const calls = new Set()
  let queue = Promise.resolve()

  const send = (name, session, fields) => {
    let top = session
    while (children.has(top)) top = children.get(top).parentID
    const subagent = top === session ? {} : { agent_id: session, agent_type: children.get(session).agent }
    const about = { hook_event_name: name, session_id: top, cwd: directory, ...subagent }
    const payload = JSON.stringify({ ...about, ...fields }, shortened)
    queue = queue.then(() => run(payload)).catch(() => {})
  }

  const onStatus = (session, status) => {
    const turn = turns.get(session)
    if (status.type === "idle") {
      if (turns.delete(session)) send("session.idle", session, turn)
    } else {
      // Esc during the pause before a retry ends the turn without any word of an error.
      turns.set(session, status.type === "retry" ? { error: { name: "MessageAbortedError" } } : {})
      if (!turn) send("session.busy", session)
    }
  }

  const onPart = (session, part) => {
    if (part.type === "text" && turns.has(session)) turns.get(session).last_assistant_message = part.text
    if (part.type !== "tool") return
    const { status, input, metadata } = part.state
    const call = { tool_name: part.tool, tool_use_id: part.callID, tool_input: input }
    if (status === "running" && !calls.has(part.callID)) {
      calls.add(part.callID)
      send("tool.started", session, call)
    } else if (status !== "running" && calls.delete(part.callID)) {
      const files = metadata?.files?.flatMap?.((file) => [file.filePath, file.movePath])
      send("tool.ended", session, { ...call, status, files })
    }
  }

  const onEvent = ({ type, properties: said }) => {
    const session = said.sessionID ?? said.part?.sessionID
    const turn = turns.get(session)
    if (said.info?.parentID && type.startsWith("session.")) children.set(said.info.id, said.info)
    if (type === "session.status") onStatus(session, said.status)
    if (type === "message.part.updated") onPart(session, said.part)
    if (type === "session.error" && session) {
      const error = { name: said.error?.name, message: said.error?.data?.message }
      if (turn) turn.error = error
      else send("session.idle", session, { error })
    }
    if (type === "permission.asked" || type === "question.asked") {
      const input = { pattern: said.patterns?.join(" "), ...said.metadata, questions: said.questions }
      send(type, session, { tool_name: said.permission ?? "question", tool_use_id: said.id, tool_input: input })
    }
    if (["permission.replied", "question.replied", "question.rejected"].includes(type)) {
      if (turn && (said.reply === "reject" || type === "question.rejected")) turn.refused = true
      send("dialog.closed", session, { tool_use_id: said.requestID })
    }
  }

  const guarded = (handle) => async (...given) => {
    try {
      handle(...given)
    } catch {}
  }

  send("plugin.loaded", "")
  return {
    event: guarded(({ event }) => onEvent(event)),
    "chat.message": guarded(({ sessionID }, { parts }) => {
      send("chat.message", sessionID, { prompt: parts.find((part) => part.text && !part.synthetic)?.text })
    }),
  }
}
