import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import { Exit, perform, print } from "../report.ts"
import { scaffold } from "../scaffold/project.ts"
import { TOPOLOGIES } from "../scaffold/templates.ts"

const CHOOSE = `Choose a topology:

  --topology embedded     One person's host starts it, over stdio
  --topology stateless    A service for many users, on replicas
  --topology gateway      Other servers and APIs behind one endpoint
  --topology authorised   A service that also signs hosts in, through your identity provider`

export const command = Command.make(
  "new",
  {
    name: Argument.String("name").pipe(Argument.withDescription("Names the folder, the package and the server")),
    topology: Flag.Literals("topology", TOPOLOGIES).pipe(
      Flag.withDescription("How the server is run and reached"),
      Flag.withDefault(undefined),
    ),
  },
  ({ name, topology }) =>
    perform(async () => {
      if (!topology) throw new Error(CHOOSE)
      scaffold(name, topology)
      print(`Made ${name}, with the ${topology} topology. Next:\n`)
      for (const step of [`cd ${name}`, "npm install", "npm test", "npm start"]) print(`  ${step}`)
      return Exit.fine
    }),
).pipe(Command.withDescription("Make a server project with tools, policy and tests"))
