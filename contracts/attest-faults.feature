Feature: Attesting through faults
  Whatever happens to the process, the node or the chain, no page is attested twice and no UID is lost.

  Background:
    Given a funded attester on the local chain
    And 6 crawled pages
    And a run was killed once their text was under a root

  Scenario Outline: The attester is killed
    When `attest <flags>` is killed at its <call>, which the node <delivery>
    And I run `wuzzy-cli attest <flags>`
    Then it exits 0
    And the attester has sent 2 transactions
    And all 6 snapshots have receipts that hold, <proofs> of them with a Merkle proof

    Examples:
      | flags    | call                      | delivery   | proofs |
      |          | eth_estimateGas           | gets       | 0      |
      |          | eth_sendRawTransaction    | never gets | 0      |
      |          | eth_sendRawTransaction    | gets       | 0      |
      |          | eth_getTransactionReceipt | gets       | 0      |
      | --merkle | eth_sendRawTransaction    | never gets | 6      |
      | --merkle | eth_sendRawTransaction    | gets       | 6      |

  Scenario Outline: The node misbehaves
    Given a node that <fault>
    When I run `wuzzy-cli attest`
    Then it exits 0
    And the attester has 6 page attestations and 1 roots onchain
    And the attester has sent <sent> transactions
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

    Examples:
      | fault                                                        | sent |
      | answers the first call of each method with a 429             | 2    |
      | lags behind at the first call of each method                 | 2    |
      | is down for longer than one call is retried                  | 2    |
      | has no pending state                                         | 2    |
      | takes the first transaction and loses its reply              | 2    |
      | hangs when it is first asked for a receipt                   | 2    |
      | is slow to index receipts                                    | 2    |
      | counts a transaction before it shows its block               | 2    |
      | gives a receipt from a block that has been replaced          | 2    |
      | cannot estimate more than three pages                        | 3    |
      | refuses transactions of more than three pages                | 3    |
      | never mines the first transaction                            | 2    |
      | mines the first transaction only once it has been outbid     | 2    |
      | has just had the nonce used by someone else who has the key  | 3    |

  Scenario: A transaction that reverts leaves its pages to be attested
    Given a node that estimates half the gas that is needed, once
    When I run `wuzzy-cli attest`
    Then it fails with one line that says "reverted" and "still to do"
    When I run `wuzzy-cli attest`
    Then the attester has 6 page attestations and 1 roots onchain
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A timeout is not a failure
    Given the chain has stopped mining
    And the setting ATTEST_SUBMIT_TIMEOUT_MS is "600"
    When I run `wuzzy-cli attest`
    Then it fails with one line that says "still pending" and "Nothing is lost"
    And no result names an attestation
    When the chain mines again
    And I run `wuzzy-cli attest`
    Then the attester has 6 page attestations and 1 roots onchain
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: By default UIDs wait for a span of time, however fast the blocks come
    Given the setting EAS_CONFIRMATIONS is ""
    When `attest` runs while the chain makes a block every 200 ms
    Then the chain went on for 6 seconds before the attester relied on its transaction
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: UIDs wait for their confirmations, and follow a reorg
    Given the setting EAS_CONFIRMATIONS is "2"
    When `attest` has its transaction mined in a block that will be replaced
    Then no result names an attestation
    When that block is replaced
    And the transaction is mined again, with 2 blocks after it
    Then the UIDs onchain are new ones
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A reorg deeper than the confirmations is mended by the next run
    When `attest` has its transaction mined in a block that will be replaced
    And the attester finishes
    And that block is replaced
    And I run `wuzzy-cli attest`
    Then the UIDs onchain are new ones
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A page changes while its batch is on the way
    When `attest` is about to send its transaction
    And page 1 is edited and crawled again
    And the attester finishes
    Then the attester has 7 page attestations and 2 roots onchain
    And all 7 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A second attester waits for the first
    When `attest` is about to send its transaction
    Then a second `attest` waits, and has nothing to do once the first finishes
    And the attester has sent 2 transactions
    And all 6 snapshots have receipts that hold, 0 of them with a Merkle proof
