Feature: Proving a quotation
  Each passage of an attested page carries a proof, which is checked with the chain alone.

  Background:
    Given a funded attester on the local chain

  Scenario Outline: A passage is proved with no page and no service, and a forged one is not
    Given 2 crawled pages
    And the operator has run `attest <flags>` and `embed`
    And the buyer has saved `search orchard --json` as found.json
    And the buyer's service has gone away
    When the buyer runs `verify found.json`
    Then it exits 0
    And it prints "> The orchard has 2 trees."
    Given the buyer's found.json is edited to say "9 trees" for "2 trees"
    When the buyer runs `verify found.json`
    Then verify exits 1, saying "DISAGREES {site}/page-2"
    And it prints "1 of 2 results passed"
    And it does not print "9 trees"

    Examples:
      | flags    |
      |          |
      | --merkle |

  Scenario Outline: Every text of a result must be proved
    Given 1 crawled pages
    And the operator has run `attest` and `embed`
    And the buyer has saved `search orchard --json` as found.json
    And in the first result of found.json, <field> is `<value>`
    When the buyer runs `verify found.json`
    Then verify exits <code>, saying "<verdict>"
    And it does not print "no trees"

    Examples:
      | field            | value                      | code | verdict                |
      | /passage/text    | "no trees"                 | 1    | DISAGREES              |
      | /passages/0/text | "no trees"                 | 1    | DISAGREES              |
      | /passages/0/end  | 20                         | 1    | DISAGREES              |
      | /passage/proof   | null                       | 4    | passage has no proof   |
      | /snippet         | "The orchard has no trees" | 4    | the snippet is no part |

  Scenario: A passage with no proof is proved by its whole page
    Given 1 crawled pages
    And the operator has run `attest` and `embed`
    And the buyer has saved `search orchard --json` as found.json
    And the buyer has saved `read {site}/page-1 --json` as page.json
    And in the first result of found.json, /passage/proof is `null`
    When the buyer runs `verify found.json`
    Then verify exits 4, saying "UNPROVED"
    When the buyer runs `verify found.json page.json`
    Then it exits 0

  Scenario: The file for one quotation holds nothing else
    Given 3 crawled pages
    And the first 2 pages are held only by an unlisted index
    And the operator has run `attest` and `embed`
    And the buyer has saved `search orchard --index private --json` as found.json
    When the buyer runs `prove found.json --quote "has 2  trees"`
    Then it prints ""text":"has 2 trees""
    And it does not print "private"
    And it does not print "page-1"
    Given the buyer has saved `prove found.json --quote "has 2 trees"` as quotation.json
    When the buyer runs `verify quotation.json`
    Then verify exits 0, saying "> has 2 trees"
    When the buyer runs `prove found.json --quote "has 7 trees"`
    Then it fails with one line that says "no passage or page here has those words" and "read the whole page"
    And no proof shows a hash that could confirm a guess at a page

  Scenario: Parts of a page have proofs, whoever cuts them out
    Given 1 attested pages
    And the buyer has saved `read {site}/page-1 --offset 70 --json` as part.json
    When the buyer runs `verify part.json`
    Then verify exits 0, saying "the passage is bytes 70 to"
    When I send POST /contents with `{"urls": ["{site}/page-1"], "offset": 4, "maxBytes": 100}`
    And the answer is saved as served.json
    And the buyer runs `verify served.json`
    Then verify exits 0, saying "the passage is bytes 4 to 104"

  Scenario: Revoking a page ends its quotations, and no other page's
    Given 2 attested pages
    And the buyer has saved `read {site}/page-1 --offset 4 --json` as first.json
    And the buyer has saved `read {site}/page-2 --offset 4 --json` as second.json
    When I run `wuzzy-cli revoke {site}/page-1`
    And the buyer runs `verify first.json`
    Then verify exits 1, saying "REVOKED"
    And it does not print "orchard"
    When the buyer runs `verify second.json`
    Then it exits 0
    And these snapshots have proofs: "no, yes"

  Scenario: Snapshots that an earlier release attested are covered by the next run
    Given 2 attested pages
    When page 1 is edited and crawled again
    And I run `wuzzy-cli attest`
    And the store forgets every text tree
    Then these snapshots have proofs: "no, no, no"
    When I run `wuzzy-cli attest`
    Then it prints "Gave proofs to the passages of 3 page(s) in 1 transaction(s)"
    And these snapshots have proofs: "yes, yes, yes"

  Scenario: A new key gives no proofs to the pages of the old one
    Given 1 attested pages
    When the store forgets every text tree
    Given a funded attester on the local chain
    When I run `wuzzy-cli attest`
    Then it prints "Nothing to attest"

  Scenario: An erased page keeps no tree, and gets none
    Given 2 attested pages
    When I run `wuzzy-cli remove --erase --yes {site}/page-1`
    And I run `wuzzy-cli attest`
    Then it prints "Nothing to attest"
    And the store has the text of 1 page in its trees

  Scenario: The root of the text adds under 1% to single attestations
    Given 60 crawled pages
    When I run `wuzzy-cli attest`
    Then the root of the text took under 1% of the pages' gas

  Scenario Outline: The root of the text is sent once, whatever happens
    Given 2 crawled pages
    When `attest` is killed at its <call>, which the node <delivery>
    And I run `wuzzy-cli attest`
    Then the attester has 2 page attestations and 1 roots onchain
    And these snapshots have proofs: "yes, yes"

    Examples:
      | call                      | delivery   |
      | eth_estimateGas           | gets       |
      | eth_sendRawTransaction    | never gets |
      | eth_sendRawTransaction    | gets       |
      | eth_getTransactionReceipt | gets       |

  Scenario: The root of the text is signed again if it loses its nonce
    Given 2 crawled pages
    And a node that has just had the nonce used by someone else who has the key
    When I run `wuzzy-cli attest`
    Then these snapshots have proofs: "yes, yes"

  Scenario: Proofs follow a reorg
    Given 2 crawled pages
    When `attest` has its transaction mined in a block that will be replaced
    And the attester finishes
    And that block is replaced
    And I run `wuzzy-cli attest`
    Then these snapshots have proofs: "yes, yes"

  Scenario: A capture is checked after its site has changed
    Given 1 attested pages
    And the buyer has saved `read {site}/page-1 --raw --json` as raw.json
    When page 1 is edited and crawled again
    And the buyer runs `verify raw.json`
    Then verify exits 0, saying "its procedure makes the attested text of it"
    Given in the first result of raw.json, /format is `"markdown"`
    When the buyer runs `verify raw.json`
    Then verify exits 1, saying "does not make the attested text"
    Given in the first result of raw.json, /body is `"PHA+"`
    When the buyer runs `verify raw.json`
    Then verify exits 1, saying "the body does not have the receipt's rawHash"
    When I send POST /contents with `{"urls": ["{site}/page-1"], "raw": true, "snapshots": 2}`
    Then each of its 2 results has a body that hashes to its rawHash

  Scenario: A capture that is no longer kept is not sold
    Given 1 attested pages
    When the store forgets every capture
    And I send POST /contents with `{"urls": ["{site}/page-1"], "raw": true}`
    Then the status is 404
    And the error says "no capture"
    When wuzzy-agent asks that service for `read {site}/page-1 --raw --json`
    Then it fails with one line that says "404" and "no capture"
    And its error does not say "WUZZY_URL"

  Scenario: A witness must have attested the same text
    Given 2 crawled pages
    And the operator has run `attest` and `embed`
    And the buyer has saved `search "1 trees" --top-k 1 --json` as first.json
    And the buyer has saved `search "2 trees" --top-k 1 --json` as second.json
    When page 2 is edited
    And a second Wuzzy attests the site, and its results are saved as theirs.json
    And the buyer verifies `first.json theirs.json` with that witness
    Then verify exits 0, saying "attested the same contentHash"
    When the buyer verifies `second.json theirs.json` with that witness
    Then verify exits 1, saying "attested another text for this URL"
    When the buyer verifies `first.json` with that witness
    Then verify exits 1, saying "UNWITNESSED"
    When the buyer verifies `theirs.json` with that witness
    Then verify exits 1, saying "not the trusted attester"
    Given the buyer's theirs.json is edited to say "7 trees" for "1 trees"
    When the buyer verifies `first.json theirs.json` with that witness
    Then verify exits 1, saying "DISAGREES"

  Scenario: An attester that commits to other text than it hashed is caught by the page, and by a witness
    Given 1 crawled pages
    And the buyer has saved `read {site}/page-1 --json` as page.json
    When the stored text is made to say "9 trees" for "1 trees"
    Given the operator has run `attest` and `embed`
    And the buyer has saved `search orchard --json` as found.json
    And the buyer has saved `prove found.json --quote "The orchard has 9 trees"` as quotation.json
    When the buyer runs `verify quotation.json page.json`
    Then verify exits 1, saying "the passage is not what the page has"
    Given the buyer has saved `prove found.json --quote "The orchard"` as harmless.json
    When the buyer runs `verify harmless.json page.json`
    Then verify exits 1, saying "proved against another text"
    When a second Wuzzy attests the site, and its results are saved as theirs.json
    And the buyer verifies `quotation.json theirs.json` with that witness
    Then verify exits 1, saying "another text than the one quoted"
