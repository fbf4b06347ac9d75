import { readFileSync } from "node:fs"
import { join } from "node:path"
import { allowAndSignIn } from "@bulkhead-mcp/oauth-proxy/testing"
import { signInAs } from "@bulkhead-mcp/testing/issuer"
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks"
import {
  answered,
  asked,
  commandOf,
  connect,
  connectLegacy,
  defineSample,
  type Run,
  say,
  showCall,
  showTools,
  startServer,
  textOf,
} from "../index.ts"
import { decideOnPage, oauthHost } from "../sign-in.ts"

const deployServer = ({ scratch }: Run, ...args: string[]) =>
  commandOf("servers/authorised", ["--dev", ...args], { DEPLOY_ROOT: scratch })

export async function startDeployServer(run: Run) {
  const { url, output } = await startServer(run, deployServer(run, "--port", "0"))
  const issuer = /issuer at (\S+)/.exec(output())?.[1] as string
  const as = (user: string) => (link: URL) => signInAs(issuer, link, user)
  /** A host whose user allows whatever it asks for. */
  const hostOf = (user: string, onAsked?: (scope: string | null) => void) =>
    oauthHost(url, (link) => {
      onAsked?.(link.searchParams.get("scope"))
      return allowAndSignIn(link, as(user))
    })
  return { as, hostOf }
}

function expectThat(holds: boolean, what: string) {
  if (!holds) throw new Error(`Expected that ${what}.`)
}

export default defineSample({
  summary: "A deployment service: sign-in through the OAuth proxy, roles, step-up, approval and a durable task.",

  async tour(run) {
    const { as, hostOf } = await startDeployServer(run)

    async function signIn(user: string) {
      const host = hostOf(user, (scope) => console.log(`  ? ${user} is asked to allow "${scope}", does, and signs in.`))
      return { host, client: await host.signedIn(() => connect(run, host)) }
    }

    say("Each host starts with the least scope, and each role sees other tools.")
    const viewer = await signIn("acme-viewer")
    expectThat(!(await showTools(viewer.client)).includes("deploy_execute"), "a viewer cannot deploy")
    const tasks = new TasksClientExtension()
    const { host, client } = await signIn("acme-developer")
    await showTools(client)

    say("A developer previews a release. Asking for approval needs another scope, so the host steps up.")
    const wish = { environment: "production", release: "1.1.0" }
    const { plan } = await showCall<{ plan: typeof wish }>(client, "deploy_preview", wish)
    const request = await host.signedIn(() => showCall<{ url: string }>(client, "deploy_request_approval", plan))

    say("Production waits for an admin who signs in. The link alone approves nothing.")
    const deploy = { idempotency_key: "first", ...plan }
    await showCall(client, "deploy_execute", deploy, { refused: "approval_required" })
    expectThat(!(await decideOnPage(request.url, as("acme-developer"))), "a developer cannot approve")
    expectThat(await decideOnPage(request.url, as("acme-admin")), "an admin can approve")
    console.log("  ? acme-developer tries to approve and is refused. acme-admin approves.")

    say("The deployment is a task: unpack, check, switch over.")
    await connect(run, host, { extensions: [tasks] })
    asked(`deploy_execute ${JSON.stringify(deploy)}`)
    const started = await tasks.callTool({ name: "deploy_execute", arguments: deploy })
    if (started.kind !== "task") throw new Error(`deploy_execute gave no task: ${textOf(started.result)}`)
    answered(`task ${started.task.taskId}`)
    const ended = await tasks.waitFor(started.task.taskId, { pollIntervalMs: 50 })
    answered(ended.status === "completed" ? ended.result.structuredContent : ended.status)
    const page = readFileSync(join(run.scratch, "acme/production/current/index.html"), "utf8")
    expectThat(page.includes("1.1.0"), "production serves 1.1.0")

    say("Sent again, here by a 2025-era client, it gets the first outcome. Under a new key it needs a new approval.")
    const legacy = await connectLegacy(run, host)
    const repeat = await showCall(legacy, "deploy_execute", deploy, { lines: 1 })
    expectThat(repeat.revision === 1, "nothing was deployed twice")
    await showCall(legacy, "deploy_execute", { ...deploy, idempotency_key: "second" }, { refused: "approval_required" })
  },

  async serve(run, args) {
    await startServer(run, deployServer(run, ...args), { echo: true })
  },
})
