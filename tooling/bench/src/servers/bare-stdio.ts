// The ceiling on stdio: parse a line, run the tool and answer, with no protocol checks and no validation.
import { bareAnswer } from "../kit/workload.ts"

let partial = ""
process.stdin.setEncoding("utf8").on("data", async (chunk) => {
  const lines = (partial + chunk).split("\n")
  partial = lines.pop() as string
  const answers = await Promise.all(lines.map((line) => bareAnswer(JSON.parse(line))))
  process.stdout.write(answers.map((answer) => `${JSON.stringify(answer)}\n`).join(""))
})
