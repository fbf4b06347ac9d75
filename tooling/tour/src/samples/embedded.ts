import { cpSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import {
  answered,
  asked,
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

function copyDocs({ scratch }: Run): string {
  const folder = join(scratch, "docs")
  cpSync(join(repository, "docs"), folder, { recursive: true })
  return folder
}

export const fileServer = (...args: string[]) => commandOf("servers/embedded", args)

function approve({ message }: { message: string }) {
  console.log(`  ? The user is asked "${message.split("\n")[0]}" and says yes.`)
  return { action: "accept", content: { confirm: true } } as const
}

export default defineSample({
  summary: "A file server for an editor, on a scratch copy of this repository's docs/.",

  async tour(run) {
    const folder = copyDocs(run)
    writeFileSync(join(folder, ".env"), "DATABASE_PASSWORD=not-for-models\n")
    writeFileSync(join(folder, "settings.yaml"), "database: postgres://app:not-for-models@localhost/crm\n")
    const path = "architecture.md"

    say("Over stdio, with the official client: find, read, preview and edit.")
    const client = await connect(run, fileServer(folder, "--no-browser"), { elicit: approve })
    await showTools(client)
    await showCall(client, "files_search", { query: "one seam", path }, { lines: 3 })
    const { version } = await showCall(client, "files_read", { path, line_count: 1 })
    const edits = [{ old_text: "# Architecture\n", new_text: "# How it fits together\n" }]
    await showCall(client, "files_edit", { dry_run: true, path, version, edits }, { lines: 7 })
    await showCall(client, "files_edit", { path, version, edits }, { lines: 1 })

    say("A stale write, a way out of the folder and a secret file are refused.")
    await showCall(client, "files_write", { path, version, content: "Gone." }, { refused: "changed" })
    await showCall(client, "files_read", { path: "../notes.txt" }, { refused: "outside_folders" })
    await showCall(client, "files_read", { path: ".env" }, { refused: "excluded" })

    say("A secret in an ordinary file is masked, and a deletion needs the user's approval.")
    const settings = await showCall(client, "files_read", { path: "settings.yaml" })
    await showCall(client, "files_delete", { path: "settings.yaml", version: settings.version })

    say("Over HTTP, to a client of each protocol era.")
    const { url } = await startServer(run, fileServer(folder, "--port", "0"))
    await showCall(await connect(run, { url }), "files_list", { glob: "a*.md" }, { lines: 3 })
    const legacy = await connectLegacy(run, { url })
    const uri = pathToFileURL(join(folder, path)).href
    asked(`resources/read ${uri} (2025-11-25)`)
    const [contents] = (await legacy.readResource({ uri })).contents
    answered(contents && "text" in contents ? contents.text : contents, 1)
  },

  async serve(run, args) {
    await startServer(run, fileServer(copyDocs(run), "--port", "3000", ...args), { echo: true })
  },
})
