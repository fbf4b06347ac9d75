import { execFileSync } from "node:child_process"
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, relative } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { typeErrorsIn } from "../src/examples.ts"

const root = join(import.meta.dirname, "../../..")
const pages = execFileSync("git", ["ls-files", "*.md", ":!*/templates/*"], { cwd: root, encoding: "utf8" })
  .trim()
  .split("\n")
  .map((page) => join(root, page))
const read = (page) => readFileSync(page, "utf8")

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w\- ]/g, "")
      .replaceAll(" ", "-"),
  )

test("every relative link leads to a file, and to a heading in it", () => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))
      })
      .map(([link]) => `${relative(root, page)}: ${link}`),
  )
  expect(broken).toEqual([])
})

test("every TypeScript example compiles, and a wrong one would not", () => {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-docs-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const wrong = join(folder, "wrong.md")
  writeFileSync(wrong, "# Wrong\n\n<!-- given declare const port: number -->\n\n```ts\nport.trim()\n```\n")

  expect(typeErrorsIn([...pages, wrong])).toEqual([expect.stringMatching(/wrong\.md:3: error TS2339/)])
})

test("JavaScript examples stand only in the pages that a test runs", () => {
  const run = ["docs/adopting.md", "docs/getting-started.md"]
  const unchecked = pages.filter((page) => /^```(js|javascript|typescript)$/m.test(read(page)))
  expect(unchecked.map((page) => relative(root, page)).filter((page) => !run.includes(page))).toEqual([])
})

test("each changeset still has its front matter, which a formatter would turn into a heading", () => {
  const changesets = pages.filter((page) => dirname(page).endsWith(".changeset"))
  expect(changesets.filter((page) => !/^---\n("[^"]+": \w+\n)+---\n/.test(read(page)))).toEqual([])
})
