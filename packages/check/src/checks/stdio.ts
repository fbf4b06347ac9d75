import { need } from "../errors.ts"
import type { Survey } from "../survey/survey.ts"
import { seconds } from "../values.ts"
import type { Check } from "./check.ts"

const lastChild = ({ target }: Survey) => need(target.children.at(-1), "for commands only")

export const stdout: Check = {
  id: "stdio/stdout",
  title: "Only protocol messages are on stdout",
  why: "A host reads each line as a message, and many drop the connection at one that is not.",
  fix: "Write logs and banners to stderr, those of dependencies too.",
  phase: 3,
  run(survey, say) {
    lastChild(survey)
    for (const { strays } of survey.target.children) for (const line of strays) say.fail("stdout", line)
    survey.needs("client")
  },
}

export const exit: Check = {
  id: "stdio/exit",
  title: "The server exits at the end of its input",
  why: "When a host dies, the end of input is the only sign. A server that stays is left running for good.",
  fix: "When stdin ends, stop timers and connections, and exit.",
  phase: 2,
  async run(survey, say) {
    const child = lastChild(survey)
    survey.needs("client")
    const exited = await child.hangUp()
    need(exited !== undefined, "the server had already stopped")
    if (!exited)
      say.fail("stdin", `it was still running ${seconds(survey.options.limits.exitMs)} after its input ended`)
  },
}
