Feature: The ledger stays small, and loses nothing paid for

  Background:
    Given a metered service

  Scenario: A payment that no request could take leaves no row
    When alice sends payments that are good for a year, expired, made out to bob, a millionth over
    Then the answers' statuses are 402, 402, 402, 402
    And the ledger holds no payment
    And the facilitator was asked to verify 0 and to settle 0

  Scenario: A flood of made-up payments is bounded, and real ones still go through
    Given the setting X402_MAX_UNVERIFIED is "5"
    And the setting X402_MAX_UNSETTLED is "3"
    And alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When made-up payments in alice's name arrive until the API logs "verified before they are recorded"
    Then 20 more made-up payments add no row
    When the signed request is sent again
    Then the status is 201
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And that header is sent to POST /search with `{"query": " "}`
    Then the status is 400
    When that header is sent to DELETE /indexes/docs
    Then the status is 402
    And bob's 10 good payments for bad requests add 3 rows

  Scenario Outline: Pages that were paid for are kept as references, and sent again byte for byte
    Given the global index has a page of 300 KB at /long
    When alice pays for POST /contents with `{"urls": ["{site}/long"], "raw": <raw>}`
    Then the status is 200
    And the ledger keeps under 2 KB of an answer of over 300 KB
    And the signed request gets the same bytes again after /long has changed

    Examples:
      | raw   |
      | false |
      | true  |

  Scenario Outline: Postgres crashes <moment>, with its latest writes not on the disk
    Given the ledger is on a Postgres that is slow to flush
    And the facilitator hangs <moment>
    When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the signed request reaches the facilitator and waits there
    And the ledger's Postgres crashes
    And the ledger's Postgres starts again
    And the facilitator carries on
    Then the buyer is served, or told to send the same payment again
    When the signed request is sent for as long as the answer is 503
    Then the status is 201
    And the catalog's slugs are global, docs
    And the payee has $0.02, on the chain and in the ledger

    Examples:
      | moment            |
      | after it verifies |
      | after it settles  |

  Scenario: A buyer whose payment settles while Postgres is down is served, and the ledger catches up
    Given the ledger is on a Postgres that is slow to flush
    And the facilitator hangs after it settles
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request reaches the facilitator and waits there
    And the ledger's Postgres crashes
    And the facilitator carries on
    Then the status is 200
    When the ledger's Postgres starts again
    Then the ledger comes to show the payment as settled
    When alice pays for POST /search with `{"query": "egret"}`
    And the response is put aside
    And the ledger's Postgres crashes
    And the ledger's Postgres starts again
    And the signed request is sent for as long as the answer is 503
    Then the response equals the one put aside
    And the payee has $0.02, on the chain and in the ledger

  Scenario: A record of a settlement that is lost does not make its answer look spent
    Given the ledger loses the next record of a settlement
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 503
    And the error says "do not sign a new one"
    When the signed request is sent for as long as the answer is 503
    Then the status is 201
    And the payee has $0.02, on the chain and in the ledger

  Scenario: An answer that release 0.1.0 sent is kept for its payer
    When alice signs a payment in version 1 for POST /search with `{"query": "heron"}`
    And the signed request is sent
    And the ledger is migrated from what release 0.1.0 would have recorded
    And a stranger rebuilds the header and guesses at the queries heron, egret
    Then every guess gets the same 402
    When the official version 2 client collects as alice for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A payment that release 0.1.0 left in doubt is finished, whatever strangers have guessed
    Given the facilitator hangs after it settles
    When alice signs a payment in version 1 for POST /search with `{"query": "heron"}`
    And the signed request reaches the facilitator and waits there
    And the API is killed before it can answer
    And a stranger rebuilds the header and guesses at the queries crane, stork, egret
    And the ledger is migrated from what release 0.1.0 would have recorded
    And the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger
