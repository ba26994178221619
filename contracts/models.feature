Feature: The built-in embedding models
  Vectors belong to a model. A store changes model in the background, and is searched by meaning all the while.

  Background:
    Given the setting SEARCH_MODE is "hybrid"

  Scenario: A store of release 0.2.0 moves to the default model by itself
    Given the backup of release 0.2.0 is restored
    Then every search by meaning for "erupting mountains" finds 3 pages or more, while a worker changes the store's model
    And the store's only model is "granite-embedding-small-english-r2" with 384 dimensions, under an HNSW index
    When I run `wuzzy-cli search erupting mountains --mode vector --top-k 1`
    Then it prints "Io"
    And it logs no warning

  Scenario: A store of release 0.2.0 can keep its model, and remembers that choice
    Given the backup of release 0.2.0 is restored
    And the setting EMBEDDING_LOCAL_MODEL is "all-MiniLM-L6-v2"
    When I run `wuzzy-cli embed`
    Then it exits 0
    And the store's only model is "all-MiniLM-L6-v2" with 384 dimensions, under an HNSW index
    Given the setting EMBEDDING_LOCAL_MODEL is ""
    When I run `wuzzy-cli embed`
    Then it prints "Embedded 0 documents"
    When I run `wuzzy-cli embed --rebuild`
    Then it exits 0
    And the store's only model is "all-MiniLM-L6-v2" with 384 dimensions, under an HNSW index

  Scenario: An unknown model is refused, naming the choices
    Given the setting EMBEDDING_LOCAL_MODEL is "word2vec"
    When I run `wuzzy-cli embed`
    Then it fails with one line that says "EMBEDDING_LOCAL_MODEL" and "all-MiniLM-L6-v2"
