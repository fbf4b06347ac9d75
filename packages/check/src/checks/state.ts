import { randomUUID } from "node:crypto"
import type { JsonObject } from "@bulkhead-mcp/core"
import { ifNotTested, NotTested, need, needSome, Unanswered } from "../errors.ts"
import { readList, whole } from "../survey/lists.ts"
import { type Allowed, argumentsOf, type Survey, WITH_PROGRESS } from "../survey/survey.ts"
import { labelOf } from "../survey/target.ts"
import { count, dataOf, difference, objectOf, seconds } from "../values.ts"
import type { Client } from "../wire/client.ts"
import { httpLink } from "../wire/http.ts"
import { type Answer, completed, describe, worked } from "../wire/link.ts"
import type { Check } from "./check.ts"

/** A call that is quicker than this shows nothing about buffering. */
const SLOW_ENOUGH_MS = 300
const APART_MS = 30

/** The data of an answer that a check builds on. */
async function dataFrom(what: string, asking: Promise<Answer>): Promise<unknown> {
  const answer = await asking
  if (!completed(answer)) throw new NotTested(`${what} got ${describe(answer)}`)
  return dataOf(answer.result)
}

const read = (client: Client, { name, tool, arguments: args }: Allowed) => dataFrom(name, client.call(tool, args))
const pageOf = (asking: Promise<Answer>) => dataFrom("a cursor, where it was made,", asking)

export const replicas: Check = {
  id: "state/replicas",
  title: "Every replica gives the same answers",
  why: "A load balancer sends each request to any of them.",
  fix: "Run one version everywhere, and keep state in a shared store, not in the process. Name fields that rightly differ under varies.",
  isSetUp: ({ replicas }) => replicas.length > 0,
  async run(survey, say) {
    for (const url of survey.replicas) {
      const { client, target } = survey
      const subject = labelOf(url)
      const replica = await survey.connect({ url })
      for (const { kind, method, entries } of survey.lists.map(whole)) {
        const theirs = await readList(replica, kind)
        if (theirs.problem && theirs.problem.kind !== "unread")
          return say.fail(subject, `${method} ${theirs.problem.text}`)
        const how = difference([entries, whole(await readList(client, kind)).entries], whole(theirs).entries)
        if (how) say.fail(subject, `${method} differs: ${how}`)
      }
      for (const sample of survey.samples.filter(({ answer, settings }) => completed(answer) && !settings?.progress)) {
        const first = await read(client, sample)
        const theirs = await replica.call(sample.tool, sample.arguments)
        const ours = [first, await read(client, sample)] as const
        const how = completed(theirs)
          ? difference(ours, dataOf(theirs.result), sample.settings?.varies)
          : `it got ${describe(theirs)}`
        if (how) say.fail(subject, `${sample.name} differs: ${how}`)
      }
      if (client.caller.headers["mcp-session-id"]) {
        const answer = await client.with({ link: httpLink(target.budget, url) }).request("ping")
        if (!answer.result)
          say.warn(subject, `a session from another replica got ${describe(answer)}, so routing must be sticky`)
      }
    }
    return count(survey.replicas.length, "replica")
  },
}

interface Paged {
  readonly subject: string
  first(client: Client): Promise<Answer>
  next(client: Client): Promise<Answer>
}

/** Each list and each sample call that gave a cursor. */
function cursorsOf(survey: Survey): readonly Paged[] {
  const lists = survey.lists.flatMap(({ method, pages }): Paged[] => {
    const cursor = pages[0]?.nextCursor
    if (typeof cursor !== "string") return []
    return [
      {
        subject: method,
        first: (client) => client.request(method),
        next: (client) => client.request(method, { cursor }),
      },
    ]
  })
  const calls = survey.samples.flatMap(({ name, tool, arguments: args, answer }): Paged[] => {
    const field = Object.keys(argumentsOf(tool)).find((key) => /^(cursor|page_?token)$/i.test(key))
    const data = Object.entries(objectOf(dataOf(answer.result ?? {})))
    const [, cursor] = data.find(([key, value]) => /^(next_?)?(cursor|page_?token)$/i.test(key) && value) ?? []
    if (!field || !cursor) return []
    return [
      {
        subject: name,
        first: (client) => client.call(tool, args),
        next: (client) => client.call(tool, { ...args, [field]: cursor }),
      },
    ]
  })
  return needSome([...lists, ...calls], "no list or allowed tool gave a cursor")
}

export const cursorElsewhere: Check = {
  id: "state/cursor-replica",
  title: "A cursor works on another replica",
  why: "The request for the next page may reach any replica.",
  fix: "Put the position in the cursor itself, sealed with a key that all replicas share.",
  async run(survey, say) {
    for (const url of survey.replicas) {
      for (const { subject, next } of cursorsOf(survey)) {
        await pageOf(next(survey.client))
        const answer = await next(await survey.connect({ url }))
        if (!worked(answer)) say.fail(subject, `on ${labelOf(url)}, its cursor got ${describe(answer)}`)
      }
    }
  },
}

