Feature: Settlements that fail, or end unknown
  Nothing is delivered unless the money moved, and whoever paid gets what they bought. If that is
  still unknown when the request's wait ends, the answer is 503, because a 402 would make the buyer
  sign and pay again. A wait of 1500 ms ends before the payment is submitted a second time.

  Background:
    Given a metered service

  Scenario: A refused settlement delivers nothing
    Given the facilitator's next settlements are refuse, refuse
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 402
    And nothing was delivered
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 402
    When the signed request is sent again
    Then the status is 402
    And the catalog's slugs are global
    And the facilitator was asked to verify 2 and to settle 2
    And the payee has $0.00, on the chain and in the ledger

  Scenario: An index is invisible and uncrawled until it is paid for
    Given the facilitator hangs before it settles
    When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the signed request reaches the facilitator and waits there
    Then the catalog's slugs are global
    And the shared store has 0 documents, 0 snapshots and 0 paid URLs
    When the facilitator carries on
    Then the status is 201
    And the shared store has 0 documents, 0 snapshots and 1 paid URL

  Scenario: Funds that leave between verifying and settling buy nothing
    Given the facilitator hangs before it settles
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request reaches the facilitator and waits there
    And alice sends every cent to someone else
    And the facilitator carries on
    Then the status is 402
    And the error says "nothing was charged"
    And nothing was delivered
    And the payee has $0.00, on the chain and in the ledger

  Scenario: A payment that someone else submits first still counts
    Given the facilitator's next settlement is front-run
    And the setting EAS_CONFIRMATIONS is "3"
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the header payment-response is a receipt on eip155:84532 for a transaction that succeeded
    And the payee has $0.01, on the chain and in the ledger

  Scenario: One wallet can cause only so much unpaid work
    Given the setting X402_MAX_UNSETTLED is "2"
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlements are refuse, error
    When alice pays for POST /search with `{"query": "one"}`
    And alice pays for POST /search with `{"query": "two"}`
    And alice pays for POST /search with `{"query": "three"}`
    Then the status is 429
    Given the setting X402_SETTLE_TIMEOUT_MS is ""
    When bob pays for POST /search with `{"query": "four"}`
    Then the status is 200

  Scenario Outline: After a settlement that ends in <fault>, the same header resumes
    Given the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the node hangs
    And the facilitator's next settlement is <fault>
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 503
    And the error says "do not sign a new one"
    And nothing was delivered
    When the facilitator and the node recover, losing what was waiting
    And the signed request is sent for as long as the answer is 503
    Then the status is 201
    And the header payment-response is a receipt on eip155:84532 for a transaction that succeeded
    And the catalog's slugs are global, docs
    And the payee has $0.02, on the chain and in the ledger

    Examples:
      | fault      |
      | error      |
      | lose-reply |

  Scenario: A stuck transaction that version 1 reports as failed is paid later
    Given the setting X402_SETTLE_TIMEOUT_MS is "6500"
    When alice signs a payment in version 1 for POST /search with `{"query": "heron"}`
    And the chain stops mining
    And the signed request is sent
    And the chain starts mining
    Then the status is 503
    When the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the header x-payment-response is a receipt on base-sepolia for a transaction that succeeded
    And the payee has $0.01, on the chain and in the ledger

  Scenario: Killed between settling and answering, the API still delivers, even at a new price
    Given the global index has a page about "heron"
    And the facilitator hangs after it settles
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request reaches the facilitator and waits there
    And the API is killed before it can answer
    Given the setting X402_PRICE is "0.05"
    When the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the answer leads with "{site}/heron"
    And the facilitator was asked to verify 1 and to settle 1
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A buyer who never comes back still gets the index, and can find it
    Given the facilitator hangs after it settles
    When alice signs a payment for POST /indexes with `{"name": "Mine", "visibility": "unlisted", "urls": ["{site}/a"]}`
    And the signed request reaches the facilitator and waits there
    And the API is killed before it can answer
    And 1100 more blocks are mined
    Then the ledger comes to show the payment as settled
    And the shared store has 0 documents, 0 snapshots and 1 paid URL
    When alice signs in for GET /indexes?signIn=true
    Then her own index, "Mine", is listed after the global one
    When 20 days go by for the ledger
    Then the ledger comes to hold 1 payment and 1 answer

  Scenario: A facilitator that hangs while settling charges nothing, and the same header resumes
    Given the setting X402_SETTLE_TIMEOUT_MS is "4000"
    And the facilitator hangs before it settles
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 503
    And the answer came within 20 seconds
    And nothing was delivered
    When the facilitator and the node recover, losing what was waiting
    Then the payee has $0.00, on the chain and in the ledger
    When the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A node that hangs holds up only what needs it
    Given the node hangs
    And the facilitator's next settlement is error
    And the setting X402_TIMEOUT_MS is "15000"
    When alice pays for POST /search with `{"query": "heron"}`
    And the signed request is sent for as long as the answer is 503
    Then the status is 200
    When the official version 2 client signs in as walletOwner from the smart wallet for GET /indexes?signIn=true
    Then the status is 503
    And the error says "nothing was charged"
    When the facilitator and the node recover, losing what was waiting
    And the official version 2 client signs in as walletOwner from the smart wallet for GET /indexes?signIn=true
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: With the node hanging too, the doubt stands until it is back
    Given the node hangs
    And the facilitator's next settlement is lose-reply
    And the setting X402_TIMEOUT_MS is "4000"
    And the setting X402_SETTLE_TIMEOUT_MS is "4000"
    When alice pays for POST /search with `{"query": "heron"}`
    And the signed request is sent again
    Then the status is 503
    And the answer came within 20 seconds
    When the facilitator and the node recover, losing what was waiting
    And the signed request is sent for as long as the answer is 503
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A nonce that was spent on something else is not a payment
    Given the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlement is error
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And alice sends the price under the same nonce to someone else
    And the signed request is sent for as long as the answer is 503
    Then the status is 402
    And the catalog's slugs are global
    And the payee has $0.00, on the chain and in the ledger

  Scenario: A payment that a reorg takes back has bought nothing, and can be settled again
    Given the setting EAS_CONFIRMATIONS is "200"
    And the setting X402_SETTLE_TIMEOUT_MS is "4000"
    And the facilitator's next settlement is lose-reply
    When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the chain starts a fork
    And the signed request is sent
    And the signed request is sent again
    Then the status is 503
    When a reorg drops the fork
    Then the catalog's slugs are global
    And the payee has $0.00, on the chain and in the ledger
    When the signed request is sent for as long as the answer is 503
    Then the status is 201
    And the payee has $0.02, on the chain and in the ledger

  Scenario: An index with a payment in doubt cannot be deleted until the chain has decided
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlement is error
    When alice signs a payment that is good for only three minutes for POST /indexes/docs/urls with `{"urls": ["{site}/b"]}`
    And the signed request is sent
    Then the status is 503
    When the official version 2 client signs in as alice for DELETE /indexes/docs
    Then the status is 409
    When the chain passes the payment's expiry
    Then the ledger comes to show the payment as expired
    When the signed request is sent again
    Then the status is 402
    And the error says "nothing was charged"
    When alice signs in for DELETE /indexes/docs
    Then the status is 200
    And the payee has $0.02, on the chain and in the ledger

  Scenario Outline: A payment that <cause> is not given up while a reorg could undo that
    Given the setting EAS_CONFIRMATIONS is "200"
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlements are error, <second>
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the signed request is sent
    And <event>
    And the signed request is sent again
    Then the status is 503
    When 200 more blocks are mined
    Then the ledger comes to show the payment as expired

    Examples:
      | cause               | second | event                                                      |
      | was spent elsewhere | none   | alice sends the price under the same nonce to someone else |
      | has lapsed          | error  | the chain passes the payment's expiry                      |
