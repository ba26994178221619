Feature: The worker
  Workers fetch, index and embed what buyers have paid for. Any number share one database.

  Background:
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    And the setting CRAWL_RETRY_DELAY_MS is "10"
    And the setting CRAWL_SWEEP_INTERVAL_MS is "3600000"

  Scenario: A waiting worker is woken by a purchase, and stops on SIGTERM
    Given a site to crawl:
      | /a | page /b |
      | /b | page    |
    And 1 worker is running
    When an index orders "/a"
    Then the orders end as "/a stored"
    And every stored page becomes searchable
    And the crawl asked for "/a"
    And each worker exits 0 on SIGTERM

  Scenario: A worker that has the key attests what it has fetched
    Given a funded attester on the local chain
    And a site to crawl:
      | /a | page |
      | /b | page |
    And the setting ATTEST_SWEEP_INTERVAL_MS is "3600000"
    And 1 worker is running with --attest
    When an index orders "/a /b"
    Then 2 pages come to be attested

  Scenario: Work that nobody announced is found by the sweep
    Given a site to crawl:
      | /a | page |
    And the setting CRAWL_SWEEP_INTERVAL_MS is "100"
    And 1 worker is running
    When /a is queued without an announcement
    Then the orders end as "/a stored"

  Scenario: Three workers and two indexes fetch each URL once, and keep the host's spacing
    Given 2 sites of 20 pages
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "30"
    And 3 workers are running
    When 2 indexes order every page of the sites
    Then both indexes come to hold 40 pages
    And the sites were asked for 20 and 20 pages
    And no site saw two requests within 30 ms

  Scenario: Without spacing, each URL is still fetched once
    Given 1 sites of 200 pages
    And 3 workers are running
    When 2 indexes order every page of the sites
    Then both indexes come to hold 200 pages
    And the sites were asked for 200 pages

  Scenario: One buyer's silent hosts hold up no other buyer
    Given a site to crawl:
      | /a | page |
    And the setting CRAWL_TIMEOUT_MS is "600000"
    And 1 worker is running
    When another buyer has the worker waiting on 260 hosts that never answer
    And an index orders "/a"
    Then the orders end as "/a stored"

  Scenario: A worker that is killed loses nothing
    Given a site to crawl:
      | /a | stalls, page |
      | /b | page         |
    And 1 worker is running
    When an index orders "/a /b"
    And the workers are killed while /a is being fetched
    And I run `wuzzy-cli worker --once`
    Then it exits 0
    And the orders end as "/a stored, /b stored"
    And /a has 1 snapshot

  Scenario: A worker outlives the loss of its database connections
    Given a site to crawl:
      | /a | page |
      | /b | page |
    And 1 worker is running
    When an index orders "/a"
    Then the orders end as "/a stored"
    When the database drops every connection and refuses new ones for a while
    And an index orders "/b"
    Then the orders end as "/a stored, /b stored"
    And every stored page becomes searchable

  Scenario: Draining accounts for every paid URL
    Given a site to crawl:
      | /flaky  | 503, 500, page |
      | /broken | 500            |
      | /one    | 301 /page      |
      | /two    | 302 /page      |
      | /page   | page           |
      | /app    | shell          |
      | /x.md   | markdown       |
      | /x      | page           |
    When an index orders "/flaky /broken /one /two /app /x.md /x /dead"
    And I run `wuzzy-cli worker --once`
    Then it exits 0
    And the orders end as "/app thin: the page needs JavaScript to show its text, /broken HTTP 500, /dead HTTP 404, /flaky stored, /one stored at /page, /two stored at /page, /x stored, /x.md stored"
    And /page has 1 snapshot

  Scenario: A URL that was reported as failed is still delivered when its site recovers
    Given a site to crawl:
      | /a | 500, 500, 500, 500, 500, page |
    And 1 worker is running
    When an index orders "/a"
    Then the orders end as "/a stored"

  Scenario: Paid URLs wait for a robots.txt that is down
    Given a site to crawl:
      | /robots.txt | 503, 500, 404 |
      | /a          | page          |
    When an index orders "/a"
    And I run `wuzzy-cli worker --once`
    Then the orders end as "/a stored"
    And the site has had 4 requests in all

  Scenario: A slow host's redirect is taken up where it had to wait
    Given a site to crawl:
      | /old | 302 /new |
      | /new | page     |
    And its robots.txt has the rule "Crawl-delay: 600"
    When an index orders "/old"
    And I run `wuzzy-cli worker --once`
    And 600 seconds have passed for every host
    And I run `wuzzy-cli worker --once`
    And 600 seconds have passed for every host
    And I run `wuzzy-cli worker --once`
    Then the orders end as "/old stored at /new"
    And the site has had 3 requests in all

  Scenario: A buyer never reaches a private address, even one that the operator has crawled
    Given a site to crawl:
      | /  | page |
      | /a | page |
    When an index orders "/ /a"
    Given the setting WUZZY_ALLOW_PRIVATE is ""
    When I crawl `{site}`
    And I run `wuzzy-cli worker --once`
    Then the orders end as "/ 127.0.0.1 is not a public address, /a 127.0.0.1 is not a public address"
    And the crawl asked for "/"