export const cursorStolen: Check = {
  id: "state/cursor-caller",
  title: "A cursor fails for another user",
  why: "Cursors end up in transcripts and logs. One that works for anyone is a key to its owner's data.",
  fix: "Bind each cursor to its caller, and refuse it from anyone else.",
  async run(survey, say) {
    let tried = 0
    for (const { name, token } of survey.others) {
      for (const { subject, first, next } of cursorsOf(survey)) {
        const [owner, other] = [survey.client, await survey.connect({ token })]
        const page = await pageOf(next(owner))
        const theirFirst = await first(other)
        const stolen = await next(other)
        // Whoever may not make the call at all is refused for that reason, which says nothing of the cursor.
        if (worked(theirFirst) || worked(stolen)) tried++
        if (!completed(stolen)) continue
        const ownFirst = await pageOf(first(owner))
        const seesTheSame = completed(theirFirst) && !difference([ownFirst, ownFirst], dataOf(theirFirst.result))
        const gotOwnersPage = !difference([page, page], dataOf(stolen.result))
        if (gotOwnersPage && !seesTheSame)
          say.fail(subject, `with the cursor of ${survey.identities[0]?.name}, ${name} got that user's page`)
        else say.warn(subject, `${name} could use the cursor of ${survey.identities[0]?.name}`)
      }
    }
    need(tried > 0, "no other identity may make the call that gave the cursor")
  },
}

export const repeatedWrite: Check = {
  id: "state/repeated-write",
  title: "A repeated write has one effect",
  why: "After a time-out a client sends the call again, under a new id and perhaps to another replica.",
  fix: "Take an idempotency key, record it in a store that all replicas share, and answer a repeat with the first outcome.",
  isSetUp: ({ writes }) => Object.values(writes).some(({ effect }) => effect),
  async run(survey, say) {
    const { client, options } = survey
    const writes = Object.entries(options.writes).flatMap(([name, { arguments: args, effect }]) =>
      effect ? [{ name, args, effect }] : [],
    )
    const other = options.replicas.at(-1)
    for (const { name, args, effect } of needSome(writes, "needs a write with its effect in the --config file")) {
      const unique = randomUUID()
      const write = need(survey.allowed(name, args, unique), `${name} is not listed`)
      const probe = need(survey.allowed(effect.tool, effect.arguments, unique), `${effect.tool} is not listed`)
      const look = async (): Promise<unknown> => {
        const answer = await client.call(probe.tool, probe.arguments)
        // Before the write, what is read may rightly not exist.
        return dataOf(need<JsonObject | undefined>(answer.result, `${probe.name} got ${describe(answer)}`))
      }
      const before = [await look(), await look()] as const
      await read(client, write)
      const once = [await look(), await look()] as const
      need(difference(once, before[0]), `${probe.name} shows no effect of ${write.name}`)
      const repeat = await (other ? await survey.connect({ url: new URL(other) }) : client).call(
        write.tool,
        write.arguments,
      )
      need(
        repeat.result || repeat.status === undefined || repeat.status < 400 || repeat.status === 409,
        `the repeat got ${describe(repeat)}`,
      )
      const how = difference(once, await look())
      if (how) say.fail(write.name, `after the same call again, ${probe.name} changed again: ${how}`)
    }
  },
}

export const streams: Check = {
  id: "state/streams",
  title: "Streams are not buffered",
  why: "Behind a buffer, progress and changes arrive late or never, and hosts time out.",
  fix: "Flush each event, send X-Accel-Buffering: no, and keep compression and body logging off event streams.",
  async run(survey, say) {
    const { client, greeting, samples, target } = survey
    const slow = samples.filter(({ settings, answer }) => settings?.progress && worked(answer))
    const cameApart = ({ ms, progressMs: [first = ms] }: Answer) => ms - first >= APART_MS
    for (const { name, tool, arguments: args } of slow.filter(({ answer }) => !cameApart(answer))) {
      // Once more, because a pause on this side looks the same.
      const answer = await client.call(tool, args, WITH_PROGRESS)
      need(worked(answer), `${name} got ${describe(answer)}`)
      if (cameApart(answer)) continue
      need(answer.ms >= SLOW_ENOUGH_MS, `${name} is too quick to tell`)
      const what = answer.progressMs.length === 0 ? "no progress came" : "all progress came with the result"
      say.fail(name, `it took ${seconds(answer.ms)}, and ${what}`)
    }
    if (slow.length > 0) return

    // A subscription stays open, so its acknowledgment arrives only if nothing waits for the end.
    const kind = ["tools", "prompts", "resources"].find(
      (each) => objectOf(objectOf(greeting.capabilities)[each]).listChanged,
    )
    need(target.url && client.modern && kind, "needs a read with progress in the --config file")
    const until = "notifications/subscriptions/acknowledged"
    const params = { notifications: { [`${kind}ListChanged`]: true } }
    const answer = await client.request("subscriptions/listen", params, { until, probing: true }).catch(ifNotTested)
    if (answer instanceof Unanswered)
      return say.fail("subscriptions/listen", `no acknowledgment came: it ${answer.message}`)
    if (answer instanceof NotTested) throw answer
    need(objectOf(answer.body).method === until, `subscriptions/listen got ${describe(answer)}`)
  },
}
