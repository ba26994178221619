Feature: The answer in the first reply
  A search ranks passages, finds a name's definition first, and shows versioned docs once.

  Scenario: One page gives several passages, each with its headings and its link
    Given the reference manual has been indexed
    When I search for "upload size"
    Then the first result is /settings
    And its passages include these:
      | section                                | anchor                      | holds              |
      | Settings > DATA_UPLOAD_MAX_MEMORY_SIZE | data-upload-max-memory-size | request body       |
      | Settings > FILE_UPLOAD_MAX_MEMORY_SIZE | file-upload-max-memory-size | streamed to a file |
    And every passage is those bytes of its page's hashed markdown

  Scenario Outline: A name finds its definition ahead of its mentions and its namesakes
    Given the setting SEARCH_MODE is "<mode>"
    And the reference manual has been indexed
    Then the first passage for each query holds:
      | query                            | text                        |
      | DATA_UPLOAD_MAX_MEMORY_SIZE      | request body                |
      | FILE_UPLOAD_MAX_MEMORY_SIZE      | streamed to a file          |
      | acme.models.ForeignKey.on_delete | its target is deleted       |
      | on_delete                        | its target is deleted       |
      | --force-with-lease               | has the value that was seen |
      | push --force                     | whatever it holds           |
      | -S                               | Sign it                     |
      | -s                               | Say nothing                 |
      | ->>                              | as text                     |
      | what does ->> do?                | as text                     |

    Examples:
      | mode    |
      | lexical |
      | hybrid  |

  Scenario Outline: An operator finds the page that documents it
    Given the setting SEARCH_MODE is "<mode>"
    And the site in fixtures/search/symbols has been indexed from /
    Then each query finds its page first:
      | query                         | path                     |
      | ??=                           | /ref/default-assignment/ |
      | ?.                            | /ref/safe-navigation/    |
      | \|>                           | /ref/pipelines/          |
      | what does the ??= operator do | /ref/default-assignment/ |

    Examples:
      | mode    |
      | lexical |
      | hybrid  |

  Scenario: An example comes with its explanation, and a late row is found by its table's header
    Given the reference manual has been indexed
    When I search for "frobnicate_all"
    Then the first passage holds "like this:" and a whole code block
    When I search for "exit status 97"
    Then the first passage holds "| 97 | Fault number 97"

  Scenario: A budget is spent on the best passages, and paging under it skips no page
    Given the reference manual has been indexed
    And 30 pages about widgets have been indexed
    When I send POST /search with `{"query": "widget", "topK": 50, "maxBytes": 600}`
    Then the passages come to between 400 and 600 bytes
    And paging through "widget" 600 bytes at a time gives the pages of one search in order
    When I send POST /search with `{"query": "frobnicate_all", "maxBytes": 100}`
    Then the passages come to between 50 and 100 bytes
    And every passage is those bytes of its page's hashed markdown

  Scenario: A misspelt word is corrected, and the answer says so
    Given the reference manual has been indexed
    When I search for "how is a file streemed"
    Then the query was corrected to "how is a file streamed"
    And the first passage holds "streamed to a file"
    When I search for "DATA_UPLOAD_MAX_MEMROY_SIZE"
    Then the query was corrected to "DATA_UPLOAD_MAX_MEMORY_SIZE"
    And the first passage holds "request body"
    When I search for "kubernetes upload"
    Then the query was not corrected
    When I run `wuzzy-cli search streemed`
    Then it prints "Searched for: streamed"

  Scenario Outline: Versioned docs give one result, the current one unless another is asked for
    Given the setting SEARCH_MODE is "<mode>"
    And the site in fixtures/search/versions has been indexed from /
    Then these searches show only one version, and this page first:
      | request                                                     | version | first                            |
      | "query": "how do I set a request timeout"                   | stable  | /en/stable/request-timeouts.html |
      | "query": "proxy bypass list"                                | stable  | /en/stable/proxies.html          |
      | "query": "request timeout", "includeHosts": ["127.0.0.1"]   | stable  | /en/stable/request-timeouts.html |
      | "query": "request timeout in 1.1"                           | 1.1     | /en/1.1/request-timeouts.html    |
      | "query": "request timeout in v1"                            | 1.2     | /en/1.2/request-timeouts.html    |
      | "query": "request timeout of 7.5"                           | stable  | /en/stable/request-timeouts.html |
      | "query": "request timeout in 1.1", "version": "2.0"         | 2.0     | /en/2.0/request-timeouts.html    |
      | "query": "request timeout", "urlPrefix": "{site}/en/1.0/"   | 1.0     | /en/1.0/request-timeouts.html    |
      | "query": "request timeout", "phrases": ["timeout_secs"]     | 2.1     | /en/2.1/request-timeouts.html    |
    When I search for "how do I set a request timeout"
    Then the first passage holds "Deadline"

    Examples:
      | mode    |
      | lexical |
      | hybrid  |

  Scenario: A page gives way to its canonical URL, and the newest version takes over from one that has gone
    Given these pages have been indexed:
      | path            | title        | text                                                         |
      | /pools          | Pools        | An otter pool.                                               |
      | /print/pools    | Print: Pools | Otter pool, otter.<link rel="canonical" href="/pools">       |
      | /ponds          | Ponds        | An otter pond.<link rel="canonical" href="/">                |
      | /docs/v2/herons | Herons       | A heron wades.                                               |
      | /docs/v1/herons | Herons       | A heron, a heron.                                            |
    When I search for "otter"
    Then the results, in any order, are "/ponds /pools"
    When I search for "heron"
    Then the results are "/docs/v2/herons"
    When the site drops /docs/v2/herons and rewrites /ponds as "A pond", and both are crawled
    And I run `wuzzy-cli embed`
    And I search for "heron"
    Then the results are "/docs/v1/herons"

  Scenario: The manual comes before its release notes, unless those are asked for
    Given these pages have been indexed:
      | path          | title   | text                                         |
      | /releases/1.9 | News    | This release adds hooks. Hooks on commit.    |
      | /transactions | Writing | Register hooks, and they will run on commit. |
    Then each query finds its page first:
      | query                          | path          |
      | commit hooks                   | /transactions |
      | which release has commit hooks | /releases/1.9 |

  Scenario: A query that names a product finds that product's manual first
    Given these pages have been indexed:
      | path         | title                | text                                                         |
      | /acme/errors | Responses — Acme 2.2 | A view that finds nothing may abort, and so answer with 404. |
      | /acme/views  | Views — Acme 2.2     | A view is a function.                                        |
      | /acme/forms  | Forms — Acme 2.2     | A form has fields.                                           |
      | /acme/tests  | Tests — Acme 2.2     | A test has a client.                                         |
    And these pages of a second host have been indexed:
      | path         | title                    | text                                          |
      | /zenith/lost | The 404 page — Zenith 4  | A 404 page is shown for 404. Unlike in Acme.  |
    Then each query finds its page first:
      | query    | path         |
      | 404      | /zenith/lost |
      | acme 404 | /acme/errors |

  Scenario: One search covers several indexes for one price, if the buyer may read them all
    Given a metered service
    And the buyer's site serves:
      | /heron | page: heron nests |
      | /plans | page: heron plans |
    And alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron"]}`
    And alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "urls": ["{site}/plans"]}`
    And the paid work has been done
    When carol pays for POST /search with `{"query": "heron", "indexes": ["birds", "team"]}`
    Then the status is 403
    When carol pays for POST /search with `{"query": "heron planns", "index": "birds"}`
    Then the query was not corrected
    When alice pays for POST /search with `{"query": "heron plans", "indexes": ["birds", "team", "birds"]}`
    Then the results are "/plans /heron"
    And the results come from the indexes "team birds"
    And the payee has $0.06, on the chain and in the ledger
    When anyone sends POST /search with `{"query": "heron", "index": "team", "indexes": ["birds"]}`
    Then the status is 400
    And the error says "index or indexes"

  Scenario: A page of nothing but unique words costs the database a bounded amount
    When a page at /noise of 9 megabytes of unique words is indexed
    Then the search tables take up less than 16 megabytes
    And it prints a warning that says "too large to index whole"
    When I run `wuzzy-cli status {site}/noise`
    Then it prints "searches find only the first"
    When I search for "overture"
    Then the results are "/noise"
