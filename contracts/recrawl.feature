Feature: Crawling a site again
  A later run asks only for what may have changed, and takes up what an earlier one left.

  Background:
    Given a site to crawl:
      | /  | page /a /b |
      | /a | tagged     |
      | /b | page       |

  Scenario: Fresh pages are not asked for
    When I crawl `{site}`
    And I crawl `{site}`
    Then the crawl counts fresh 3
    And it exits 0
    And the crawl asked for ""

  Scenario: An old page is asked for with its validators, and an unchanged one costs nothing more
    When I crawl `{site}`
    And every stored page has been indexed and embedded
    And I crawl `{site} --max-age 0`
    Then the crawl counts unchanged 3
    And the fetch log of /a reads "200, 304"
    And the fetch log of /b reads "200, 200"
    And /a has 1 snapshot
    And 0 pages wait to be indexed and embedded

  Scenario: A forced crawl sends no validators
    When I crawl `{site}`
    And I crawl `{site} --all`
    Then the fetch log of /a reads "200, 200"

  Scenario: A changed page gains a snapshot, and its new links are followed
    When I crawl `{site}`
    And every stored page has been indexed and embedded
    And the crawled site changes:
      | /a | tagged /c |
      | /c | page      |
    And I crawl `{site} --max-age 0`
    Then the crawl counts created 1, changed 1, unchanged 2
    And /a has 2 snapshots
    And 2 pages wait to be indexed and embedded

  Scenario: A sitemap's date decides whether to ask, and the hash decides what changed
    Given its sitemap lists "/@2020-01-01 /a@2020-01-01 /b@2020-01-01"
    When I crawl `{site}`
    And its sitemap lists "/@2020-01-01 /a@2999-01-01 /b@now"
    And I crawl `{site}`
    Then the crawl counts unchanged 1, fresh 2
    And the crawl asked for "/b"
    When I crawl `{site}`
    Then the crawl counts fresh 3

  Scenario Outline: A page that is gone leaves search, keeps its history and may return
    When I crawl `{site}`
    And the crawled site changes:
      | /b | <answer> |
    And I crawl `{site} --all`
    Then the global index holds "/ /a"
    And it prints "1 stored page(s) left search"
    And /b has 1 snapshot
    When the crawled site changes:
      | /b | page |
    And I crawl `{site}`
    Then the crawl counts changed 1, fresh 2

    Examples:
      | answer  |
      | 404     |
      | 410     |
      | noindex |
      | thin    |

  Scenario: A new ban in robots.txt takes even a fresh page out of search
    When I crawl `{site}`
    Then a search of the crawled pages gives 3 results
    When its robots.txt has the rule "Disallow: /b"
    And I crawl `{site}`
    Then a search of the crawled pages gives 2 results
    And the crawl asked for ""
    When its robots.txt has the rule "Allow: /"
    And I crawl `{site}`
    Then the global index holds "/ /a /b"

  Scenario: A worker's daily check of robots.txt reaches a seed at a private address
    When I crawl `{site}`
    And its robots.txt has the rule "Disallow: /b"
    And 25 hours have passed for every page
    And the worker does what is due
    Then the global index holds "/ /a"
    And the crawl asked for ""

  Scenario: A failing page or robots.txt changes nothing but the log
    When I crawl `{site}`
    And the crawled site changes:
      | /b | 500 |
    And I crawl `{site} --all`
    Then the global index holds "/ /a /b"
    When the crawled site changes:
      | /robots.txt | 503 |
    And I crawl `{site} --all`
    Then it fails with one line that says "robots.txt could not be read" and "HTTP 503"
    And the crawl asked for ""
    And the global index holds "/ /a /b"

  Scenario: A page that has moved for good is replaced, and one that is away for now is kept
    When I crawl `{site}`
    And the crawled site changes:
      | /a      | 308 /new    |
      | /new    | page        |
      | /b      | 302 /notice |
      | /notice | thin        |
    And I crawl `{site} --all`
    Then the global index holds "/ /new /b"

  Scenario: A dead link is not asked for in every run for ever
    Given the crawled site changes:
      | /b | 404 |
    When I crawl `{site}`
    And I crawl `{site}`
    And I crawl `{site}`
    Then the crawl asked for "/b"
    When I crawl `{site}`
    Then the crawl asked for ""

  Scenario: A capped run resumes where it stopped, though its seed is fresh
    Given the crawled site changes:
      | /b | page /c |
      | /c | page /d |
      | /d | page    |
    When I crawl `{site} --max 2`
    Then the crawl asked for "/ /a"
    And it prints "1 URL(s) are still queued"
    When I crawl `{site} --max 2`
    Then the crawl asked for "/b /c"
    When I crawl `{site}`
    Then the crawl counts created 1, fresh 4

  Scenario Outline: A run that is stopped resumes, links included
    Given the crawled site changes:
      | /b | stalls, page /c |
      | /c | page            |
    When a crawl of the site gets <signal> while /b is being fetched
    And I crawl `{site}`
    Then the global index holds "/ /a /b /c"
    And the fetch log of / reads "200"

    Examples:
      | signal  |
      | SIGTERM |
      | SIGKILL |
