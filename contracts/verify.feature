Feature: Verifying and revoking
  A saved result is a receipt that anyone can check against the chain. `wuzzy-cli verify` checks the page as well.

  Background:
    Given a funded attester on the local chain

  Scenario Outline: A search result is a receipt, and no field of it can be changed
    Given 2 crawled pages
    When I run `wuzzy-cli attest <flags>`
    And I run `wuzzy-cli embed`
    And I send POST /search with `{"query": "orchard", "topK": 1}`
    Then the checker accepts the first result, and refuses it with any one field changed

    Examples:
      | flags    |
      |          |
      | --merkle |

  Scenario: A receipt's own attester is not trusted
    Given 1 attested pages
    Then the checker refuses the same six fields attested by another wallet, whichever attester the receipt names

  Scenario: The checker reads the five-field schema
    Given the setting WUZZY_PROCEDURE is "article"
    And 1 attested pages
    Then the checker accepts a five-field receipt that has milliseconds and names no chain or attester

  Scenario: An unchanged page matches, and an edited one does not
    Given 1 attested pages
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 0, saying "MATCH {site}/page-1"
    And it prints "the receipt holds"
    When page 1 is edited
    And I run `wuzzy-cli verify {site}/page-1#section`
    Then verify exits 1, saying "MISMATCH {site}/page-1"
    And it prints "the page has changed since"
    And it prints "the receipt holds"

  Scenario: The chain is read only when a node is set
    Given 1 attested pages
    And the setting BASE_RPC_URL is ""
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 0, saying "not read; set BASE_RPC_URL"

  Scenario: A page that is not attested yet is compared with the store alone
    Given 1 crawled pages
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 0, saying "not attested yet"
    When I run `wuzzy-cli verify {site}/elsewhere`
    Then verify exits 2, saying "UNINDEXED"

  Scenario Outline: A snapshot is checked by the procedure and format that it names
    Given the setting WUZZY_PROCEDURE is "<crawled by>"
    And a crawled page <kind>
    And the setting WUZZY_PROCEDURE is "<set later>"
    When I run `wuzzy-cli attest`
    And I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 0, saying "<protocol> version 1"

    Examples:
      | kind                                   | crawled by | set later | protocol                         |
      | in markdown, which is then called HTML | article    | document  | wuzzy/crawl-experimental         |
      | in Latin-1                             | article    | document  | wuzzy/crawl-charset-experimental |
      | in markdown, which is then called HTML | document   | article   | wuzzy/document-experimental      |
      | in Latin-1                             | document   | article   | wuzzy/document-experimental      |

  Scenario: A store that has been tampered with disagrees with the chain
    Given 1 attested pages
    When the stored fetch time is moved back a day
    And I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "DISAGREES"
    And it prints "its fetchedAt is not the attested one"
    And it prints "the page is unchanged"

  Scenario: Only the trusted attester counts
    Given 1 attested pages
    And the setting EAS_ATTESTER is "0x1111111111111111111111111111111111111111"
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "not the trusted attester"

  Scenario: A check that cannot be made is not a mismatch
    Given 2 attested pages
    When page 2 starts to answer 403
    And I run `wuzzy-cli verify {site}/page-2`
    Then verify exits 3, saying "could not fetch the page: HTTP 403"
    When I run `wuzzy-cli verify ftp://example`
    Then it exits 3
    Given a node that is down
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 3, saying "UNCHECKED"
    When page 1 starts to answer 410
    And I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "the site has removed it"

  Scenario: A revoked snapshot is not attested again
    Given 2 attested pages
    And the receipts are saved
    When I run `wuzzy-cli revoke {site}/page-1`
    Then it prints "Revoked 0x"
    And of the saved receipts, these hold: "no, yes"
    When I run `wuzzy-cli attest`
    Then it prints "Nothing to attest"
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "REVOKED"
    When I run `wuzzy-cli revoke {site}/page-1`
    Then it prints "was revoked already"
    When I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then its first result names no attestation

  Scenario: An earlier snapshot is revoked by its number
    Given 1 attested pages
    And the receipts are saved
    When page 1 is edited and crawled again
    And I run `wuzzy-cli revoke {site}/page-1`
    Then it fails with one line that says "is not attested" and "--snapshot"
    When I run `wuzzy-cli revoke {site}/page-1 --snapshot 1`
    Then of the saved receipts, these hold: "no"

  Scenario: A revocation made elsewhere is seen on the chain
    Given 1 attested pages
    When the attester revokes it without Wuzzy
    And I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "REVOKED"

  Scenario: Revoking a shared root is asked for twice, and the other pages are attested again
    Given 3 crawled pages
    When I run `wuzzy-cli attest --merkle`
    And I run `wuzzy-cli revoke {site}/page-1`
    Then it fails with one line that says "2 other page(s)" and "--whole-root"
    When I run `wuzzy-cli revoke {site}/page-1 --whole-root`
    And I run `wuzzy-cli attest --merkle`
    Then it prints "Attested 2 page(s)"
    When I run `wuzzy-cli verify {site}/page-2`
    Then verify exits 0, saying "the receipt holds"
    When I run `wuzzy-cli verify {site}/page-1`
    Then verify exits 1, saying "REVOKED"

  Scenario: A revocation survives a kill
    Given 1 attested pages
    When `revoke {site}/page-1` is killed at its eth_sendRawTransaction, which the node gets
    And I run `wuzzy-cli attest`
    And I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then its first result names no attestation

  @mainnet @manual
  Scenario: A receipt from Base is checked with stock libraries
    Given a search result saved from a service that attests on Base, and that service's attester address
    When a buyer runs the example of docs/verifying.md against a public Base node
    Then it prints "ok" for the result

  @mainnet @manual
  Scenario: A five-field attestation on Base is read
    Given the url and provenance of a result whose attestation on Base has the five-field schema
    When a buyer runs `wuzzy-agent verify` on it with that attester as EAS_ATTESTER
    Then it exits 0
