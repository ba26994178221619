Feature: The manual that `up` searches while nothing is stored
  It shares the user's store, and changes nothing of the user's.

  Scenario: Two at once index the manual once, and no other service shows it
    When I start two `up`s at once
    Then each page of the manual is in search once
    And searching for "how is a content hash computed" comes to find a page under "/manual/"
    When I stop it
    And I send POST /search with `{"query": "content hash"}`
    Then it reports 0 results

  Scenario: Indexing the manual leaves the store its index of vectors
    Given the setting SEARCH_MODE is "hybrid"
    When I run `wuzzy-cli embed --rebuild`
    And I start `up`
    Then the manual's first vectors come to be saved
    And the store has its HNSW index, and no second schema

  Scenario: A store that lost its index of vectors to the manual of release 0.2.0 is repaired
    Given a store of release 0.2.0 with the manual's schema and no HNSW index
    When I run `wuzzy-cli migrate`
    Then the store has its HNSW index, and no second schema
