import { createKeyring } from "@bulkhead-mcp/handles"
import { expect, test } from "vitest"
import { bulkhead } from "./bulkhead.ts"

test("with no arguments it lists the commands", async () => {
  expect(await bulkhead([])).toMatchObject({ code: 0, stdout: expect.stringContaining("key") })
})

test.each([
  [["key", "--nonsense\u001b[2J"], /^bulkhead: .*--nonsense\\u001b.*bulkhead key --help\n$/s],
  [["new", "notes"], /^bulkhead: Choose a topology.*--topology stateless/s],
])("the mistake %j exits with 2, and its cause comes first, on stderr alone", async (args, cause) => {
  expect(await bulkhead(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(cause) })
})

test("key prints a key that a keyring takes", async () => {
  const { stdout } = await bulkhead(["key"])
  expect(createKeyring([stdout]).derive("test")).toHaveLength(1)
})
