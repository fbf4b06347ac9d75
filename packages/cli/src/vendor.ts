// The packages are on no registry. The command carries their tarballs, and copies them into a project.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const SCOPE = "@bulkhead-mcp/"
const FOLDER = "vendor/bulkhead"
const carried = new URL("../dist/packages/", import.meta.url)

type Section = "dependencies" | "devDependencies"
type Index = Record<string, { readonly file: string; readonly needs: readonly string[] }>

function withNeeds(index: Index, names: readonly string[]): string[] {
  const wanted = new Set(names.map((name) => (name.startsWith(SCOPE) ? name : SCOPE + name)))
  for (const name of wanted) {
    const needs = index[name]?.needs
    if (!needs) {
      const known = Object.keys(index).map((each) => each.slice(SCOPE.length))
      throw new Error(`There is no package "${name}". There are: ${known.join(", ")}.`)
    }
    for (const needed of needs) wanted.add(needed)
  }
  return [...wanted].sort()
}

function readManifest(file: string): { text: string; manifest: Record<string, Record<string, string> | undefined> } {
  if (!existsSync(file)) throw new Error(`There is no ${file}. Run this in a project, or run "npm init" first.`)
  const text = new TextDecoder().decode(readFileSync(file))
  try {
    return { text, manifest: JSON.parse(text) }
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${(error as Error).message}`)
  }
}

/**
 * Copies packages, and those of ours that they need, into a project's `vendor/bulkhead`, and names them in its manifest.
 * Those that it already has are copied again, so that all come from one build. Gives each one's path in the project.
 */
export function vendorPackages(
  project: string,
  names: readonly string[],
  field: Section = "dependencies",
): Record<string, string> {
  const index: Index = JSON.parse(readFileSync(new URL("index.json", carried), "utf8"))
  const file = join(project, "package.json")
  const { text, manifest } = readManifest(file)
  const vendoredIn = (section: Section) =>
    Object.keys(index).filter((name) => manifest[section]?.[name]?.startsWith(`file:${FOLDER}/`))
  const wantedIn = (section: Section) => withNeeds(index, [...vendoredIn(section), ...(section === field ? names : [])])
  const atRunTime = wantedIn("dependencies")
  const wanted = new Set([...atRunTime, ...wantedIn("devDependencies")])

  mkdirSync(join(project, FOLDER), { recursive: true })
  const paths: Record<string, string> = {}
  for (const name of wanted) {
    const tarball = index[name]?.file as string
    copyFileSync(new URL(tarball, carried), join(project, FOLDER, tarball))
    paths[name] = `${FOLDER}/${tarball}`
    // What the program needs at run time is never moved among the tools for its development.
    const section = atRunTime.includes(name) || manifest.dependencies?.[name] ? "dependencies" : "devDependencies"
    if (section === "dependencies") delete manifest.devDependencies?.[name]
    manifest[section] = { ...manifest[section], [name]: `file:${paths[name]}` }
  }
  const json = `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`
  writeFileSync(file, text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json)
  return paths
}
