import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest"
import { CLI, createProject } from "../src/project.ts"

const TOPOLOGIES = ["embedded", "stateless", "gateway", "authorised"]

const parent = createProject()
afterAll(() => parent[Symbol.dispose]())

const make = (name, topology = "embedded") => parent.run(process.execPath, CLI, "new", name, "--topology", topology)
const read = (...path) => readFileSync(join(parent.folder, ...path), "utf8")

function dependenciesOf(project) {
  const { dependencies, devDependencies } = JSON.parse(read(project, "package.json"))
  return { run: dependencies, all: { ...dependencies, ...devDependencies } }
}

describe("a new project", () => {
  // One install serves all four, which find it in the folder above them.
  beforeAll(async () => {
    mkdirSync(join(parent.folder, "embedded"))
    await Promise.all(TOPOLOGIES.map((topology) => make(topology, topology)))
    for (const each of TOPOLOGIES) {
      cpSync(join(parent.folder, each, "vendor"), join(parent.folder, "vendor"), { recursive: true })
    }
    const dependencies = Object.assign({}, ...TOPOLOGIES.map((each) => dependenciesOf(each).all))
    parent.write("package.json", JSON.stringify({ private: true, dependencies }))
    await parent.run("npm", "install", "--no-audit", "--no-fund")
  }, 300_000)

  test.each(TOPOLOGIES)("%s has its dotfiles, and declares all that it imports", (project) => {
    expect(read(project, ".gitignore")).toContain("node_modules")
    expect(read(project, ".github/workflows/ci.yml")).toContain("npm test")

    const { run, all } = dependenciesOf(project)
    const files = readdirSync(join(parent.folder, project), { recursive: true }).filter((file) => file.endsWith(".ts"))
    const imports = files.flatMap((file) =>
      [...read(project, file).matchAll(/(?:from |import[ (])"((?:@[\w-]+\/)?[\w-]+)["/]/g)].map(([, name]) => ({
        file,
        name,
      })),
    )
    const usable = (file) => (/^(test|src.dev)\b/.test(file) ? all : run)
    expect(imports.map(({ name }) => name)).toContain("@bulkhead-mcp/core")
    expect(imports.filter(({ file, name }) => !usable(file)[name])).toEqual([])

    const tarballs = Object.values(all).flatMap((specifier) => /^file:(.*)/.exec(specifier)?.[1] ?? [])
    expect(tarballs.filter((file) => !existsSync(join(parent.folder, project, file)))).toEqual([])
  })

  test.concurrent.for(TOPOLOGIES)(
    "%s passes the type check and its own tests",
    { timeout: 240_000 },
    async (project, { expect }) => {
      await parent.run("npm", "--prefix", project, "run", "types")
      const output = await parent.run("npm", "--prefix", project, "test")
      expect(output).toMatch(/passes Bulkhead's check/)
      expect(output).toMatch(/\bfail 0\b/)
    },
  )
})

test.each(["../outside", "My Server", "a\u001b[2J", "node_modules"])("the name %j is refused", async (name) => {
  await expect(make(name)).rejects.toThrow("cannot name a project")
})

test("add renews all that a project has, and tells a pnpm workspace's root what to override", async () => {
  const workspace = createProject()
  onTestFinished(workspace[Symbol.dispose])
  const add = (...args) => execFileSync(process.execPath, [CLI, "add", ...args], { cwd: member, encoding: "utf8" })
  const member = join(workspace.folder, "member")
  mkdirSync(member)
  workspace.write("pnpm-lock.yaml", "")
  workspace.write("member/package.json", "{}")
  add("redaction")
  const { dependencies } = JSON.parse(readFileSync(join(member, "package.json"), "utf8"))
  const tarball = dependencies["@bulkhead-mcp/redaction"].replace("file:", "member/")
  workspace.write(tarball, "an older build")

  const printed = add("transport-stdio", "--dev")
  expect(printed).toContain("../pnpm-workspace.yaml")
  expect(printed).toContain(`"file:${tarball}"`)
  expect(readFileSync(join(workspace.folder, tarball), "utf8")).not.toBe("an older build")
  const manifest = JSON.parse(readFileSync(join(member, "package.json"), "utf8"))
  expect(manifest.dependencies).toEqual(dependencies)
  expect(Object.keys(manifest.devDependencies)).toEqual(["@bulkhead-mcp/transport-stdio"])
  expect(existsSync(join(member, "node_modules"))).toBe(false)
})

test("what exists is left as it is", async () => {
  mkdirSync(join(parent.folder, "taken"))
  parent.write("taken/README.md", "mine")
  parent.write("plain", "mine")
  await expect(make("taken")).rejects.toThrow("already exists")
  await expect(make("plain")).rejects.toThrow("already exists")
  expect(readdirSync(join(parent.folder, "taken"))).toEqual(["README.md"])
  expect([read("taken/README.md"), read("plain")]).toEqual(["mine", "mine"])
})
