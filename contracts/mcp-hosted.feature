Feature: The MCP tools at one URL
  POST /mcp has no sessions. With the meter on, a call is paid for over x402, through the same ledger as any request.

  Scenario: It speaks streamable HTTP, with the handshake and without
    Then POST /mcp answers so:
      |                                                                       | {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}}} | 200 | "protocolVersion":"2025-06-18" |
      |                                                                       | {"id": 1, "method": "initialize", "params": {"protocolVersion": "1999-01-01", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}}} | 200 | "protocolVersion":"2025-11-25" |
      |                                                                       | {"method": "notifications/initialized"}                                     | 202 |                         |
      | mcp-protocol-version=2025-11-25                                       | {"id": 1, "method": "tools/list"}                                           | 200 | commission_index        |
      | mcp-protocol-version=2025-11-25 mcp-session-id=old                    | {"id": "a", "method": "ping"}                                               | 200 | "id":"a"                |
      | mcp-protocol-version=2025-11-25                                       | {"id": 1, "method": "no/such"}                                              | 200 | -32601                  |
      |                                                                       | {"id": 1, "method": "tools/call", "params": {"name": "rm"}}                 | 200 | -32602                  |
      | mcp-protocol-version=1999-01-01                                       | {"id": 1, "method": "tools/list"}                                           | 400 | "supported":[           |
      | mcp-protocol-version=2026-07-28 mcp-method=server/discover            | {"id": 1, "method": "server/discover", "params": {META}}                    | 200 | every call is free      |
      | mcp-protocol-version=2026-07-28 mcp-method=tools/call mcp-name=search | {"id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "a"}, META}} | 200 | "resultType":"complete" |
      | mcp-protocol-version=2026-07-28 mcp-method=tools/call mcp-name=read   | {"id": 1, "method": "tools/call", "params": {"name": "search", META}}       | 400 | -32020                  |
      | mcp-protocol-version=2026-07-28                                       | {"id": 1, "method": "tools/list", "params": {META}}                         | 400 | -32020                  |
      | mcp-method=tools/list                                                 | {"id": 1, "method": "tools/list", "params": {META}}                         | 400 | -32020                  |
      | mcp-protocol-version=2026-07-28 mcp-method=no/such                    | {"id": 1, "method": "no/such", "params": {META}}                            | 404 | -32601                  |
      |                                                                       | [{"id": 1, "method": "ping"}]                                               | 400 | -32600                  |
      |                                                                       | {"id": 1,                                                                   | 400 | -32700                  |
    When I send GET /mcp
    Then the status is 405
    When I send DELETE /mcp
    Then the status is 405

  Scenario: Another site's page is refused, even by a metered service
    Given a metered service
    Then POST /mcp answers so:
      | origin=https://other.example                   | {"id": 1, "method": "ping"} | 403 | other sites |
      | origin=http://other.example host=other.example | {"id": 1, "method": "ping"} | 403 | other sites |
      | origin={api}                                   | {"id": 1, "method": "ping"} | 200 | result      |

  Scenario: A payment buys one call, which can be repeated for nothing
    Given the global index has a page about "heron"
    And a metered service
    When anyone calls the hosted search with `{"query": "heron"}`
    Then the tool asks for $0.01, saying "payment is required"
    When alice calls the hosted search with `{"query": "heron", "top_k": 3}`
    Then the tool says "1 result. Paid $0.01."
    And the result's _meta has `"x402/payment-response":{"success":true`
    And another API process gives the same result for that call, with its arguments in another order
    When that payment is sent to the hosted search with `{"query": "egret", "top_k": 3}`
    Then the tool asks for $0.01, saying "has been spent"
    When that payment is sent to the hosted read with `{"url": "{site}/heron"}`
    Then the tool asks for $0.01, saying "has been spent"
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A failed call is not charged, and its payment serves no other
    Given the global index has a page about "heron"
    And a metered service
    When alice calls the hosted read with `{"url": "{site}/egret"}`
    Then the tool fails with "commission_index"
    And the result's _meta has `"wuzzy/status":404`
    When that payment is sent to the hosted read with `{"url": "{site}/heron"}`
    Then the tool asks for $0.01, saying "another request"
    When alice calls the hosted read with `{"url": "{site}/heron", "section": "Nests"}`
    Then the tool fails with "outline"
    When broke calls the hosted search with `{"query": "heron"}`
    Then the tool asks for $0.01, saying "not valid"
    When the hosted search is called with `{"query": "heron"}` and the payment `{"x402Version": 2}`
    Then the tool asks for $0.01, saying "malformed"
    Given the facilitator's next settlement is refuse
    When alice calls the hosted search with `{"query": "heron"}`
    Then the tool asks for $0.01, saying "could not be settled"
    And the payee has $0, on the chain and in the ledger

  Scenario: A payment in doubt is not asked for again
    Given the global index has a page about "heron"
    And a metered service
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlement is error
    When alice calls the hosted search with `{"query": "heron"}`
    Then the tool fails with "the same x402 payment"
    And the tool does not say "accepts"
    And the result's _meta has `"wuzzy/status":503`
    Given the setting X402_SETTLE_TIMEOUT_MS is "60000"
    When that payment is sent to the hosted search with `{"query": "heron"}`
    Then the tool says "{site}/heron"
    And the payee has $0.01, on the chain and in the ledger

  Scenario: Free search has one allowance, and covers the global index alone
    Given the global index has a page about "heron"
    And a metered service
    And the setting WEB_SEARCH_ENABLED is "true"
    And the setting WEB_SEARCH_RATE_LIMIT is "2"
    And the setting WEB_SEARCH_RATE_WINDOW_MS is "3600000"
    And alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/heron"]}`
    When anyone calls the hosted search with `{"query": "heron", "indexes": ["global", "docs"]}`
    Then the tool asks for $0.01, saying "payment is required"
    When anyone calls the hosted search with `{"query": "heron", "url_prefix": "{site}/h"}`
    Then the tool says "1 result. Free"
    When I send POST /web-search with `{"query": "heron"}`
    Then the status is 200
    When anyone calls the hosted search with `{"query": "heron"}`
    Then the tool asks for $0.01, saying "payment is required"

  Scenario: The global index is known by the slug that the operator gave it
    Given the global index has a page about "heron"
    And a metered service
    And the setting WEB_SEARCH_ENABLED is "true"
    And the setting WUZZY_GLOBAL_INDEX_SLUG is "birds"
    When anyone calls the hosted search with `{"query": "heron", "index": "birds"}`
    Then the tool says "1 result. Free"
    When anyone calls the hosted search with `{"query": "heron", "index": "global"}`
    Then the tool fails with "no such index"
    When the buyer runs `sites`
    Then it prints "1 page"

  Scenario: A private index answers its owner by default, and nobody else
    Given a metered service
    And a manual with no sitemap, whose pages link to each other
    And a worker is waiting for paid work
    When alice calls the hosted commission_index with `{"urls": ["{site}/manual/reefing"], "private": true, "name": "Secret"}`
    Then the tool says "The index is ready"
    When alice calls the hosted search with `{"query": "reef"}`
    Then the tool says "eighteen knots"
    When alice calls the hosted read with `{"url": "{site}/manual/reefing"}`
    Then the tool says "eighteen knots"
    When alice calls the hosted list_indexes with `{"mine": true}`
    Then the tool says "{slug} [yours]"
    When bob calls the hosted search with `{"query": "reef", "index": "{slug}"}`
    Then the tool fails with "may not"
    When bob calls the hosted read with `{"url": "{site}/manual/reefing"}`
    Then the tool fails with "none of these pages"
    When bob calls the hosted changes with `{"since": "1d", "index": "{slug}"}`
    Then the tool fails with "may not"
    When bob calls the hosted update_index with `{"index": "{slug}", "refresh": true}`
    Then the tool fails with "only the owner"
    When anyone calls the hosted index_status with `{"index": "{slug}"}`
    Then the tool says "1 page"
    And the tool does not say "{site}"
    When bob calls the hosted index_status with `{"index": "{slug}", "mine": true}`
    Then the tool says "1 page"
    And the tool does not say "{site}"
    When alice calls the hosted index_status with `{"index": "{slug}", "mine": true}`
    Then the tool says "Covers {site}/manual/"
    When anyone calls the hosted list_indexes with `{}`
    Then the tool does not say "Secret"
    And the payee has $0.04, on the chain and in the ledger

  Scenario: The owner of a private index is told why a page failed
    Given a metered service
    And a worker is waiting for paid work
    When alice calls the hosted commission_index with `{"urls": ["{site}/gone"], "private": true}`
    Then the tool says "{site}/gone"

  Scenario: A check that comes to no verdict is not charged
    Given a service that has indexed a documentation site
    And buyers must pay for it
    And a metered service
    When alice calls the hosted verify with `{"url": "{site}/docs/logs"}`
    Then the tool fails with "no proof to check yet"
    Given the operator has attested what buyers see
    And the setting BASE_RPC_URL is "{site}/no-node"
    When alice calls the hosted verify with `{"url": "{site}/docs/logs"}`
    Then the tool fails with "the chain's node is unavailable"
    And the result's _meta has `"wuzzy/status":503`
    And the payee has $0, on the chain and in the ledger

  Scenario Outline: A repeated <tool> gives no text that has been erased since, and costs no more
    Given a service that has indexed a documentation site
    And buyers must pay for it
    And a metered service
    And the operator has attested what buyers see
    When alice calls the hosted <tool> with `<arguments>`
    Then the tool says "<text>"
    When I run `wuzzy-cli remove --erase --yes {site}/docs/logs`
    And that payment is sent to the hosted <tool> with `<arguments>`
    Then the tool <outcome>
    And the tool does not say "<text>"
    And the payee has $0.01, on the chain and in the ledger

    Examples:
      | tool   | arguments                        | text        | outcome                        |
      | search | {"query": "read event logs"}     | block range | says "Paid $0.01"              |
      | read   | {"url": "{site}/docs/logs"}      | block range | fails with "removed this page" |
      | verify | {"url": "{site}/docs/logs"}      | Proved:     | fails with "removed this page" |

  Scenario: An index that is shared with a wallet does not get into its default search
    Given a metered service
    And a manual with no sitemap, whose pages link to each other
    And bob has paid for POST /indexes with `{"urls": ["{site}/manual/reefing"], "readPolicy": "allowlist", "allowlist": ["{alice}"]}`
    And the paid work has been done
    When alice calls the hosted search with `{"query": "reef"}`
    Then the tool says "Nothing matched"
    When alice calls the hosted search with `{"query": "reef", "index": "{slug}"}`
    Then the tool says "eighteen knots"

  Scenario: A free check cannot make the server ask its node without limit
    Given a service that has indexed a documentation site
    And buyers must pay for it
    And the setting X402_ENABLED is "false"
    And the operator has attested what buyers see
    When the hosted verify is given a result with 101 passages, each under another attestation
    Then the tool fails with "over 100 attestations"

  Scenario: No tool has the server fetch an address of the caller's choice
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    When anyone calls the hosted commission_index with `{"sitemap": "{site}/sitemap.xml"}`
    Then the tool fails with "give site and max_pages"
    When anyone calls the hosted verify with `{"url": "{site}/page", "live": true}`
    Then the tool fails with "leave out live"
    When anyone calls the hosted read with `{"url": "{site}/page"}`
    Then the tool fails with "none of these pages"
    And nothing has asked the site for /robots.txt
    And nothing has asked the site for /sitemap.xml
    And nothing has asked the site for /page

  Scenario: `up` prints the line to paste
    Given a new installation with default settings
    And the setting SEARCH_MODE is "lexical"
    When I start `up`
    Then the MCP address that it printed answers a search

  Scenario: A read covers all of a wallet's indexes, and a search says how many it left out
    Given a metered service
    And a manual with no sitemap, whose pages link to each other
    And alice has paid for POST /indexes with `{"name": "Oldest", "urls": ["{site}/manual/reefing"]}`
    And alice has commissioned 8 indexes of /manual/sails
    And the paid work has been done
    When alice calls the hosted search with `{"query": "reef"}`
    Then the tool says "eighteen knots"
    And the tool does not say "left out"
    Given alice has paid for POST /indexes with `{"name": "Newest", "urls": ["{site}/blog/regatta"]}`
    And the paid work has been done
    When alice calls the hosted search with `{"query": "reef"}`
    Then the tool says "left out the oldest 1 of your indexes"
    When alice calls the hosted read with `{"url": "{site}/manual/reefing"}`
    Then the tool says "eighteen knots"
    When alice pays for POST /contents with `{"urls": ["{site}/manual/reefing", "{site}/blog/regatta"], "includeOwn": true}`
    Then the answer has `{"index": "newest,oldest", "missing": []}`
