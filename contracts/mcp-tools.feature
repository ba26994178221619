Feature: A model indexes a library and keeps it fresh
  The tools are the same in `wuzzy-agent mcp` and at POST /mcp.

  Background:
    Given a manual with no sitemap, whose pages link to each other

  Scenario: One call indexes a manual from its front page, and the next answers a question from it
    Given a service that works on orders for a documentation site
    And buyers must pay for it
    And the buyer has been sent $5.00
    When a model calls commission_index with `{"site": "{site}/manual/", "maxPages": 10, "refreshEvery": "1w", "name": "Skiff"}`
    Then the tool says "Commissioned up to 10 pages. Paid $0.20"
    And the tool says "Balance: 7 pages"
    And the tool says "Only its owner may read it"
    And the tool says "The index is ready"
    When a model calls search with `{"query": "when should I take in a reef"}`
    Then the tool says "eighteen knots"
    When a model calls list_indexes with `{}`
    Then the tool says "{site}/manual/ (Skiff): 3 pages"
    And the tool says "{slug} [yours] [unlisted] [allowlist]"
    And nothing has asked the site for /blog/regatta
    And the buyer is left with $4.79

  Scenario: The same two calls at the hosted server
    Given a metered service
    And a worker is waiting for paid work
    When alice calls the hosted commission_index with `{"site": "{site}/manual/", "max_pages": 3}`
    Then the tool says "The index is ready"
    When alice calls the hosted search with `{"query": "when should I take in a reef"}`
    Then the tool says "eighteen knots"
    When anyone calls the hosted list_indexes with `{}`
    Then the tool does not say "{slug}"
    When anyone calls the hosted index_status with `{"index": "{slug}"}`
    Then the tool does not say "{site}"
    And the payee has $0.07, on the chain and in the ledger
    When alice calls the hosted commission_index with `{"site": "{site}/manual/", "max_pages": 3, "private": false}`
    And anyone calls the hosted index_status with `{"index": "{slug}"}`
    Then the tool says "Covers {site}/manual/ (Skiff): 3 pages"

  Scenario Outline: The same two calls at a free service, where <caller> tools
    Given a service that works on orders for a documentation site
    When <caller> commission_index with `{"site": "{site}/manual/", "max_pages": 3}`
    Then the tool says "This service checks no wallet"
    And the tool does not say "Only its owner"
    When <caller> search with `{"query": "when should I take in a reef"}`
    Then the tool says "eighteen knots"
    When <caller> list_indexes with `{}`
    Then the tool says "[allowlist]"
    When <caller> commission_index with `{"urls": ["{site}/blog/regatta"], "private": true}`
    And <caller> list_indexes with `{}`
    Then the tool does not say "{slug}"
    When <caller> search with `{"query": "regatta"}`
    Then the tool does not say "We came last"

    Examples:
      | caller                  |
      | a model calls           |
      | anyone calls the hosted |

  Scenario: Under `up`, an index that was asked to be private is searched and listed too
    Given a new installation with default settings
    And the setting SEARCH_MODE is "lexical"
    And the setting WUZZY_ALLOW_PRIVATE is "true"
    When I start `up`
    And anyone calls the hosted commission_index with `{"site": "{site}/manual/", "max_pages": 3, "private": true}`
    Then the tool says "The index is ready"
    When anyone calls the hosted search with `{"query": "when should I take in a reef"}`
    Then the tool says "eighteen knots"
    When anyone calls the hosted list_indexes with `{}`
    Then the tool says "{slug} [unlisted]"

  Scenario: An index is topped up, extended and refreshed, and its changes can be read
    Given a service that works on orders for a documentation site
    And buyers must pay for it
    And the buyer has been sent $5.00
    When a model calls commission_index with `{"site": "{site}/manual/"}`
    Then the tool fails with "give max_pages"
    When a model calls commission_index with `{"site": "{site}/manual/", "max_pages": 2, "name": "Skiff"}`
    Then the tool says "update_index with max_pages"
    When a model calls update_index with `{"index": "{slug}", "max_pages": 5}`
    Then the tool says "3 pages,"
    When a model calls update_index with `{"index": "{slug}", "site": "{site}/blog/regatta", "max_pages": 1}`
    Then the tool says "4 pages,"
    Given the model notes the time
    And the documentation site rewrites /manual/reefing
    When a model calls update_index with `{"index": "{slug}", "refresh": true}`
    Then the tool says "Updated. Free."
    When a model calls changes with `{"index": "{slug}", "since": "{then}"}`
    Then the tool says "1 change. Paid $0.01"
    And the tool says "> +None of this was here before."
    When a model calls read with `{"url": "{site}/manual/reefing", "as_of": "{then}"}`
    Then the tool says "eighteen knots"
    When a model calls read with `{"url": "{site}/manual/reefing", "query": "none"}`
    Then the tool says "None of this was here before."
    When a model calls read with `{"url": "{site}/manual/reefing", "as_of": "2001-01-01"}`
    Then the tool fails with "none of these pages"
    And the buyer is left with $4.81

  Scenario: After a refresh, a part of a page is not taken from the copy that was bought before
    Given a service that works on orders for a documentation site
    And buyers must pay for it
    And the buyer has been sent $5.00
    When a model calls commission_index with `{"site": "{site}/manual/", "max_pages": 9, "name": "Skiff", "private": false}`
    And a model calls read with `{"url": "{site}/manual/reefing"}`
    Then the tool says "eighteen knots"
    When the buyer runs `read {site}/manual/reefing`
    Then it prints "eighteen knots"
    Given the documentation site rewrites /manual/reefing
    When a model calls update_index with `{"index": "skiff", "refresh": true}`
    Then the tool says "Updated."
    When a model calls index_status with `{"index": "skiff", "wait_seconds": 45}`
    And a model calls read with `{"url": "{site}/manual/reefing", "max_bytes": 5000}`
    Then the tool says "None of this was here before."
    When a model calls read with `{"url": "{site}/manual/reefing", "query": "none"}`
    Then the tool says "Free."
    When the buyer runs `append skiff --refresh --wait`
    And the buyer runs `read {site}/manual/reefing --max-bytes 5000`
    Then it prints "None of this was here before."

  Scenario: A model proves a quotation from what it has found, for nothing
    Given a service that has indexed a documentation site
    And buyers must pay for it
    And the buyer has been sent $5.00
    And the operator has attested what buyers see
    When a model calls search with `{"query": "read event logs"}`
    And a model calls prove with `{"url": "{site}/docs/logs", "quote": "with a dice range"}`
    Then the tool fails with "has those words"
    When a model calls verify with `{"url": "{site}/docs/logs"}`
    Then the tool says "1 of 1 result passed. The text is proved."
    And the tool says "Proved: "
    When a model calls prove with `{"url": "{site}/docs/logs#top", "quote": "with a block range"}`
    And the proof that the tool gave is kept as proof.json
    And the buyer runs `verify proof.json`
    Then it exits 0
    And it prints "> with a block range"
    And the buyer is left with $4.99

  Scenario: The hosted server sells a proof, and charges nothing when it has none
    Given a service that has indexed a documentation site
    And buyers must pay for it
    And a metered service
    When alice calls the hosted prove with `{"url": "{site}/docs/logs", "quote": "with a block range"}`
    Then the tool fails with "no proof"
    Given the operator has attested what buyers see
    When alice calls the hosted prove with `{"url": "{site}/docs/logs", "quote": "with a dice range"}`
    Then the tool fails with "has those words"
    When alice calls the hosted prove with `{"url": "{site}/docs/logs", "quote": "with a block range"}`
    Then another API process gives the same result for that call, with its arguments in another order
    When the proof that the tool gave is kept as proof.json
    And the buyer runs `verify proof.json`
    Then it exits 0
    When alice calls the hosted verify with `{"url": "{site}/docs/logs"}`
    Then the tool says "1 of 1 result passed"
    And the payee has $0.02, on the chain and in the ledger
    And a new backup holds "with a block range"
    When I run `wuzzy-cli remove {site}/docs/logs --erase --yes`
    Then a new backup lacks "with a block range"
