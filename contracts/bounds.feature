Feature: Clients that stall or go away
  No client can hold what other clients need, and one that leaves stops its own work but never a settlement.

  Scenario: Clients that stall in the middle of a body hold no slot
    Given the moons of Jupiter are indexed
    And the setting API_STALL_SECONDS is "600"
    When 300 clients stall after 10 bytes of their bodies
    Then the API finds "volcanoes" at "{site}/io"
    When I send GET /readyz
    Then the status is 200

  Scenario: A body that stops arriving is given up
    Given the setting API_STALL_SECONDS is "1"
    When 3 clients stall after 10 bytes of their bodies
    Then each of those clients is answered 408

  Scenario: Large bodies that stall hold bounded memory, and small ones pass them
    Given the moons of Jupiter are indexed
    And the setting API_STALL_SECONDS is "600"
    When 120 clients stall after 4000000 bytes of their bodies
    Then the API finds "volcanoes" at "{site}/io"
    And the API has never held 400 MB

  Scenario: A search whose client has gone is dropped
    Given the moons of Jupiter are indexed
    And the setting API_MAX_IN_FLIGHT is "1"
    When a client's search is held up in the database
    And that client hangs up
    Then the API comes to be ready
    And the search stops waiting in the database

  Rule: With payments

    Background:
      Given a metered service

    Scenario: A large paid answer that 120 clients ask for and do not read holds bounded memory
      Given the setting API_STALL_SECONDS is "3"
      And the global index has two pages of 8 MB each
      And alice has paid for POST /contents with `{"urls": ["{site}/large-1", "{site}/large-2"]}`
      When 120 clients send the signed request and do not read its answer
      And alice pays for POST /search with `{"query": "ice"}`
      Then the status is 200
      When the signed request for those pages is sent for as long as the answer is 503
      Then it gets all 16 MB
      And the API has never held 400 MB
      And the payee has $0.02, on the chain and in the ledger

    Scenario: A buyer who leaves before the settlement is not charged, and may come back
      Given the facilitator hangs before it verifies
      When alice signs a payment for POST /search with `{"query": "ice"}`
      And a client sends the signed request, which waits at the facilitator
      And that client hangs up
      And the facilitator lets it through
      And the signed request is sent again
      Then the status is 200
      And the facilitator was asked to verify 2 and to settle 1
      And the payee has $0.01, on the chain and in the ledger

    Scenario: A buyer who leaves during the settlement gets what was paid for
      Given the facilitator hangs before it settles
      And the node hangs
      When alice signs a payment for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
      And a client sends the signed request, which waits at the facilitator
      And that client hangs up
      And the facilitator lets it through
      Then the ledger comes to show the payment as settled
      And the payee has $0.02, on the chain and in the ledger
      When anyone sends GET /indexes/docs
      Then the status is 200
