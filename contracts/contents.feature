Feature: POST /contents
  The text that a receipt's hash stands for, metered and scoped like /search.

  Background:
    Given a funded attester on the local chain
    And 3 attested pages

  Scenario: The markdown is what was hashed
    When I send POST /contents with `{"urls": ["{site}/page-2#top", "{site}/page-1", "{site}/page-2", "{site}/none"]}`
    Then the results are the snapshots "page-2 #1, page-1 #1", each with markdown that hashes to its contentHash
    And it reports the first result's title "Page 2"
    And it reports only "{site}/none" as missing

  Scenario: Earlier snapshots are listed, and can be asked for by hash
    Given the receipts are saved
    When page 1 is edited and crawled again
    And I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then the results are the snapshots "page-1 #2, page-1 #1", each with markdown that hashes to its contentHash
    And only the first of the two snapshots is current
    When I send POST /contents with `{"urls": ["{site}/page-1"], "snapshots": 1}`
    Then the results are the snapshots "page-1 #2", each with markdown that hashes to its contentHash
    And it reports that earlier snapshots were left out
    When I ask for the contents of the first saved receipt by its hash
    Then the results are the snapshots "page-1 #1", each with markdown that hashes to its contentHash
    And the checker accepts the first result, and refuses it with any one field changed

  Scenario: A page outside the index is not served
    Given the receipts are saved
    And the first 1 pages are held only by an unlisted index
    When I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then the status is 404
    When I ask for the contents of the first saved receipt by its hash
    Then the status is 404
    When I send POST /contents with `{"index": "private", "urls": ["{site}/page-1", "{site}/page-2"]}`
    Then the results are the snapshots "page-1 #1", each with markdown that hashes to its contentHash

  Scenario: A page that its site has withdrawn is not served
    Given the receipts are saved
    When page 1 starts to answer 410
    And the site is crawled again for its changes
    And I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then the status is 404
    When I ask for the contents of the first saved receipt by its hash
    Then the status is 404

  Scenario: A bad request is refused before any quote
    Given the setting X402_ENABLED is "true"
    Then POST /contents answers 400 to each of these
      | {"urls": []}                         | urls or contentHashes |
      | {"urls": ["ftp://a.test/b"]}         | ftp://a.test/b        |
      | {"contentHashes": ["abc"]}           | 64 hex digits         |
      | {"urls": "https://example.org/"}     | not valid             |
    And POST /contents answers 400 to 51 URLs

  Scenario: Only an answer is paid for
    Given the setting X402_ENABLED is "true"
    When I send POST /contents with `{"urls": ["{site}/page-1"]}`
    Then the status is 402
    And alice's paid request for the contents of page 1 in "global" gets 200, and costs 10000
    And alice's paid request for the contents of page 9 in "global" gets 404, and costs 0

  Scenario: An allowlist index is read only by its readers
    Given the first 1 pages are held only by an allowlist index
    And the setting X402_ENABLED is "true"
    Then bob's paid request for the contents of page 1 in "private" gets 403, and costs 0
    And bob's paid request for the contents of page 9 in "private" gets 403, and costs 0
    And alice's paid request for the contents of page 1 in "private" gets 200, and costs 10000
