// The official Inspector's command-line mode, on each sample as the tour starts it.
import { execFile } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { connect } from "@bulkhead-mcp/tour"
import { startDeployServer } from "@bulkhead-mcp/tour/samples/authorised"
import { fileServer } from "@bulkhead-mcp/tour/samples/embedded"
import { startGateway } from "@bulkhead-mcp/tour/samples/gateway"
import { startCrm } from "@bulkhead-mcp/tour/samples/stateless"
import { expect, onTestFinished, test } from "vitest"
import { INSPECTOR } from "./inspector.ts"

const overHttp = ({ url, token }) => [url, "--header", `Authorization: Bearer ${token}`]

const SAMPLES = {
  embedded: {
    async start({ scratch }) {
      mkdirSync(join(scratch, "shared"))
      writeFileSync(join(scratch, "shared/notes.md"), "Read over stdio.")
      const { command, args } = fileServer(join(scratch, "shared"))
      // Before "--" comes the server's command, with flags of its own.
      return [command, ...args, "--", "-e", `BULKHEAD_STATE_DIR=${join(scratch, "state")}`]
    },
    call: ["files_read", "path=notes.md"],
    answer: "Read over stdio.",
  },
  stateless: {
    start: async (run) => overHttp((await startCrm(run)).as("ACME_VIEWER")),
    call: ["crm_get_customer", "id=c-1"],
    answer: "Alder Bakery",
  },
  gateway: {
    start: async (run) => overHttp((await startGateway(run)).as("ASSISTANT")),
    call: ["everything_get-sum", "a=19", "b=23"],
    answer: "42",
  },
  authorised: {
    async start(run) {
      const host = (await startDeployServer(run)).hostOf("acme-developer")
      await host.signedIn(() => connect(run, host))
      return overHttp({ url: host.url, token: (await host.authProvider.tokens()).access_token })
    },
    call: ["deploy_preview", "environment=production", "release=1.1.0"],
    answer: "sha256",
  },
}

test.for(Object.keys(SAMPLES))("it lists and calls tools on the %s sample", { timeout: 120_000 }, async (name) => {
  const {
    start,
    call: [tool, ...args],
    answer,
  } = SAMPLES[name]
  const run = {
    scratch: realpathSync(mkdtempSync(join(tmpdir(), "bulkhead-inspector-"))),
    defer: (cleanup) => onTestFinished(async () => void (await cleanup())),
  }
  run.defer(() => rmSync(run.scratch, { recursive: true }))
  const target = await start(run)

  for (const era of ["legacy", "modern"]) {
    async function inspect(...flags) {
      const given = [INSPECTOR, "--cli", ...target, "--protocol-era", era, "--method", ...flags]
      const { stdout } = await promisify(execFile)(process.execPath, given, {
        env: { ...process.env, HOME: run.scratch },
      })
      return JSON.parse(stdout)
    }
    expect((await inspect("tools/list")).tools.map(({ name }) => name)).toContain(tool)
    const { content } = await inspect("tools/call", "--tool-name", tool, "--tool-arg", ...args)
    expect(content.map(({ text }) => text).join()).toContain(answer)
  }
})
