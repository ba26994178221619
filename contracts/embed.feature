Feature: Embedding through a service
  Any OpenAI-shaped service can give the vectors. Its faults lose no work and stop no more than they must.

  Background:
    Given an embedding service

  Scenario: A changed page embeds only its changed chunks
    Given a long manual at /manual has been indexed, whose section "Units" under "Tuning" ends in "zebra"
    When the manual's "zebra" becomes "okapi", and it is crawled
    And I run `wuzzy-cli embed`
    Then it prints "Embedded 1 documents, 1 chunks."
    And every chunk has one vector, and no vector is left over

  Scenario: Several workers share the work
    Given 150 pages about widgets have been crawled
    When 3 embed commands run at once
    Then the service was asked for each text once
    And every chunk has one vector, and no vector is left over

  Scenario: A worker that is killed loses nothing and holds nothing up
    Given 150 pages about widgets have been crawled
    When an embed command is killed while the service works on its second request
    And I run `wuzzy-cli embed`
    Then it prints "Embedded 86 documents"
    And every chunk has one vector, and no vector is left over

  Scenario: A rate limit is waited out
    Given 3 pages about widgets have been crawled
    And the service answers 429 to its next 3 requests
    When I run `wuzzy-cli embed`
    Then it exits 0
    And every chunk has one vector, and no vector is left over

  Scenario: One page that the service refuses stops no other, and is tried again
    Given 3 pages about widgets have been crawled
    And the service refuses any text that holds "widget 1 "
    When I run `wuzzy-cli embed`
    Then it exits 1
    And it prints "Embedded 2 documents"
    And it prints "1 could not be embedded"
    Given the service refuses any text that holds "something else"
    When I run `wuzzy-cli embed`
    Then it exits 0
    And every chunk has one vector, and no vector is left over

  Scenario: While the service is down, pages are found by their words and hybrid search fails
    Given 3 pages about widgets have been crawled
    And the service answers 503 to its next 1000 requests
    When I run `wuzzy-cli embed`
    Then it fails with one line that says "unavailable" and "EMBEDDING_BASE_URL"
    When I search for "widget"
    Then the status is 503
    When I send POST /search with `{"query": "widget", "mode": "lexical"}`
    Then the answer's total is `3`

  Scenario: A service that hangs fails a search quickly, and searches work again once it answers
    Given 3 pages about widgets have been indexed
    And the service hangs
    When I search for "widget"
    Then the status is 503
    Given the service answers again
    When I search for "widget"
    Then the answer's total is `3`

  Scenario: Another model is refused, with the command that rebuilds
    Given 3 pages about widgets have been indexed
    And the setting EMBEDDING_DIMENSIONS is "24"
    When I run `wuzzy-cli embed`
    Then it fails with one line that says "16 dimensions" and "wuzzy-cli embed --rebuild"
    When I run `wuzzy-cli search widget`
    Then it fails with one line that says "24 dimensions" and "wuzzy-cli embed --rebuild"
    When I run `wuzzy-cli embed --rebuild`
    Then it prints "Embedded 3 documents, 3 chunks."
    When I send POST /search with `{"query": "widget", "mode": "vector"}`
    Then the answer's total is `3`

  Scenario: A store from an earlier analyser is indexed again and keeps its vectors
    Given 3 pages about widgets have been indexed
    And the store was indexed by an earlier analyser
    When I run `wuzzy-cli embed`
    Then it prints "Indexed 3 documents, 3 chunks."
    And the service was asked for each text once
    And every chunk has one vector, and no vector is left over
