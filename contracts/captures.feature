Feature: Captures and snapshots
  A page's response body is kept, and its snapshots are derived from it. So another procedure asks no site for anything.

  Background:
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    And the setting CRAWL_RETRY_DELAY_MS is "10"
    And a site to crawl:
      | /  | page /a |
      | /a | page    |

  Scenario: New pages are read by the document procedure, and keep their bodies
    When I crawl `{site}`
    Then /a is at snapshot 1, made by the document procedure
    And /a has 1 capture, with that of its snapshot

  Scenario: An unknown procedure is refused, with the choices
    Given the setting WUZZY_PROCEDURE is "artcle"
    When I crawl `{site}`
    Then it fails with one line that says "WUZZY_PROCEDURE" and "document or article"

  Scenario: The next crawl applies another procedure to the latest body, with no request for the page
    Given the setting WUZZY_PROCEDURE is "article"
    And the crawled site changes:
      | /a | noted heron, noted egret |
    When I crawl `{site}`
    And I crawl `{site} --all`
    Then the crawl counts unchanged 2
    And the stored text of /a lacks "heron"
    Given the setting WUZZY_PROCEDURE is "document"
    When I run `wuzzy-cli verify {site}/a`
    Then it prints "wuzzy/crawl-experimental"
    And it exits 0
    When I crawl `{site}`
    Then the crawl asked for ""
    And it prints "2 stored page(s) were read again"
    And /a is at snapshot 2, made by the document procedure
    And the stored text of /a has "egret"
    And /a has 2 captures, with that of its snapshot
    When I run `wuzzy-cli verify {site}/a`
    Then it prints "wuzzy/document-experimental"
    And it exits 0

  Scenario: A worker applies another procedure to every page that it can read, and going back finds the old snapshots
    Given the crawled site changes:
      | /notes.txt | text |
    When the birds index orders "/a /notes.txt"
    And the worker does what is due
    Given the setting WUZZY_PROCEDURE is "article"
    When the worker does what is due
    Then /a is at snapshot 2, made by the article procedure
    And /notes.txt is at snapshot 1, made by the document procedure
    And the crawl asked for ""
    When I run `wuzzy-cli verify {site}/notes.txt`
    Then it exits 0
    Given the setting WUZZY_PROCEDURE is "document"
    When the worker does what is due
    Then /a is at snapshot 1, made by the document procedure
    And the birds index holds "/a /notes.txt"

  Scenario: A page that no index holds any more causes no work
    When the birds index orders "/a"
    And I run `wuzzy-cli crawl --index birds`
    And I send DELETE /indexes/birds
    Then the birds index holds ""
    Given the setting WUZZY_PROCEDURE is "article"
    When the worker does what is due
    Then /a is at snapshot 1, made by the document procedure
    When I run `wuzzy-cli status --json`
    Then it prints ""embedding":0"

  Scenario: A process with no setting keeps the procedure that was chosen
    Given the setting WUZZY_PROCEDURE is "article"
    When I crawl `{site} --max 1`
    Given the setting WUZZY_PROCEDURE is ""
    When I crawl `{site}`
    And the worker does what is due
    Then / is at snapshot 1, made by the article procedure
    And /a is at snapshot 1, made by the article procedure

  Scenario: A running worker follows a procedure that is chosen later
    Given the setting CRAWL_SWEEP_INTERVAL_MS is "100"
    And the crawled site changes:
      | /b | page |
      | /c | page |
    When the birds index orders "/a"
    Given 1 worker is running
    Then the birds index comes to hold "/a"
    Given the setting WUZZY_PROCEDURE is "article"
    When I crawl `{site}/b --max 1`
    And the herons index orders "/c"
    Then the herons index comes to hold "/c"
    And every page comes to be read by the article procedure
    And /a is at snapshot 2, made by the article procedure

  Scenario: A body that differs in every response takes no more room with each crawl
    Given the crawled site changes:
      | /a | stamped |
    When I crawl `{site}`
    And I crawl `{site} --all`
    And I crawl `{site} --all`
    Then /a has 1 snapshot
    And /a has 2 captures, with that of its snapshot

  Scenario: The captures of superseded snapshots are kept for good, or for as long as is set
    Given the crawled site changes:
      | /a | titled One, titled Two, titled Three, titled One |
    When I crawl `{site}`
    And I crawl `{site} --all`
    And I crawl `{site} --all`
    And I crawl `{site} --all`
    And 10 days have passed for every page
    And the worker does what is due
    Then /a has 3 captures, with that of its snapshot
    Given the setting CRAWL_KEEP_CAPTURES_DAYS is "11"
    When I crawl `{site}`
    Then /a has 3 captures, with that of its snapshot
    When 2 days have passed for every page
    And the worker does what is due
    Then /a has 1 capture, with that of its snapshot
    And /a has 3 snapshots

  Scenario Outline: A new title or anchor is a change, though the text has the same hash
    Given the crawled site changes:
      | /a | <kind> before, <kind> after |
    When I crawl `{site}`
    And I crawl `{site} --all`
    Then the crawl counts changed 1, unchanged 1
    And the <detail> of /a is "after"

    Examples:
      | kind     | detail  |
      | titled   | title   |
      | anchored | anchors |

  Scenario: A canonical URL is kept if it is another of the same host, and its change needs only indexing
    Given the crawled site changes:
      | /a | canonical b, canonical /a#top, canonical http://elsewhere.test/b |
    When I crawl `{site}`
    Then the canonical URL of /a is "/b"
    When every stored page has been indexed and embedded
    And I crawl `{site} --all`
    Then the canonical URL of /a is ""
    And 1 page waits to be indexed
    And /a has 1 snapshot
    When I crawl `{site} --all`
    Then the canonical URL of /a is ""

  Scenario Outline: A page that comes back with its earlier text has that snapshot and attestation again
    Given a funded attester on the local chain
    And the crawled site changes:
      | /a | titled First, <meanwhile>, titled First |
    When I crawl `{site}`
    And I run `wuzzy-cli attest`
    And I crawl `{site} --all`
    And I run `wuzzy-cli embed`
    And I crawl `{site} --all`
    Then the crawl counts changed 1, unchanged 1
    And /a is at snapshot 1, made by the document procedure
    And the store has <snapshots> snapshots, of which 2 are attested
    And reading /a through the API gives the title "First"
    And a search of the crawled pages gives 2 results

    Examples:
      | meanwhile     | snapshots |
      | 404           | 2         |
      | titled Second | 3         |

  Scenario: The next ordinary crawl of a 0.2.0 store fetches each page once, and keeps what was attested
    Given the backup of release 0.2.0 is restored
    And its pages are those of the crawled site
    And the crawled site changes:
      | /            | page   |
      | /io.html     | tagged |
      | /europa.html | page   |
    When I crawl `{site}`
    Then the crawl counts changed 3
    And /io.html is at snapshot 3, made by the document procedure
    And /io.html has 1 capture, with that of its snapshot
    And the store has 7 snapshots, of which 4 are attested
    When I crawl `{site}`
    Then the crawl counts fresh 3
    When the worker does what is due
    Then the crawl asked for ""

  Scenario Outline: A worker fetches the paid pages of a 0.2.0 store once, and a failure costs the buyer nothing
    Given the backup of release 0.2.0 is restored
    And its pages are those of the crawled site
    And the crawled site changes:
      | /europa.html | <answer> |
    When the worker does what is due
    Then the crawl asked for "/europa.html"
    And /europa.html is at snapshot <outcome> procedure
    And the orders end as "/europa.html stored"
    And the global index holds "/ /io.html /europa.html"
    And the ledger holds 30000 millionths of a dollar
    When the worker does what is due
    Then the crawl asked for ""

    Examples:
      | answer                                                                      | outcome                 |
      | says A salty ocean lies under its shell of ice. Jupiter has dozens of moons | 2, made by the document |
      | 404                                                                         | 1, made by the article  |
