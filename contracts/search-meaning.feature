Feature: Searching by meaning
  By default the local model gives each chunk a vector, and both arms answer a query.

  Background:
    Given the setting SEARCH_MODE is "hybrid"
    And these pages have been indexed:
      | path     | title           | text                                                                  |
      | /cars    | Garage          | Repairing an automobile: change the engine oil and rotate the tyres.  |
      | /bread   | Kitchen         | Knead the dough, let it rise, and bake the loaf in a hot oven.        |
      | /planets | Night sky       | Jupiter and Saturn are gas giants that orbit far from the Sun.        |

  Scenario: Meaning finds a page that shares no word with the query, and nonsense is marked weak
    When I send POST /search with `{"query": "car maintenance", "mode": "lexical"}`
    Then the results are ""
    When I search for "car maintenance"
    Then the first result is /cars
    And the first result ranks nowhere by words and 1 by meaning
    When I search for "bake a loaf of bread"
    Then the first result ranks 1 by words and 1 by meaning
    And its score is 5/22
    And result 1 is not weak
    And result 3 is weak
    When I search for "xqzv blorft"
    Then the answer is weak
    When I send POST /search with `{"query": "bread", "mode": "vector", "urlPrefix": "{site}/planets"}`
    Then the results are "/planets"
    And paging through "oven" 2 at a time gives the same 3 results as one page

  Scenario: A reranker puts the passage that answers ahead of the one that repeats the question
    Given these pages have been indexed:
      | path    | title  | text                                                                                  |
      | /asked  | Forum  | How long is bread baked? Many wonder how long bread is baked, and how long it keeps.  |
      | /answer | Recipe | Bread is baked for 35 minutes.                                                        |
    When I send POST /search with `{"query": "how long is bread baked", "mode": "lexical"}`
    Then the first result is /asked
    When I send POST /search with `{"query": "how long is bread baked", "mode": "lexical", "rerank": true}`
    Then the first result is /answer

  Scenario: A question about a product that is not indexed is weak, though its other words are found
    When I search for "how do I change the storage engine in MongoDB"
    Then the answer is weak
    When I search for "how do I change the engine oil"
    Then the answer is not weak

  Scenario: A small index that answers in other words is not weak
    When I search for "how do I service my car"
    Then the first result is /cars
    And the answer is not weak
    When I search for "largest planets of the solar system"
    Then the first result is /planets
    And the answer is not weak
    When I search for "postgres vacuum settings"
    Then the answer is weak

  Scenario: A page is found by its words before it has vectors, and nothing is embedded twice
    Given the setting SEARCH_MODE is "lexical"
    And these pages have been indexed:
      | path   | title | text                      |
      | /otter | Otter | Otters hold hands asleep. |
    When I send POST /search with `{"query": "otters asleep", "mode": "hybrid"}`
    Then the first result ranks 1 by words and nowhere by meaning
    Given the setting SEARCH_MODE is "hybrid"
    When I run `wuzzy-cli embed`
    Then it prints "Embedded 1 documents, 1 chunks."
    When I run `wuzzy-cli embed`
    Then it prints "Embedded 0 documents, 0 chunks."
    When I run `wuzzy-cli search sleeping animals --mode vector --top-k 1`
    Then it prints "{site}/otter"
