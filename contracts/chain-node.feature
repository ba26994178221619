Feature: Deciding payments in doubt through a limited node
  Base makes a block every 200 ms, and public and free nodes search only a few blocks at a time.

  Background:
    Given a metered service

  Scenario Outline: A lost reply is found through a busy node that searches <range> blocks at a time
    Given the node searches at most <range> blocks at a time, and answers 429 now and then
    And the facilitator hangs after it settles
    When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the signed request reaches the facilitator and waits there
    And the API is killed before it can answer
    And 300 more blocks are mined
    Then the ledger comes to show the payment as settled
    And the catalog's slugs are global, docs
    When the signed request is sent again
    Then the status is 201
    And the payee has $0.02, on the chain and in the ledger

    Examples:
      | range |
      | 200   |
      | 5     |

  Scenario: A transaction that the facilitator names is kept, and needs no search
    Given the node searches at most 0 blocks at a time, and answers 429 now and then
    And the setting EAS_CONFIRMATIONS is "1000"
    And the facilitator's next settlement is pending
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request is sent, and the API is killed once it has noted the transaction
    Given the setting EAS_CONFIRMATIONS is "0"
    When the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: By default a payment in doubt waits for a span of time, not a number of blocks
    Given the setting EAS_CONFIRMATIONS is ""
    And the facilitator's next settlement is lose-reply
    When the official version 1 client pays as alice for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the chain has gone on for 6 seconds since the receipt's transaction
    And the payee has $0.01, on the chain and in the ledger

  Scenario: One question that the node fails does not end the buyer's wait
    Given the setting EAS_CONFIRMATIONS is "15"
    And the node refuses its second question about a receipt
    And the facilitator's next settlement is front-run
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
