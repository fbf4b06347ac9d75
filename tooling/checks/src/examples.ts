import { spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const root = join(import.meta.dirname, "../../..")

/** A `ts` block, after an optional `<!-- given ... -->` comment that declares what the block leaves out. */
const example = /^(?:<!-- given\s((?:(?!-->).)*)-->\s*)?```ts\n(.*?)^```/gms

/** Type-checks each `ts` block of these pages as a module of its own, and gives the errors as `page:line: message`. */
export function typeErrorsIn(pages: ReadonlyArray<string>): string[] {
  // Inside a package that has the libraries which examples import, with all of ours beside them.
  const folder = mkdtempSync(join(root, "tooling/checks/examples-"))
  try {
    const ours = join(folder, "node_modules/@bulkhead-mcp")
    mkdirSync(ours, { recursive: true })
    for (const name of readdirSync(join(root, "packages"))) symlinkSync(join(root, "packages", name), join(ours, name))

    const examples = pages.flatMap((page) => {
      const text = readFileSync(page, "utf8")
      return [...text.matchAll(example)].map(({ 1: given = "", 2: code, index }) => ({
        place: `${page}:${text.slice(0, index).split("\n").length}`,
        source: `${given}\n${code}\nexport {}\n`,
      }))
    })
    for (const [index, { source }] of examples.entries()) writeFileSync(join(folder, `${index}.ts`), source)

    const compilerOptions = { noUnusedLocals: false, noUnusedParameters: false }
    const config = { extends: join(root, "tsconfig.json"), compilerOptions, include: ["*.ts"] }
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config))
    const { status, stdout, error } = spawnSync(join(root, "node_modules/.bin/tsc"), { cwd: folder, encoding: "utf8" })
    if (error) throw error
    if (status === 0) return []
    return stdout.replace(/^(\d+)\.ts\(\d+,\d+\)/gm, (_, index) => examples[index]?.place ?? index).split(/\n(?=\S)/)
  } finally {
    rmSync(folder, { recursive: true })
  }
}
