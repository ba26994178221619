Feature: Attesting
  Each snapshot goes onchain once. A public page gets an attestation of its own, and any other goes under a Merkle root.
  One more root, for each run, commits to their text.

  Background:
    Given a funded attester on the local chain

  Scenario: Public pages are attested one by one, in batches filled by gas
    Given 45 crawled pages
    When I run `wuzzy-cli attest`
    Then it prints "Attested 45 page(s) in 3 transaction(s)"
    And the attester has 45 page attestations and 1 roots onchain
    And all 45 snapshots have receipts that hold, 0 of them with a Merkle proof
    And each transaction tips what the node suggested, and the first of pages nearly fills the gas cap
    When I run `wuzzy-cli attest`
    Then it prints "Nothing to attest"
    And the attester has sent 3 transactions

  Scenario: --merkle puts every page under one root
    Given 5 crawled pages
    And the first 2 pages are held only by an unlisted index
    When I run `wuzzy-cli attest --merkle`
    Then the attester has 0 page attestations and 2 roots onchain
    And all 5 snapshots have receipts that hold, 5 of them with a Merkle proof
    And neither the chain nor another page's proof gives away the first 2 pages

  Scenario Outline: Pages that are not public never appear onchain
    Given 3 crawled pages
    And the first <private> pages are held only by <holder>
    When I run `wuzzy-cli attest`
    Then the attester has <public> page attestations and 2 roots onchain
    And all 3 snapshots have receipts that hold, <private> of them with a Merkle proof
    And neither the chain nor another page's proof gives away the first <private> pages

    Examples:
      | holder             | private | public |
      | an unlisted index  | 2       | 1      |
      | an allowlist index | 1       | 2      |

  Scenario: The pages of a deleted index stay private
    Given 2 crawled pages
    And the first 2 pages are held only by an index that was then deleted
    When I run `wuzzy-cli attest`
    Then it prints "Attested 2 page(s)"
    And the attester has 0 page attestations and 2 roots onchain

  Scenario: A URL too long to be worth its gas goes under a root
    Given 1 crawled pages
    And a crawled page whose URL is 1500 bytes long
    When I run `wuzzy-cli attest`
    Then all 2 snapshots have receipts that hold, 1 of them with a Merkle proof

  Scenario: A changed page is attested again, and its earlier receipt still holds
    Given 2 attested pages
    When page 1 is edited and crawled again
    And I run `wuzzy-cli attest`
    Then the attester has 3 page attestations and 2 roots onchain
    And all 3 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A worker attests when told to, and the index's status keeps count
    Given 2 crawled pages
    When I run `wuzzy-cli worker --once`
    And I send GET /indexes/global
    Then it reports 2 pages still to attest
    When I run `wuzzy-cli worker --once --attest`
    And I send GET /indexes/global
    Then it reports 2 attested pages
    And it reports 0 pages still to attest
    And all 2 snapshots have receipts that hold, 0 of them with a Merkle proof

  Scenario: A rehearsal on the test chain does not count on Base
    Given 2 attested pages
    When the local chain takes the id of Base
    And I run `wuzzy-cli attest`
    Then it prints "Attested 2 page(s)"
    And all 2 snapshots have receipts that hold, 0 of them with a Merkle proof
    When I run `wuzzy-cli attest`
    Then it prints "Nothing to attest"

  Scenario Outline: A dry run needs no key, and foretells the gas
    Given 90 crawled pages
    Then `attest --dry-run <flags>` without a key sends nothing, and is within 3% of the gas that the real run uses

    Examples:
      | flags    |
      |          |
      | --merkle |

  Scenario Outline: Nothing is spent when something is wrong
    Given 1 crawled pages
    And the setting <setting> is "<value>"
    When I run `wuzzy-cli attest`
    Then it fails with one line that says "<cause>" and "<cure>"
    And the attester has sent 0 transactions

    Examples:
      | setting              | value                                      | cause                   | cure             |
      | ATTESTER_PRIVATE_KEY |                                            | ATTESTER_PRIVATE_KEY    | funded wallet    |
      | EAS_ATTESTER         | 0x1111111111111111111111111111111111111111 | verifiers would refuse  | correct one      |
      | EAS_CHAIN            | base                                       | serves chain 84532      | BASE_RPC_URL     |
      | EAS_MAX_FEE_GWEI     | 0.001                                      | over the ceiling        | EAS_MAX_FEE_GWEI |
      | EAS_ADDRESS          | 0x1111111111111111111111111111111111111111 | no contract answers     | EAS_ADDRESS      |
      | BASE_RPC_URL         | {site}/not-a-node                          | 404                     | BASE_RPC_URL     |

  Scenario: An empty wallet is told what it needs
    Given 1 crawled pages
    And the attester has no ether
    When I run `wuzzy-cli attest`
    Then it fails with one line that says "balance is 0 ETH" and "send ETH to 0x"
    When I run `wuzzy-cli attest --dry-run`
    Then it prints "A real run would stop: the attester's balance is 0 ETH"

  Scenario: Missing schemas are registered only when asked
    Given the chain has no schemas
    And 2 crawled pages
    And the first 1 pages are held only by an unlisted index
    When I run `wuzzy-cli attest`
    Then it fails with one line that says "is not registered" and "--register"
    When I run `wuzzy-cli attest --register`
    Then it prints "Registered 2 schema(s)"
    And all 2 snapshots have receipts that hold, 1 of them with a Merkle proof

  Scenario: The key is shown nowhere
    Given 1 crawled pages
    And the setting RUST_LOG is "trace"
    When I run `wuzzy-cli attest`
    Then it exits 0
    And the attester's key is in neither the output nor the database

  @mainnet @manual
  Scenario: A first run on Base
    Given a wallet with a little ETH on Base, and a store of 50 public pages and 5 private ones
    When the operator runs `wuzzy-cli attest --dry-run --register`, then `wuzzy-cli attest --register`
    Then the wallet has spent within a tenth of the cost that was foretold, the data fee included
    And each public result's attestationUrl shows its six fields on easscan
    And a private result's attestationUrl shows a root and nothing else

  @mainnet @manual
  Scenario: Base takes a full batch
    Given a store of 100 public pages that are not attested
    When the operator runs `wuzzy-cli attest` against Base
    Then no batch is halved, and each transaction uses over 14 million gas
