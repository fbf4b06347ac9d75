// Reads the manual's tables and the packages' source.
import { globSync, readFileSync } from "node:fs"
import { join } from "node:path"

const root = join(import.meta.dirname, "../../..")
const read = (path) => readFileSync(join(root, path), "utf8")

export const sourcesIn = (folder) => globSync(`${folder}/**/*.ts`, { cwd: root }).map(read)

/** Every row of a page's tables, by the names of its columns. */
export function rowsOf(page) {
  const cellsOf = (line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim())
  return read(page)
    .match(/^(\|.*\n)+/gm)
    .flatMap((table) => {
      const [columns, _rule, ...rows] = table.trim().split("\n").map(cellsOf)
      return rows.map((cells) => Object.fromEntries(columns.map((column, at) => [column, cells[at]])))
    })
}

export const codesIn = (cell = "") => [...cell.matchAll(/`([^`]+)`/g)].map(([, code]) => code)
