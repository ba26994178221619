Feature: The ways in which x402 loses money
  Each is tried against the official facilitator. Settlements that fail or end unknown are in
  settlement.feature.

  Background:
    Given a metered service

  Scenario: Verifying reserves nothing, so a payment is claimed first
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And ten copies of the signed request are sent at once to two API processes
    Then every copy gets the same 200 and the same receipt
    And the facilitator was asked to verify 1 and to settle 1
    When the header's hex is put in upper case
    And that header is sent to POST /search with `{"query": "egret"}`
    Then the status is 402
    And the error says "another request"
    When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And ten copies of the signed request are sent at once to two API processes
    Then every copy gets the same 201 and the same receipt
    And the catalog's slugs are global, docs
    And the facilitator was asked to verify 2 and to settle 2
    And the payee has $0.03, on the chain and in the ledger

  Scenario: A signature names no request, so a header that has been seen deletes nothing
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And bob has paid for POST /indexes with `{"name": "Bob", "readPolicy": "allowlist", "urls": ["{site}/a"]}`
    When alice pays for POST /search with `{"query": "heron", "index": "bob"}`
    Then the status is 403
    And neither the log nor the ledger holds the signature
    When that header is sent to DELETE /indexes/docs
    Then the status is 402
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": ""}`
    Then the status is 400
    When that header is sent to DELETE /indexes/docs
    Then the status is 402
    And the catalog's slugs are global, docs, bob

  Scenario: The header that deleted an index buys nothing, and deletes no namesake
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When alice proves a wallet by payment for DELETE /indexes/docs
    Then the status is 200
    When that header is sent to POST /search with `{"query": "heron"}`
    Then the status is 402
    When the official version 2 client pays as alice for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the signed request is sent again
    Then the status is 402
    And the catalog's slugs are global, docs

  Scenario: An authorization may not last for ever
    When alice signs a payment that is good for a year for POST /search with `{"query": "heron"}`
    And the signed request is sent
    Then the status is 402
    And the error says "validBefore"

  Scenario: Only our own terms and typed fields reach the facilitator
    When alice signs a payment that is made out to bob for POST /search with `{"query": "heron"}`
    And the header's accepted.payTo is changed to `"{bob}"`
    And the signed request is sent
    Then the status is 402
    And the error says "another wallet"
    When alice signs a payment that is drawn on bob for POST /search with `{"query": "heron"}`
    And the header's payload.permit2Authorization is changed to `{"from": "{alice}"}`
    And the signed request is sent
    Then the status is 402
    And the error says "signature"
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the header's accepted.payTo is changed to `"{carol}"`
    And the signed request is sent
    Then the status is 200
    And the facilitator never saw "permit2"
    And the facilitator never saw "{carol}"
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A smart wallet pays, owns and signs in
    When the official version 2 client pays as walletOwner from the smart wallet for POST /indexes with `{"urls": ["{site}/a"]}`
    Then the status is 201
    And the payee has $0.02, on the chain and in the ledger
    When the official version 2 client signs in as bob from the smart wallet for DELETE /indexes/{id}
    Then the status is 402
    When the official version 2 client signs in as walletOwner from the smart wallet for DELETE /indexes/{id}
    Then the status is 200

  Scenario: Behind a proxy the quote names the public URL, and nothing is cached
    Given the setting WUZZY_PUBLIC_URL is "https://wuzzy.example/api/"
    When POST /search with `{"query": "heron"}` is sent with the header "x-forwarded-host: other.example"
    Then the quote is for "https://wuzzy.example/api/search"
    And the version 2 quote has resource.url `"https://wuzzy.example/api/search"`
    And the response header cache-control holds "no-store"
    And the response header access-control-expose-headers holds "payment-required"
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the response header cache-control holds "no-store"
    And the response header access-control-expose-headers holds "x-payment-response"
    When anyone sends OPTIONS /indexes/global/urls
    Then the status is 204
    And the response header access-control-allow-headers holds "*"

  Scenario: A price is a whole number, and follows from the body alone
    When anyone asks the price of 205 pages
    Then the quoted price is $4.10
    When anyone sends POST /indexes with `{"urls": ["{site}/a", " {site}/a#top", "{site}/x/../a", "{site}/b"]}`
    Then the quoted price is $0.04
    And the quote describes "Commission a Wuzzy index of 2 page(s)"
    Given the setting X402_PRICE is "$0.0100001"
    When I run `wuzzy-api`
    Then it fails with one line that says "X402_PRICE" and "six decimals"

  Scenario: A facilitator that hangs is not a bad payment
    Given the setting X402_TIMEOUT_MS is "4000"
    And the facilitator hangs before it verifies
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 503
    And the answer came within 20 seconds
    And the error says "nothing was charged"
    And the response header retry-after holds "2"
    And the payee has $0.00, on the chain and in the ledger
    When the facilitator and the node recover, losing what was waiting
    And the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A testnet facilitator does not start a mainnet service
    Given the setting X402_NETWORK is "base"
    When I run `wuzzy-api`
    Then it fails with one line that says "does not settle exact payments on base" and "X402_NETWORK"
    Given the setting X402_FACILITATOR_URL is "http://127.0.0.1:9"
    When I run `wuzzy-api`
    Then it fails with one line that says "X402_FACILITATOR_URL" and "check the address"

  Scenario: A node of another chain, which would call every payment unpaid, is refused
    Given the node serves another chain
    When I run `wuzzy-api`
    Then it fails with one line that says "serves chain 1" and "set X402_RPC_URL"

  Scenario: A hosted facilitator gets a token with every call
    Given the setting X402_CDP_API_KEY_ID is "test-key"
    # The first test key of RFC 8032: its seed, then its public key.
    And the setting X402_CDP_API_KEY_SECRET is "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2DXWpgBgrEKt9VL/tPJZAc6DuFy89qmIyWvAhpo9wdRGg=="
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    And every call to the facilitator carried a token for that call alone
