import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { dirname, join, relative, sep } from "node:path"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { Exit, perform, print, printJson, switchFlag } from "../report.ts"
import { vendorPackages } from "../vendor.ts"

/** Only npm finds one tarball's dependency in another. The others must be told. */
const OVERRIDES = {
  "pnpm-lock.yaml": { field: "overrides", file: "pnpm-workspace.yaml" },
  "yarn.lock": { field: "resolutions", file: "package.json" },
  "bun.lock": { field: "overrides", file: "package.json" },
}

/** Where the overrides go, unless the project uses npm. In a workspace, the lock file is in a folder above. */
function findOverrides(folder: string): { root: string; field: string; file: string } | undefined {
  const found = Object.entries(OVERRIDES).find(([lockfile]) => existsSync(join(folder, lockfile)))
  if (found) return { root: folder, ...found[1] }
  const isTop = dirname(folder) === folder || [".git", "package-lock.json"].some((at) => existsSync(join(folder, at)))
  return isTop ? undefined : findOverrides(dirname(folder))
}

export const command = Command.make(
  "add",
  {
    packages: Argument.String("package").pipe(
      Argument.withDescription("Such as audit or sdk-bridge"),
      Argument.atLeast(1),
    ),
    dev: switchFlag("dev", "Add as devDependencies"),
  },
  ({ packages, dev }) =>
    perform(async () => {
      const tarballs = vendorPackages(".", packages, dev ? "devDependencies" : "dependencies")
      print(`In package.json, from vendor/bulkhead: ${Object.keys(tarballs).join(", ")}`)

      const overrides = findOverrides(process.cwd())
      if (overrides) {
        const { root, field, file } = overrides
        const fromRoot = (tarball: string) => `file:${relative(root, tarball).replaceAll(sep, "/")}`
        print(`Add these as ${field} in ${relative(".", join(root, file))}, then install:`)
        printJson(Object.fromEntries(Object.entries(tarballs).map(([name, tarball]) => [name, fromRoot(tarball)])))
        return Exit.fine
      }
      // Named one by one, so that npm reads a tarball again even if the lock file knows its version.
      const args = ["install", "--no-audit", "--no-fund", ...Object.values(tarballs).map((path) => `file:${path}`)]
      const { status } = spawnSync("npm", args, { stdio: "inherit", shell: process.platform === "win32" })
      return status === 0 ? Exit.fine : Exit.couldNotRun
    }),
).pipe(Command.withDescription("Install Bulkhead packages in the project in this folder"))
