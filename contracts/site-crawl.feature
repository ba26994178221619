Feature: The crawl of a buyer's site
  A worker finds the pages under the buyer's URL, and debits each snapshot once, as it joins the index.

  Background:
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    And the setting CRAWL_RETRY_DELAY_MS is "10"
    And a site to crawl:
      | /docs/index.html | page /docs/a /docs/b /blog /docs-old |
      | /docs/a          | page /docs/a/deep                    |
      | /docs/b          | says First                           |
      | /docs/a/deep     | page                                 |
      | /docs/listed     | page                                 |
      | /blog            | page                                 |

  Scenario: Pages under the folder come nearest first, and a top-up goes on from where the balance ended
    Given its sitemap lists "/blog /docs/listed"
    When the mine index orders 3 pages of the site at /docs/index.html
    And the worker does what is due
    Then the crawl asked for "/docs/index.html /docs/a /docs/b"
    And work for the mine index stopped because "the balance is spent"
    When the mine index is topped up by 5 pages
    And the worker does what is due
    Then the crawl asked for "/docs/a/deep /docs/listed"
    And the mine index has paid for 5 snapshots and 0 pages of checks, and has 3 left
    And work for the mine index is complete
    And the global index holds ""

  Scenario: The start URL's redirect is followed, and a failure costs nothing
    Given the crawled site changes:
      | /start  | 302 /docs/index.html |
      | /docs/a | 404                  |
      | /docs/b | shell                |
    And /docs/llms.txt lists "{site}/docs/listed"
    When the mine index orders 9 pages of the site at /start
    And the worker does what is due
    Then the crawl asked for "/start /docs/index.html /docs/a /docs/b /docs/listed"
    And the mine index holds "/docs/index.html /docs/listed"
    And the mine index has paid for 2 snapshots and 0 pages of checks, and has 7 left

  Scenario: Pages that are stored already need no request, and are paid for
    When I crawl `{site}/docs/index.html`
    And the mine index orders 9 pages of the site at /docs/index.html
    And the worker does what is due
    Then the crawl asked for ""
    And the mine index holds "/docs/index.html /docs/a /docs/b /docs/a/deep"
    And the mine index has paid for 4 snapshots and 0 pages of checks, and has 5 left

  Scenario: An edit to one page is picked up on schedule, and costs one page
    When the mine index orders 9 pages of the site at /docs/index.html, every 1d
    And the worker does what is due
    And the crawled site changes:
      | /docs/b | says Second |
    And the worker does what is due
    Then the crawl asked for ""
    When 25 hours have passed for every page
    And the worker does what is due
    Then the stored text of /docs/b has "Second"
    And the mine index has paid for 5 snapshots and 0 pages of checks, and has 4 left
    When the crawled site changes:
      | /docs/b | says First |
    And 25 hours have passed for every page
    And the worker does what is due
    Then the stored text of /docs/b has "First"
    And the mine index has paid for 5 snapshots and 0 pages of checks, and has 4 left

  Scenario: Changes that another crawl fetched cost one page, in the index's own next round
    When the mine index orders 9 pages of the site at /docs/index.html, every 1d
    And the worker does what is due
    And the crawled site changes:
      | /docs/b | says Second, says Third |
    And I crawl `{site}/docs/b --all`
    And I crawl `{site}/docs/b --all`
    Then the mine index has paid for 4 snapshots and 0 pages of checks, and has 5 left
    When 25 hours have passed for every page
    And the worker does what is due
    Then the mine index has paid for 5 snapshots and 0 pages of checks, and has 4 left

  Scenario: Checks cost one page for each hundred, counted across rounds, until the balance is spent
    Given 1 sites of 60 pages
    When the mine index orders 61 pages of the site at {first}, every 1d
    And the worker does what is due
    And 25 hours have passed for every page
    And the worker does what is due
    Then the mine index has paid for 60 snapshots and 0 pages of checks, and has 1 left
    When 25 hours have passed for every page
    And the worker does what is due
    Then the mine index has paid for 60 snapshots and 1 page of checks, and has 0 left
    And work for the mine index stopped because "the balance is spent"
    And the sites were asked for 160 pages

  Scenario: A round takes no page out of another index, and adds none to it
    When I crawl `{site}/docs/index.html --include /docs/a --include /docs/b --into ours`
    And the mine index orders 9 pages of the site at /docs/index.html, every 1d
    And the worker does what is due
    And the crawled site changes:
      | /docs/index.html | 404              |
      | /docs/a          | 301 /docs/listed |
      | /docs/b          | 410              |
    And 25 hours have passed for every page
    And the worker does what is due
    Then the ours index holds "/docs/a /docs/b /docs/a/deep"
    And the mine index holds "/docs/a /docs/b /docs/a/deep /docs/listed"

  Scenario: A worker that does not allow private addresses serves nothing from one, stored or not
    When I crawl `{site}/docs/index.html`
    And the mine index orders 9 pages of the site at /docs/index.html
    Given the setting WUZZY_ALLOW_PRIVATE is ""
    When the worker does what is due
    Then the crawl asked for ""
    And the mine index holds ""
    And work for the mine index stopped because "not a public address"

  Scenario: A site that is down is tried again, at no charge
    Given the crawled site changes:
      | /docs/index.html | 500, 500, 500, page /docs/b |
    When the mine index orders 9 pages of the site at /docs/index.html
    And the worker does what is due
    Then work for the mine index stopped because "it will be tried again"
    When 1 hours have passed for every page
    And the worker does what is due
    Then the mine index has paid for 2 snapshots and 0 pages of checks, and has 7 left
    And work for the mine index is complete

  Scenario: A sitemap that fails or breaks off is read again, and what came of it is used
    Given the crawled site changes:
      | /sitemap.xml | 500 |
    When the mine index orders 9 pages of the site at /docs/b
    And the worker does what is due
    Then work for the mine index stopped because "it will be tried again"
    Given a site to crawl:
      | /docs/b/one | page |
      | /docs/b/two | page |
    And its sitemap breaks off after /docs/b/one
    When 1 hours have passed for every page
    And the worker does what is due
    Then the mine index holds "/docs/b /docs/b/one"
    And work for the mine index stopped because "it will be tried again"
    When its sitemap lists "/docs/b/one /docs/b/two"
    And 1 hours have passed for every page
    And the worker does what is due
    Then the mine index holds "/docs/b /docs/b/one /docs/b/two"
    And work for the mine index is complete

  Scenario: An order for one page has robots.txt, that page and 101 sitemap files read
    Given its sitemap is an index of 300 others
    When the mine index orders 1 pages of the site at /docs/b
    And the worker does what is due
    Then the site has had 103 requests in all

  Scenario: The balance is exact however often workers are killed
    Given 1 sites of 60 pages
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "30"
    When the mine index orders 50 pages of the site at {first}
    And 4 workers in turn are killed once they have added a page
    Given 2 workers are running
    When no source is due any more
    Then the mine index has paid for 50 snapshots and 0 pages of checks, and has 0 left
    And the store has 50 snapshots, of which 0 are attested
