import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { SpanKind, trace } from "@opentelemetry/api"
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace"
import { expect, onTestFinished, test } from "vitest"
import { listen, read, scratch, startGateway, startUpstream, tool } from "./support.ts"

test("a request to a server has a client span beneath the call's, and carries that span's context", async () => {
  const exporter = new InMemorySpanExporter()
  trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] }))
  onTestFinished(() => trace.disable())
  const { url } = await startUpstream({ tools: [tool("trace", (_args, { meta }) => meta.traceparent)] })
  const baseUrl = await listen(({ headers }, response) => response.end(headers.traceparent))
  const openapi = join(scratch(), "api.json")
  writeFileSync(openapi, JSON.stringify({ openapi: "3.1.0", paths: { "/t/{id}": { get: { operationId: "trace" } } } }))
  const servers = { mcp: { url, tools: { trace: read } }, rest: { openapi, baseUrl, tools: ["*"] } }
  const client = await (await startGateway({ servers })).as()
  const spanNamed = (name) => exporter.getFinishedSpans().find((span) => span.name === name)

  for (const [backend, name, address] of [
    ["mcp", "tools/call trace", url],
    ["rest", "GET /t/{id}", baseUrl],
  ]) {
    const received = await client.say(`${backend}_trace`, { id: "7" })
    const span = spanNamed(name)
    const attributes = { "bulkhead.backend": backend, "server.port": Number(new URL(address).port) }
    expect(span).toMatchObject({ kind: SpanKind.CLIENT, attributes })
    expect(span.parentSpanContext.spanId).toBe(spanNamed(`tools/call ${backend}_trace`).spanContext().spanId)
    expect(received).toContain(span.spanContext().spanId)
  }
})
