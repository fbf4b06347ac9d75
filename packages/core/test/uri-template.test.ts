import { UriTemplate } from "@modelcontextprotocol/server"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { templateMatcher } from "../src/define/uri-template.ts"

const EXPRESSIONS = ["{x}", "{x*}", "{+x}", "{+x*}", "{#x}", "{.x}", "{/x}", "{/x*}", "{?x}", "{?x,y}", "{&x}"]
const parts = fc.array(fc.constantFrom(...EXPRESSIONS, "a", "-", "/", ".", ","), { minLength: 1, maxLength: 5 })
const values = fc.string({ unit: fc.constantFrom(..."aaa-/.,&=\n"), minLength: 1, maxLength: 4 })

test("it matches and splits as the SDK does", () => {
  let matched = 0
  const property = fc.property(parts, fc.array(values, { minLength: 5, maxLength: 5 }), (chosen, given) => {
    const template = `s://${chosen.map((part, index) => part.replace(/[xy]/g, `$&${index}`)).join("")}`
    const filled = chosen.map((part, index) => {
      if (/^\{[?&]/.test(part)) return `${part[1]}x${index}=${given[index]}${part.includes("y") ? `&y${index}=a` : ""}`
      return part.replace(/\{([./]?).*/, (_, operator) => operator + given[index])
    })
    const uri = `s://${filled.join("")}`
    const expected = new UriTemplate(template).match(uri) ?? undefined
    if (expected) matched++
    expect(templateMatcher(template)(uri)).toEqual(expected)
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
  expect(matched).toBeGreaterThan(500)
})

test.each([
  ["s://données/{id}", "s://donn%C3%A9es/a%2Fb", { id: "a/b" }],
  ["s://données/{id}", "s://données/7", { id: "7" }],
  ["s://{ids*}", "s://a%2Cb,c", { ids: ["a,b", "c"] }],
  ["s://{id}", "s://%E0", undefined],
  ["s://{id}", "", undefined],
])("%s and %s", (template, uri, variables) => {
  expect(templateMatcher(template)(uri)).toEqual(variables)
})

test("a long URI that nearly matches is turned down without trying every split", () => {
  expect(templateMatcher("s://{a}-{b}-{c}-{d}-{e}-{f}")(`s://${"a-".repeat(4000)}/`)).toBeUndefined()
})

test.each(["s://{a,b}", "s://{a:3}", "s://{;a}", "s://{a"])("%s is refused when it is defined", (template) => {
  expect(() => templateMatcher(template)).toThrow(TypeError)
})
