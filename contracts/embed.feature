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

  Scenario: The status does not call chunks embedded while they wait
    Given a long manual at /manual has been indexed, whose section "Units" under "Tuning" ends in "zebra"
    When I run `wuzzy-cli status`
    Then it prints "chunks, embedded with"
    When the manual's "zebra" becomes "okapi", and it is crawled
    And I run `wuzzy-cli status`
    Then it prints "chunks, waiting for vectors from"

  Scenario: A chunk that another page has too is embedded once
    Given these pages have been indexed:
      | path    | title   | text                    |
      | /v1/faq | Retries | Failed calls are tried again. |
      | /v2/faq | Retries | Failed calls are tried again. |
    And these pages have been indexed:
      | path    | title   | text                    |
      | /v3/faq | Retries | Failed calls are tried again. |
    Then the service was asked for each text once
    And every chunk has one vector, and no vector is left over

  Scenario: A service that takes small batches embeds a long page
    Given the service takes at most 2 texts in a request
    And a long manual at /manual has been indexed, whose section "Units" under "Tuning" ends in "zebra"
    Then every chunk has one vector, and no vector is left over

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
    Then 3 pages match in all

  Scenario: A service that hangs fails a search quickly, and searches work again once it answers
    Given 3 pages about widgets have been indexed
    And the service hangs
    When I search for "widget"
    Then the status is 503
    Given the service answers again
    When I search for "widget"
    Then 3 pages match in all

  Scenario: Another model is refused while the store's own cannot be run, with the command that rebuilds
    Given 3 pages about widgets have been indexed
    And the setting EMBEDDING_DIMENSIONS is "24"
    When I run `wuzzy-cli embed`
    Then it fails with one line that says "16 dimensions" and "wuzzy-cli embed --rebuild"
    When I run `wuzzy-cli search widget`
    Then it fails with one line that says "24 dimensions" and "wuzzy-cli embed --rebuild"
    When I run `wuzzy-cli embed --rebuild`
    Then it prints "Embedded 3 documents, 3 chunks."
    When I send POST /search with `{"query": "widget", "mode": "vector"}`
    Then 3 pages match in all

  Scenario: Searches use the old model, for new pages too, until the new one has caught up
    Given 150 pages about widgets have been indexed
    And the setting EMBEDDING_DIMENSIONS is "24"
    And the previous model runs on a service of its own
    And these pages have been crawled:
      | path   | title | text                      |
      | /otter | Otter | Otters hold hands asleep. |
    And the service answers 503 to its next 1000 requests
    When I run `wuzzy-cli embed`
    Then it fails with one line that says "unavailable" and "EMBEDDING_BASE_URL"
    When I run `wuzzy-cli search otters --mode vector --url-prefix {site}/otter`
    Then it prints "{site}/otter"
    When I run `wuzzy-cli status`
    Then it prints "changing to text-embedding-3-small"
    Given the service answers 503 to its next 0 requests
    Then every search by meaning for "widget" finds 100 pages or more, while a worker changes the store's model
    And the store's only model is "text-embedding-3-small" with 24 dimensions, under an HNSW index
    And every chunk has one vector, and no vector is left over

  Scenario: A page that only the new model refuses keeps the store on the old one, and the change can be given up
    Given 3 pages about widgets have been indexed
    And the setting EMBEDDING_DIMENSIONS is "24"
    And the previous model runs on a service of its own
    And the service refuses any text that holds "widget 1 "
    When I run `wuzzy-cli embed`
    Then it exits 1
    When I send POST /search with `{"query": "widget", "mode": "vector"}`
    Then 3 pages match in all
    Given the setting EMBEDDING_DIMENSIONS is "16"
    When I run `wuzzy-cli embed`
    Then it prints "Embedded 0 documents, 0 chunks."
    And the store's only model is "text-embedding-3-small" with 16 dimensions, under an HNSW index
    And every chunk has one vector, and no vector is left over

  Scenario: A store that has lost its HNSW index gets it back
    Given 3 pages about widgets have been indexed
    And the store has lost its HNSW index
    When I run `wuzzy-cli embed`
    Then the store's only model is "text-embedding-3-small" with 16 dimensions, under an HNSW index

  Scenario: A store from an earlier analyser is indexed again and keeps its vectors
    Given 3 pages about widgets have been indexed
    And the store was indexed by an earlier analyser
    When I run `wuzzy-cli embed`
    Then it prints "Indexed 3 documents, 3 chunks."
    And the service was asked for each text once
    And every chunk has one vector, and no vector is left over
