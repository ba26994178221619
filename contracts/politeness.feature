Feature: Crawling many hosts politely
  Hosts are crawled side by side. Each one's spacing and pauses hold across every process on the database.

  Scenario: Fifty hosts proceed in parallel, each at the default spacing
    Given 50 sites of 3 pages, none of which answers until all have been asked
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is ""
    When I crawl `{sites}`
    Then the crawl counts created 150
    And no site saw two requests within 250 ms

  Scenario: A slow host holds up no other
    Given 3 sites of 20 pages, the first of which answers only when the others are done
    When I crawl `{sites}`
    Then the crawl counts created 60

  Scenario: Hosts share a capped run equally, however slow one is
    Given 3 sites of 20 pages, the first of which is slow
    When I crawl `{sites} --max 10`
    Then the sites were asked for 4, 3 and 3 pages

  Scenario: What a small host cannot use of the cap goes to the others
    Given 2 sites of 20 pages
    And a site to crawl:
      | / | page |
    When I crawl `{site} {sites} --max 15`
    Then the sites were asked for 7 and 7 pages

  Scenario: A cap for each host
    Given 2 sites of 20 pages
    When I crawl `{sites} --per-host 5`
    Then the sites were asked for 5 and 5 pages

  Scenario: A link between two seeds' hosts is followed
    Given 1 sites of 1 pages
    And a site to crawl:
      | / | slow {first}/unlisted |
    When I crawl `{sites} {site}`
    Then the crawl counts created 3

  Scenario: Three crawls of one host share its spacing and its pages
    Given 1 sites of 12 pages
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "100"
    When 3 crawls of the sites run at once
    Then no site saw two requests within 100 ms
    And the sites were asked for 12 pages

  Scenario: Crawl-delay holds for sitemaps, links and redirects, and from one run to the next
    Given a site to crawl:
      | /    | page /old |
      | /old | 302 /new  |
      | /new | page      |
    And its robots.txt has the rule "Crawl-delay: 0.3"
    When I crawl `{site} --max 1`
    And I crawl `{site}`
    Then the global index holds "/ /new"
    And no site saw two requests within 300 ms

  Scenario: A long Crawl-delay defers the host, whose next request is for a page
    Given a site to crawl:
      | / | page |
    And its robots.txt has the rule "Crawl-delay: 600"
    When I crawl `{site}`
    Then it fails with one line that says "Crawl-delay" and "crawl it again"
    When 600 seconds have passed for every host
    And I crawl `{site}`
    Then the crawl counts created 1

  Scenario: The robots.txt of a slow host is read again within a day
    Given a site to crawl:
      | / | page |
    And its robots.txt has the rule "Crawl-delay: 600"
    When I crawl `{site}`
    And its robots.txt has the rule "Disallow: /"
    And 82800 seconds have passed for every host
    And I crawl `{site}`
    Then it fails with one line that says "nothing was stored" and "forbidden by robots.txt"
    And the crawl asked for ""

  Scenario: A 429 pauses the host for as long as it asks
    Given a site to crawl:
      | / | 429 after 1, page |
    When I crawl `{site}`
    Then the crawl counts created 1
    And the site's last request came at least 1000 ms after the one before

  Scenario: A long pause outlasts the run that met it
    Given a site to crawl:
      | / | 503 after 900, page |
    When I crawl `{site}`
    And I crawl `{site}`
    Then it fails with one line that says "Retry-After" and "crawl it again"
    And the site has had 4 requests in all

  Scenario: A host that refuses everything is left for the next run
    Given 1 sites of 200 pages, which refuse all but their first
    When I crawl `{sites}`
    Then it prints "the site stopped answering"
    And it prints "still queued"
    And it exits 1
