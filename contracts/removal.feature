Feature: Removing pages
  The operator can take pages out of every index, keep them out, and destroy their text.

  Background:
    Given a site to crawl:
      | /          | page /docs /docs/a /docs-old |
      | /docs      | says heron rookery           |
      | /docs/a    | says heron zanzibar          |
      | /docs-old  | says heron estuary           |
      | /elsewhere | 302 /docs/a                  |
    And the site has been crawled and indexed

  Scenario: A URL takes what lies below it out of search, and no crawl asks for it again
    When I run `wuzzy-cli remove {site}/docs/`
    Then it prints "Removed 2 page(s) at or below {site}/docs/"
    When I send POST /search with `{"query": "heron"}`
    Then the results are "/docs-old"
    When I send POST /contents with `{"urls": ["{site}/docs/a"]}`
    Then the status is 404
    When I crawl `--all {site}/ {site}/elsewhere`
    Then the crawl asked for "/ /docs-old /elsewhere"
    And it prints "removed by the operator"
    And the global index holds "/ /docs-old"
    When I run `wuzzy-cli remove`
    Then it prints "2 page(s), 0 erased, at or below {site}/docs/"

  Scenario: --only leaves the pages below, and a host takes everything
    When I run `wuzzy-cli remove --only {site}/docs`
    Then the global index holds "/ /docs-old /docs/a"
    When I run `wuzzy-cli remove {site}`
    Then the global index holds ""

  Scenario: Undoing a removal brings its pages back, unless another covers them
    When I run `wuzzy-cli remove {site}/docs`
    And I run `wuzzy-cli remove --undo {site}/docs/a`
    Then it fails with one line that says "within a wider removal" and "lists those"
    When I run `wuzzy-cli remove {site}`
    And I run `wuzzy-cli remove --undo {site}/docs`
    Then it prints "a wider one still covers"
    When I run `wuzzy-cli remove --undo {site}`
    Then it prints "4 page(s) are back"
    When I run `wuzzy-cli embed`
    And I send POST /search with `{"query": "zanzibar"}`
    Then the results are "/docs/a"
    When I run `wuzzy-cli remove`
    Then it prints "Nothing is removed"

  Scenario: A page that is removed while it is being fetched is not stored
    When /late is removed while a crawl is fetching it
    Then the global index holds "/ /docs /docs-old /docs/a"

  Scenario: An order for a removed page is refused before payment, however it is spelt
    Given a metered service
    When I run `wuzzy-cli remove {site}/docs`
    Then these orders are refused with no quote:
      | {"urls": ["{site}/docs-old", "{site}/docs/a"]} |
      | {"urls": ["{site}/%64ocs//a?x=1"]}             |
      | {"site": "{site}/docs/", "maxPages": 5}        |
    And the ledger holds no payment
    When I run `wuzzy-cli status {site}/docs/a`
    Then it prints "removed by the operator"
    When alice pays for POST /indexes with `{"urls": ["{site}/elsewhere"]}`
    And the worker does what is due
    Then the crawl asked for "/elsewhere"
    When anyone sends GET /indexes/{slug}
    Then it reports 0 pages

  Scenario: A buyer's site is indexed without its removed pages, which cost nothing
    Given a metered service
    When I run `wuzzy-cli remove {site}/docs`
    And alice pays for POST /indexes with `{"site": "{site}/", "maxPages": 10}`
    And the worker does what is due
    And anyone sends GET /indexes/{slug}
    Then the answer holds `{"pages": 2, "balance": 8}`
    When I run `wuzzy-cli remove {site}/`
    And alice pays for POST /indexes/{slug}/urls with `{"maxPages": 5}`
    Then the error says "removed by the operator"
    And the payee has $0.20, on the chain and in the ledger

  Scenario Outline: A refresh neither fetches nor charges for a redirect whose <end> is removed
    Given a metered service
    And alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/elsewhere", "{site}/docs-old"]}`
    When the worker does what is due
    And I run `wuzzy-cli remove {site}<path>`
    And alice pays for POST /indexes/birds/urls with `{"refresh": true}`
    And the worker does what is due
    Then the crawl asked for "/docs-old"
    And the payee has $0.06, on the chain and in the ledger
    When anyone sends POST /indexes/birds/urls with `{"urls": ["{site}/elsewhere"], "refresh": true}`
    Then the status is 400
    And the error says "removed by this service's operator"

    Examples:
      | end    | path       |
      | start  | /elsewhere |
      | target | /docs/a    |

  Scenario: A kept answer loses the removed page, and keeps the rest
    Given a metered service
    And alice has paid for POST /contents with `{"urls": ["{site}/docs/a", "{site}/docs-old"]}`
    When I run `wuzzy-cli remove {site}/docs/a`
    And the signed request is sent again
    Then it reports the first result "{site}/docs-old"
    And the response does not mention "zanzibar"
    And the payee has $0.01, on the chain and in the ledger

  Scenario: Removed pages are not attested
    Given a funded attester on the local chain
    When I run `wuzzy-cli remove {site}/docs`
    And I run `wuzzy-cli attest`
    Then the attester has 2 page attestations and 1 roots onchain
    When I run `wuzzy-cli status --json`
    Then no attestation is pending

  Scenario: Erasing needs a yes
    When I run `wuzzy-cli remove --erase {site}/docs`
    Then it fails with one line that says "destroy the text of 2 page(s)" and "--yes"
    And the global index holds "/ /docs /docs-old /docs/a"

  Scenario: On a terminal erasing asks first, and only a yes is one
    When I run `wuzzy-cli remove --erase {site}/docs` on a terminal, and answer ""
    Then it exits 1
    And it prints "Destroy the text of 2 page(s) at or below {site}/docs, for good? [y/N]"
    And the global index holds "/ /docs /docs-old /docs/a"
    When I run `wuzzy-cli remove --erase {site}/docs` on a terminal, and answer "y"
    Then it prints "Erased 2 page(s)"
    And a new backup lacks "zanzibar"

  Scenario: After an erasure no route and no new backup holds the text, and the hashes stay
    Given a metered service
    And the setting ADMIN_ENABLED is "true"
    And the setting WEB_SEARCH_ENABLED is "true"
    And the setting SEARCH_MODE is "hybrid"
    And an embedding service
    And the crawled site changes:
      | /docs/a | titled zanzibar |
    And the site has been crawled and indexed
    And alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/docs/a"]}`
    And the paid work has been done
    And alice has paid for POST /search with `{"query": "title changes"}`
    And alice has paid for POST /contents with `{"urls": ["{site}/docs/a"]}`
    Then a new backup holds "zanzibar"
    When I run `wuzzy-cli remove --erase --yes {site}/docs/a`
    Then it prints "Erased 1 page(s)"
    And a new backup lacks "zanzibar"
    And of /docs/a there is nothing left but the hashes of 2 snapshots
    And snapshots allow no other change
    When the signed request is sent again
    Then the response does not mention "zanzibar"
    When alice pays for POST /search with `{"query": "title changes", "indexes": ["global", "birds"]}`
    Then the response does not mention "zanzibar"
    When anyone sends POST /web-search with `{"query": "title changes"}`
    Then the response does not mention "zanzibar"
    When alice pays for POST /changes with `{"index": "birds", "since": "1d"}`
    Then the response does not mention "zanzibar"
    When anyone sends GET /admin/documents
    Then the response does not mention "zanzibar"
    When the operator opens the document at /docs/a
    Then the response does not mention "zanzibar"

  Scenario: An erased page can return as a new snapshot, and its erased ones are never served
    When I run `wuzzy-cli remove --erase --yes {site}/docs/a`
    And I run `wuzzy-cli remove --undo {site}/docs/a`
    Then it prints "0 page(s) are back"
    When I crawl `{site}/`
    And I send POST /contents with `{"urls": ["{site}/docs/a"]}`
    Then the answer holds `{"results": [{"snapshot": 2}]}`

  Scenario: No diff starts from a text that has been erased
    When I ask for the changes since "1d"
    And I run `wuzzy-cli remove --erase --yes {site}/docs/a`
    And I run `wuzzy-cli remove --undo {site}/docs/a`
    And I crawl `{site}/`
    And I ask for the changes since that answer
    Then the answer holds `{"changes": [{"change": "changed", "diff": null}]}`
