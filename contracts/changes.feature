Feature: What an index covers, and how it has changed
  GET /indexes/{reference}/sites is free. POST /changes is metered and scoped like /contents.

  Scenario: Pages that were added, changed and removed
    Given a funded attester on the local chain
    And 3 attested pages
    When I ask for the changes since "1d"
    Then the changes are "added page-1, added page-2, added page-3"
    When page 1 is edited and crawled again
    And page 2 starts to answer 410
    And the site is crawled again for its changes
    And I ask for the changes since that answer
    Then the changes are "changed page-1, removed page-2"
    And the diff leads from the text of the earlier receipt to that of the later
    When wuzzy-agent asks that service for `changes --since 2020-01-01`
    Then it prints "Added {site}/page-3"
    And it prints "2 changes."
    When I ask for the changes since that answer
    Then the changes are ""

  Scenario: A page that has come back as it was has not changed
    Given these pages have been indexed:
      | path | title | text                                                  |
      | /a   | Pools | A pool keeps ten connections open for those who wait. |
    When I ask for the changes since "1d"
    And every page is withdrawn and comes back
    And I ask for the changes since that answer
    Then the changes are ""

  Scenario: Many changes come in several answers
    Given 520 pages about widgets have been crawled
    Then following the offsets from "1d" gives 520 different pages in 2 answers
    When wuzzy-agent asks that service for `changes`
    Then it prints "--offset 500 gives more. Next time, pass --since 2"
    When wuzzy-agent asks that service for `changes --offset 500`
    Then it prints "20 changes. Next time, pass the time that the first part named"
    When anyone calls the hosted changes with `{}`
    Then the tool says "There is more"
    And the tool says "Next time, give since 2"
    When anyone calls the hosted changes with `{"offset": 500}`
    Then the tool says "Next time, give the since that the first part named"
    And the tool does not say "There is more"

  Scenario: Sites and versions are listed for nothing
    Given the site in fixtures/search/versions has been indexed from /
    And a metered service
    When anyone sends GET /indexes/global/sites
    Then the answer holds `{"sites": [{"version": "stable", "pages": 3}, {"version": "2.1"}, {"version": "2.0"}, {"version": "1.2"}, {"version": "1.1"}, {"version": "1.0", "pages": 3}]}`
    When wuzzy-agent asks that service for `sites`
    Then it prints "{site}/en/2.1/"
    And it prints "version 2.1, 3 pages"

  Scenario: An allowlist index shows its sites and its changes only to its readers
    Given a metered service
    And the buyer's site serves:
      | /plans | page: heron plans |
    And alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans"]}`
    And the paid work has been done
    When anyone sends GET /indexes/team/sites
    Then the status is 402
    When carol signs in for GET /indexes/team/sites
    Then the status is 403
    When bob signs in for GET /indexes/team/sites
    Then the answer holds `{"index": "team", "sites": [{"pages": 1, "version": null}]}`
    When anyone sends POST /changes with `{"since": "last week", "index": "team"}`
    Then the status is 400
    And the error says "such as 7d"
    When carol pays for POST /changes with `{"since": "1d", "index": "team"}`
    Then the status is 403
    When bob pays for POST /changes with `{"since": "1d", "index": "team"}`
    Then the changes are "added plans"
    When carol pays for POST /changes with `{"since": "1d"}`
    Then the changes are ""
    And the payee has $0.04, on the chain and in the ledger
