Feature: A facilitator that is slow, unclear, or unwilling
  The official clients send a payment once. So the buyer's request stays open for as long as its
  outcome can be learnt, from the facilitator or from the chain.

  Background:
    Given a metered service

  Scenario: A settlement may take longer than any other call
    Given the setting X402_TIMEOUT_MS is "15000"
    And the facilitator's next settlement is slow:17
    When the official version 2 client pays as alice for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the facilitator was asked to verify 1 and to settle 1
    And the payee has $0.01, on the chain and in the ledger

  Scenario: A facilitator that settles and never answers is overtaken by the chain
    Given the setting X402_TIMEOUT_MS is "15000"
    And the facilitator hangs after it settles
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the header payment-response is a receipt on eip155:84532 for a transaction that succeeded
    And the payee has $0.01, on the chain and in the ledger

  Scenario Outline: A settlement that ends in <fault> is seen through in the same request
    Given the facilitator's next settlement is <fault>
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 201
    And the header payment-response is a receipt on eip155:84532 for a transaction that succeeded
    And the payee has $0.02, on the chain and in the ledger

    Examples:
      | fault                  |
      | error                  |
      | lose-reply             |
      | pending                |
      | late                   |
      | refuse:invalid_payload |

  Scenario: A refusal of a second submission does not tell the buyer to pay again
    Given the facilitator's next settlements are error, refuse
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200
    And the payee has $0.01, on the chain and in the ledger

  Scenario Outline: <fault> is the operator's problem, and leaves no payment in doubt
    Given the facilitator's next settlement is <fault>
    When alice pays for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    Then the status is 503
    And the error says "nothing was charged"
    And the API logs "<said>"
    And the ledger comes to show the payment as presented
    And the catalog's slugs are global
    When the signed request is sent again
    Then the status is 201
    And the payee has $0.02, on the chain and in the ledger

    Examples:
      | fault                 | said                                                                                |
      | no-payment-method     | payment_method_required, errorMessage: Add a payment method., correlationId: rig-1 |
      | refuse:amount_too_low | amount_too_low                                                                      |

  Scenario: A payer whom the facilitator screens out is refused at once
    Given the facilitator's next settlement is refuse:kyt_risk_detected
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 402
    And the error says "kyt_risk_detected"
    And the facilitator was asked to verify 1 and to settle 1

  Scenario: A reply need not name the payer
    Given the facilitator's next settlement is no-payer
    And the node hangs
    When alice pays for POST /search with `{"query": "heron"}`
    Then the status is 200

  Scenario: The Bazaar gets our own listing, whatever the buyer echoes, and the operator learns its fate
    Given the facilitator's next settlements are catalog, catalog:no-output-example
    When alice signs a payment for POST /search with `{"query": "heron"}`
    And the header's extensions is changed to `{"bazaar": "forged"}`
    And the signed request is sent
    Then it came without extension-responses
    And the API logs "/search: success"
    And the facilitator never saw "forged"
    When alice pays for POST /search with `{"query": "egret"}`
    Then the status is 200
    And the API logs "/search: no-output-example"
