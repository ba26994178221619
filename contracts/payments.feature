Feature: Paying for a search
  A signed payment is the only credential. The order is verify, check access, work, settle.

  Background:
    Given a metered service

  Scenario: One 402 serves both versions of x402
    When I send POST /search with `{"query": "heron"}`
    Then the status is 402
    And it reports 1 as the protocol version
    And it reports the error "X-PAYMENT header is required"
    And the quote is on "base-sepolia"
    And the quoted price is $0.01
    And the quote describes "One Wuzzy search query with onchain provenance"
    And the version 2 quote has x402Version `2`
    And the version 2 quote has accepts.0.network `"eip155:84532"`
    And the version 2 quote has accepts.0.amount `"10000"`

  Scenario: The official clients of both versions pay
    Given the global index has a page about "heron"
    When the official version 1 client pays as alice for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the answer leads with "{site}/heron"
    And the header x-payment-response is a receipt on base-sepolia for a transaction that succeeded
    When the official version 2 client pays as alice for POST /search with `{"query": "nothing matches"}`
    Then the status is 200
    And it reports no results
    And the header payment-response is a receipt on eip155:84532 for a transaction that succeeded
    And the payee has $0.02, on the chain and in the ledger

  Scenario: A bad request is never charged
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": " "}`
    Then the status is 400
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": "heron"`
    Then the status is 400
    And the error says "JSON"
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": "heron", "index": "nowhere"}`
    Then the status is 404
    And the facilitator was asked to verify 0 and to settle 0

  Scenario: A request that was cut short can be sent again with its payment
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request is sent without its last byte
    And the signed request is sent again
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A query that fails is never charged
    Given the global index has a page about "heron"
    And the setting EMBEDDING_BASE_URL is "{site}/v1"
    When alice pays for POST /search with `{"query": "heron", "mode": "vector"}`
    Then the status is 503
    And the facilitator was asked to verify 1 and to settle 0
    And the payee has $0.00, on the chain and in the ledger

  Scenario: The search of a wallet that has just paid begins while the facilitator is asked, and its outcome waits
    Given the global index has a page about "heron"
    And the setting EMBEDDING_BASE_URL is "{site}/v1"
    And alice has paid for POST /search with `{"query": "heron"}`
    And the facilitator hangs before it verifies
    When alice signs a payment for POST /search with `{"query": "heron", "mode": "vector"}`
    And the signed request reaches the facilitator and waits there
    Then a query reaches the embedding service
    When alice sends every cent to someone else
    And the facilitator carries on
    Then the status is 402
    And nothing was delivered
    And the payee has $0.01, on the chain and in the ledger

  Scenario: No search begins for a stranger, a forger, or a wallet whose last payment failed
    Given the global index has a page about "heron"
    And the setting EMBEDDING_BASE_URL is "{site}/v1"
    And bob has paid for POST /search with `{"query": "heron"}`
    When broke pays for POST /search with `{"query": "heron", "mode": "vector"}`
    Then the status is 402
    When alice signs a payment that is drawn on bob for POST /search with `{"query": "heron", "mode": "vector"}`
    And the signed request is sent
    Then the status is 402
    When bob sends every cent to someone else
    And bob pays for POST /search with `{"query": "heron"}`
    Then the status is 402
    And nothing was delivered
    When bob pays for POST /search with `{"query": "heron", "mode": "vector"}`
    Then the status is 402
    And no query has reached the embedding service

  Scenario: A payment for an outdated price is corrected once under its nonce, and then buys nothing
    Given the setting X402_PRICE is "0.02"
    When alice signs a payment for POST /search with `{"query": "heron"}`
    Given the setting X402_PRICE is "0.01"
    When the signed request is sent
    Then the error says "sign for exactly the price"
    When bob forges a correction of it for POST /search with `{"query": "heron"}`
    Then the error says "not valid"
    When alice sends a correction of it for POST /search with `{"query": " "}`
    Then the status is 400
    When that header is sent to POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 402
    And the error says "another request"
    And the payee has $0.00, on the chain and in the ledger

  Scenario: A payment that will not do gets a new quote and the reason
    When POST /search with `{"query": "heron"}` is sent with the header "x-payment: not a payment"
    Then the status is 402
    And the error says "malformed"
    And the quoted price is $0.01
    When broke pays for POST /search with `{"query": "heron"}`
    Then the status is 402
    And the error says "insufficient"
    When alice signs a payment that is a millionth short for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the error says "sign for exactly the price"
    When alice signs a payment that is a millionth over for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the error says "sign for exactly the price"
    When alice signs a payment that is expired for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the error says "expired"
    And the facilitator was asked to verify 1 and to settle 0

  Scenario: An answer can be fetched again for a day, and the payment is remembered for good
    When alice pays for POST /search with `{"query": "heron"}`
    And the response is put aside
    And the signed request is sent again
    Then the response equals the one put aside
    When broke pays for POST /search with `{"query": "heron"}`
    And alice pays for POST /search with `{"query": "egret"}`
    And 2 days go by for the ledger
    Then the ledger comes to hold 2 payments and 0 answers
    When the signed request is sent again
    Then the status is 402
    And the error says "has been spent"
    And the payee has $0.02, on the chain and in the ledger

  Scenario: A header that is rebuilt from the chain neither reads an answer nor closes it
    Given the setting X402_SETTLE_TIMEOUT_MS is "4000"
    And the facilitator's next settlement is lose-reply
    And the node hangs
    When the official version 2 client signs as alice for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the status is 503
    When a stranger rebuilds the header and guesses at the queries heron, crane, stork, egret
    Then every guess gets the same 402
    When the facilitator and the node recover, losing what was waiting
    Then the ledger comes to show the payment as settled
    When a stranger rebuilds the header and guesses at the queries heron, crane, stork, egret
    Then every guess gets the same 402
    When the signed request is sent again
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario Outline: A version 1 answer about a private index always takes its payer's sign-in: <route>
    Given a manual with no sitemap, whose pages link to each other
    And alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 3, "readPolicy": "allowlist"}`
    And the paid work has been done
    When alice signs a payment in version 1 for POST <route> with `<body>`
    And the signed request is sent
    Then the status is <status>
    When the signed request is sent again
    Then the status is 402
    And the error says "rather than pay again"
    And nothing was delivered
    When the official version 2 client collects as alice for POST <route> with `<body>`
    Then the status is <status>
    And the payee has <takings>, on the chain and in the ledger

    Examples:
      | route              | body                                                   | status | takings |
      | /indexes/docs/urls | {"maxPages": 1}                                        | 200    | $0.08   |
      | /indexes           | {"urls": ["{site}/manual/"], "visibility": "unlisted"} | 201    | $0.08   |
      | /search            | {"query": "reef", "includeOwn": true}                  | 200    | $0.07   |
      | /contents          | {"urls": ["{site}/manual/"], "includeOwn": true}       | 200    | $0.07   |
      | /changes           | {"index": "docs", "since": "1d"}                       | 200    | $0.07   |

  Scenario: No sign-in is needed to fetch again a public answer in version 1, or a private one in version 2
    When alice signs a payment in version 1 for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the signed request gets the same answer again
    When alice signs a payment in version 2 for POST /indexes with `{"urls": ["{site}/a"], "visibility": "unlisted"}`
    And the signed request is sent
    And the signed request is sent again
    Then the status is 201

  Scenario Outline: A version 1 answer that was <fate> takes its payer's sign-in after three wrong guesses
    Given the setting X402_SETTLE_TIMEOUT_MS is "<wait>"
    And the facilitator's next settlement is <fault>
    And the node hangs
    When alice signs a payment in version 1 for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the status is <status>
    When the facilitator and the node recover, losing what was waiting
    Given the setting X402_SETTLE_TIMEOUT_MS is ""
    When a stranger rebuilds the header and guesses at the queries crane, stork
    And a stranger rebuilds the header and guesses at the queries egret, heron, ibis
    Then every guess gets the same 402
    When the signed request is sent again
    Then the status is 402
    And the error says "sign-in"
    When the signed request is sent with a malformed sign-in
    Then the status is 402
    And the error says "rather than pay again"
    When the official version 2 client collects as bob for POST /search with `{"query": "heron"}`
    Then the status is 402
    And nothing was delivered
    When the official version 2 client collects as alice for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the header x-payment-response is a receipt on base-sepolia for a transaction that succeeded
    And the payee has $0.01, on the chain and in the ledger

    Examples:
      | fate       | fault      | wait  | status |
      | sent       | none       | 90000 | 200    |
      | never sent | lose-reply | 4000  | 503    |

  Scenario: A buyer's own slip closes nothing
    When alice pays for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": "crane"}`
    Then the status is 402
    When the signed request is sent again
    Then the status is 200

  Scenario: With the meter off a search is free
    Given the setting X402_ENABLED is "false"
    When I send POST /search with `{"query": "heron"}`
    Then the status is 200
    And it reports the searched index "global"

  Scenario: The payee must be set, and that is said before any database is tried
    Given the setting X402_ENABLED is ""
    And the setting X402_PAY_TO is ""
    And the setting DATABASE_URL is "postgres://app@127.0.0.1:9/app"
    When I run `wuzzy-api`
    Then it fails with one line that says "X402_PAY_TO: not set" and "set it to the wallet"

  @mainnet @manual
  Scenario: A real payment on Base through Coinbase's facilitator
    Given a service on Base with a CDP API key
    When a wallet with real USDC pays for a search
    Then the receipt's transaction shows the transfer on Basescan
