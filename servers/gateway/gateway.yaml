# yaml-language-server: $schema=../../packages/gateway/config.schema.json
name: sample-gateway
title: Bulkhead gateway

listen:
  port: ${PORT}
  publicUrl: http://127.0.0.1:${PORT}/mcp

auth:
  # Hosts get their tokens from the gateway, which sends people to the company's provider to sign in.
  proxy:
    upstream:
      issuer: ${ISSUER}
      clientId: gateway
      clientSecret: ${CLIENT_SECRET}
    scopes:
      read: Look at orders and customers
      write: Change orders and customers
    clients:
      - { id: assistant, name: Assistant, redirectUris: ["http://127.0.0.1/callback"] }
      - { id: operations, name: Operations agent, redirectUris: ["http://127.0.0.1/callback"] }
    registration: true
    limits: { accessTokenMs: 3600000 }
  # The assistant, like any client that registers itself, only reads, whoever is signed in.
  clientProfiles:
    "*": { readOnly: true }
    operations: {}

console:
  roles: [admin]
  tenants: [acme]

store: state/store.sqlite
# In production leave firstSeen out, review with `bulkhead pins`, and commit the lock file.
pins: { file: pins.lock.json, firstSeen: accept }
approvals: { waitMs: 0 }
search: true

servers:
  orders:
    openapi: orders.openapi.yaml
    baseUrl: ${ORDERS_URL}
    credential: ${ORDERS_KEY}
    owner: fulfilment
    tenants: [acme]
    scopes: [read]
    tools:
      "GET *": { cacheMs: 5000 }
      refund_order:
        scopes: [write]
        arguments:
          amount: { maximum: 500 }
        approval:
          when: { amount: { minimum: 100 } }
        quotas: [{ limit: 50, per: tenant }]
      delete_order:
        scopes: [write]
        roles: [admin]
        addresses: [127.0.0.0/8]
        approval: { roles: [admin] }

  crm:
    url: ${CRM_URL}
    # Its tools' names already start with crm_.
    prefix: ""
    credential:
      grant: client-credentials
      issuer: ${ISSUER}
      clientId: gateway
      clientSecret: ${CLIENT_SECRET}
      resource: ${CRM_URL}
      scopes: [crm:read, crm:write]
    owner: crm-team
    # The gateway's account at the CRM belongs to this tenant.
    tenants: [acme]
    scopes: [read]
    tools:
      crm_search_customer: { risk: read }
      crm_get_customer:
        risk: read
        redaction: { personal: [phone] }
      crm_add_note:
        risk: write
        scopes: [write]
        rateLimits: [{ limit: 30 }]

  everything:
    command: node
    args: ["${EVERYTHING}", stdio]
    # It sees its own code, and has no network.
    sandbox: { read: ["${MODULES}"] }
    # These tools keep nothing between calls.
    shared: share-one-instance
    limits: { startMs: 30000 }
    owner: platform
    tools:
      echo: { risk: read }
      get-sum: { risk: read }
      trigger-long-running-operation: { risk: read, deadlineMs: 30000 }
