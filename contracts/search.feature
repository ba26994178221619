Feature: Searching by words
  POST /search finds pages by BM25, and answers with a window of results that can be paged, filtered and quoted.

  Scenario: A developer's spellings find what they mean
    Given these pages have been indexed:
      | path     | title      | text                                             |
      | /logs    | Events     | Call eth_getLogs with a block range.             |
      | /erc     | Accounts   | ERC-4337 brings bundlers and paymasters.         |
      | /types   | Types      | It returns a Vec&lt;Address&gt; of owners.       |
      | /cpp     | Bindings   | The C++ library wraps the engine.                |
      | /c       | Headers    | The C library is smaller.                        |
      | /cafe    | Lunch      | Meet at the café by the river.                   |
      | /chinese | Chinese    | 如何部署智能合约                                 |
      | /kana    | Japanese   | スマートコントラクトをデプロイする               |
      | /loops   | Repetition | Do this while that, and do that while this runs. |
    Then each query finds its page first:
      | query           | path     |
      | eth_getLogs     | /logs    |
      | getLogs         | /logs    |
      | get logs        | /logs    |
      | ERC-4337        | /erc     |
      | erc4337         | /erc     |
      | 4337            | /erc     |
      | Vec<Address>    | /types   |
      | address         | /types   |
      | C++             | /cpp     |
      | C               | /c       |
      | cafe            | /cafe    |
      | CAFÉ            | /cafe    |
      | 部署            | /chinese |
      | デプロイ        | /kana    |
      | this do while   | /loops   |
      | "range of cats" | /logs    |

  Scenario: A page is found first by its own title, and a repeated word counts each time
    Given these pages have been indexed:
      | path    | title                     | text                                                    |
      | /batch  | Base Batches - Acme Docs  | An accelerator programme.                               |
      | /noise  | Base Batches Base Batches | Base batches in Acme docs: base batches, base batches.  |
      | /apples | One                       | apple apple pear                                        |
      | /pears  | Two                       | apple pear pear                                         |
    Then each query finds its page first:
      | query                    | path    |
      | Base Batches - Acme Docs | /batch  |
      | base batches             | /batch  |
      | apple apple apple pear   | /apples |
      | apple pear pear pear     | /pears  |
    And a pasted stack trace of 4000 characters that mentions "accelerator" finds /batch

  Scenario: A result quotes exactly the bytes that were hashed
    Given a long manual at /manual has been indexed, whose section "Ünïts" under "Tuning" ends in "zebra crossing"
    When I search for "zebra"
    Then every passage is those bytes of its page's hashed markdown
    And the first result is titled "Manual", and its passage stands under "Manual > Tuning > Ünïts"
    And the first result ranks 1 by words and nowhere by meaning
    And the first snippet holds "zebra crossing"

  Scenario: The window is fixed, and paging neither reorders nor repeats
    Given the setting SEARCH_CANDIDATES is "12"
    And 30 pages about widgets have been indexed
    Then paging through "widget" 5 at a time gives the same 12 results as one page
    And more pages match than can be paged through
    Given the setting SEARCH_CANDIDATES is "30"
    Then paging through "widget" 7 at a time gives the same 30 results as one page
    And every matching page can be paged through
    When I send POST /search with `{"query": "widget", "offset": 99, "topK": 900}`
    Then the results are ""
    And the page size is 50, and no more results follow

  Scenario: Filters apply before the window
    Given the setting SEARCH_CANDIDATES is "3"
    And 30 pages about widgets have been indexed
    And these pages have been indexed:
      | path       | title | text                                                    |
      | /api/rare  | Rare  | One <em>blue</em> widget, made by eth_getLogs, is 100%. |
    And a page about a widget on a second host has been indexed
    Then a search for "widget" with these filters finds:
      | filters                                                  | paths      |
      | "urlPrefix": "{site}/api/"                               | /api/rare  |
      | "includeHosts": ["{second}"]                             | /elsewhere |
      | "excludeHosts": ["{site}"]                               | /elsewhere |
      | "excludeHosts": ["127.0.0.1"]                            |            |
      | "includeHosts": ["example.test"]                         |            |
      | "fetchedAfter": "{before second}"                        | /elsewhere |
      | "fetchedAfter": "2999-01-01"                             |            |
      | "phrases": ["BLUE  widget", "eth_getLogs", "100%"]       | /api/rare  |
      | "phrases": ["widget blue"]                               |            |
      | "phrases": ["blue%widget"]                               |            |
      | "phrases": ["blue widget"], "includeHosts": ["{second}"] |            |

  Scenario: Copies collapse, and a long page is one result
    Given a page at /long with 150 sections about gadgets has been indexed
    And these pages have been indexed:
      | path    | title | text                |
      | /one    | Same  | A gadget, in brief. |
      | /mirror | Same  | A gadget, in brief. |
      | /other  | Other | Another gadget.     |
    When I search for "gadget"
    Then 3 pages match in all

  Scenario: Nonsense finds nothing, and one stray word is a weak match
    Given 30 pages about widgets have been indexed
    When I search for "xqzv blorft"
    Then the results are ""
    And 0 pages match in all
    When I search for "xqzv blorft widget"
    Then the answer is weak
    When I search for "widget"
    Then the answer is not weak

  Scenario: A withdrawn page leaves at once, and a changed page is found by its new words
    Given these pages have been indexed:
      | path  | title | text            |
      | /gone | Gone  | A retired otter |
      | /kept | Kept  | A young otter   |
    When the site drops /gone and rewrites /kept as "A young otter meets a heron", and both are crawled
    And I search for "otter"
    Then the results are "/kept"
    And 1 page matches in all
    When I run `wuzzy-cli embed`
    And I search for "heron"
    Then the results are "/kept"
    And every passage is those bytes of its page's hashed markdown

  Scenario: A request that cannot be answered says why
    When I send POST /search with `{"query": "  "}`
    Then the status is 400
    And the error says "query must not be blank"
    When I send POST /search with `{"query": "a", "mode": "fuzzy"}`
    Then the status is 400
    And the error says "hybrid, vector or lexical"
    When I send POST /search with `{"query": "a", "includeHost": ["example.test"]}`
    Then the status is 400
    And the error says "includeHosts"
    When I send POST /search with `{"query": "a\u0000'; --", "phrases": ["b\u0000"], "mode": "Lexical"}`
    Then the status is 200

  Scenario: The command prints what the API would
    Given 30 pages about widgets have been indexed
    When I send POST /search with `{"query": "widget sizes", "topK": 3, "offset": 2}`
    And I run `wuzzy-cli search widget sizes --top-k 3 --offset 2 --json`
    Then it prints the same JSON as that answer
    When I run `wuzzy-cli search widget`
    Then it prints "10 of 30 results"
    When I run `wuzzy-cli search widget --index nowhere`
    Then it fails with one line that says "nowhere" and "--index"
