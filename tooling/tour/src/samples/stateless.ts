import { execFile } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { parseEnv, promisify } from "node:util"
import {
  answered,
  asked,
  type Command,
  commandOf,
  connect,
  connectLegacy,
  defineSample,
  type Run,
  repository,
  say,
  showCall,
  showTools,
  startServer,
} from "../index.ts"

/** The sample's own development command, which is never built. */
function development(...args: string[]): Command {
  const command = commandOf("servers/stateless")
  const main = join(repository, "servers", "stateless", "src", "dev", "main.ts")
  return { ...command, args: [...command.args.slice(0, -1), main, ...args] }
}

function bulkhead(...args: string[]): Command {
  // The sample made keys of its own, which lie beside its store.
  const command = commandOf("packages/cli", [], { BULKHEAD_KEYS: "" })
  return { ...command, args: [...command.args.map((arg) => arg.replace(/main(\.[jt]s)$/, "bin$1")), ...args] }
}

export async function startCrm(run: Run) {
  const { url, output } = await startServer(run, development("--replicas", "2", "--port", "0"))
  const printed = (label: string) => new RegExp(`^${label} +(.+)$`, "m").exec(output())?.[1] as string
  const tokens = parseEnv(readFileSync(printed("Tokens"), "utf8"))
  return { url, printed, as: (user: string) => ({ url, token: tokens[user] as string }) }
}

function giveReason({ message }: { message: string }) {
  console.log(`  ? The user is asked "${message}" and answers.`)
  return { action: "accept", content: { reason: "They have closed the shop." } } as const
}

async function showRefusal(what: string, url: string, request: RequestInit) {
  asked(what)
  const response = await fetch(url, request)
  answered(`${response.status} ${response.headers.get("www-authenticate") ?? (await response.text())}`)
  if (response.status !== 401) throw new Error(`${what} should have been refused.`)
}

export default defineSample({
  summary: "A multi-tenant CRM: replicas behind one port, a separate backend, and a development issuer.",

  async tour(run) {
    const { url, printed, as } = await startCrm(run)

    say("A request needs a token, and a token is good for one audience only.")
    await showRefusal("POST /mcp with no token", url, { method: "POST" })
    const headers = { authorization: `Bearer ${as("ACME_ADMIN").token}` }
    await showRefusal("The caller's token, sent to the backend", `${printed("Backend")}/accounts`, { headers })

    say("Requests go to the replicas in turn. Cursors, drafts and questions carry their own state.")
    const editor = await connect(run, as("ACME_EDITOR"), { elicit: giveReason })
    const short = { lines: 1 }
    await showTools(editor)
    const page = await showCall(editor, "crm_search_customer", { query: "bakery", limit: 1 }, short)
    await showCall(editor, "crm_search_customer", { limit: 1, cursor: page.next_cursor }, short)
    await showCall(editor, "crm_update_customer_status", { id: "c-6", status: "closed" })
    const message = { customer_id: "c-1", subject: "Your renewal", body: "Shall we talk on Monday?" }
    const { draft } = await showCall(editor, "crm_draft_message", message)

    say("A write that is sent twice happens once, and a secret in a note is masked.")
    const send = { idempotency_key: "renewal-1", draft }
    const first = await showCall(editor, "crm_send_message", send)
    const second = await showCall(editor, "crm_send_message", send)
    if (first.message_id !== second.message_id) throw new Error("The message was sent twice.")
    const text = "Portal: https://sales:not-for-models@portal.example"
    const note = await editor.callTool({ name: "crm_add_note", arguments: { id: "c-1", text, idempotency_key: "n-1" } })
    asked("crm_add_note, with a password in a link")
    answered(note.structuredContent)

    say("Roles decide what a caller sees, scopes what their client may do, and the token whose data it is.")
    await showTools(await connect(run, as("ACME_VIEWER")))
    const pause = { id: "c-1", status: "paused" }
    await showCall(await connect(run, as("ACME_EDITOR_READ")), "crm_update_customer_status", pause, {
      refused: "scope",
    })
    const outsider = await connectLegacy(run, as("GLOBEX_EDITOR"))
    await showCall(outsider, "crm_get_customer", { id: "c-1" }, short)
    await showCall(outsider, "crm_send_message", send, { refused: "unknown_handle" })

    say("All of it is on record, in a signed chain for each replica.")
    asked("bulkhead audit verify")
    const { command, args, env } = bulkhead("audit", "verify", printed("Store"))
    answered((await promisify(execFile)(command, args, { env })).stdout)
  },

  async serve(run, args) {
    await startServer(run, development(...args), { echo: true })
  },
})
