Feature: Sites that misbehave or change their minds
  An outage costs no stored page its text, one buyer cannot harm another's index, and a new robots.txt is obeyed.

  Background:
    Given the setting WUZZY_ALLOW_PRIVATE is "true"
    And the setting CRAWL_RETRY_DELAY_MS is "10"
    And a site to crawl:
      | /  | page /a /b |
      | /a | page       |
      | /b | page       |

  Scenario Outline: One page in place of them all is held back, and the next crawl looks again
    Given the setting CRAWL_MIN_HOST_INTERVAL_MS is "<spacing>"
    When I crawl `{site}`
    And the crawled site changes:
      | /       | <answer>    |
      | /a      | <answer>    |
      | /b      | <answer>    |
      | /notice | maintenance |
    And I crawl `{site} --max-age 0`
    Then the global index holds "/ /a /b"
    And the store has 3 snapshots, of which 0 are attested
    And it prints "<reason>"
    And it prints "3 page(s) were held back"
    And it exits 1
    When the crawled site changes:
      | /  | page /a /b |
      | /a | page       |
      | /b | page       |
    And I crawl `{site}`
    Then the crawl counts unchanged 3

    Examples:
      | answer              | spacing | reason              |
      | maintenance         | 0       | give this same text |
      | maintenance         | 150     | give this same text |
      | maintenance noindex | 0       | give this same text |
      | thin                | 0       | give this same text |
      | 301 /notice         | 0       | give this same text |
      | 302 /notice         | 0       | give this same text |
      | challenge           | 0       | challenge for bots  |
      | mitigated           | 0       | challenge for bots  |

  Scenario: A placeholder is not stored under a new URL either
    When I crawl `{site}`
    And the crawled site changes:
      | /a   | maintenance |
      | /b   | maintenance |
      | /new | maintenance |
    And I crawl `{site} --all`
    And I crawl `{site}/new`
    Then the global index holds "/ /a /b"

  Scenario: A challenge is never a page, though a page may be about challenges
    Given the crawled site changes:
      | /a | challenge                   |
      | /b | about-challenges, challenge |
    When I crawl `{site}`
    Then the global index holds "/ /b"
    When I run `wuzzy-cli verify {site}/b`
    Then it prints "UNCHECKED"
    And it prints "challenge for bots"

  Scenario: Pages that are each rewritten are believed at once
    When I crawl `{site}`
    And the crawled site changes:
      | /a | rewritten |
      | /b | rewritten |
    And I crawl `{site} --all`
    Then the crawl counts changed 2, unchanged 1
    And the crawl asked for "/ /a /b"

  Scenario: A notice that lasts takes its pages out of search, until they return
    When I crawl `{site}`
    And the crawled site changes:
      | /a | maintenance |
      | /b | maintenance |
    And I crawl `{site} --all`
    And 6 days have passed for every page
    And I crawl `{site}`
    Then the crawl counts failed 2, fresh 1
    When 2 days have passed for every page
    And I crawl `{site}`
    Then it prints "has taken its place"
    And it exits 0
    And the global index holds "/"
    When I crawl `{site} --all`
    Then it exits 0
    And the store has 3 snapshots, of which 0 are attested
    When the crawled site changes:
      | /a | page      |
      | /b | rewritten |
    And I crawl `{site} --all`
    Then the global index holds "/ /a /b"

  Scenario: A long text that two pages come to share is believed in the end
    When I crawl `{site}`
    And the crawled site changes:
      | /a | treatise |
      | /b | treatise |
    And I crawl `{site} --all`
    Then the crawl counts unchanged 1, failed 2
    When 8 days have passed for every page
    And I crawl `{site}`
    Then the crawl counts changed 2, fresh 1

  Scenario: Pages that were 404 for many runs return with the next one after their site does
    When I crawl `{site}`
    And the crawled site changes:
      | /a | 404, 404, 404, 404, page |
      | /b | 404, 404, 404, 404, page |
    And I crawl `{site} --all`
    And I crawl `{site}`
    And I crawl `{site}`
    And I crawl `{site}`
    Then the global index holds "/"
    When I crawl `{site}`
    Then the global index holds "/ /a /b"

  Scenario: Two pages that are merged into a new one are not taken for a placeholder
    When I crawl `{site}`
    And the crawled site changes:
      | /a      | 301 /merged |
      | /b      | 301 /merged |
      | /merged | titled Both |
    And I crawl `{site} --all`
    Then the global index holds "/ /merged"

  Scenario: Pages that were given up on are asked for again when their seed comes back
    When I crawl `{site}`
    And the crawled site changes:
      | /  | 404 |
      | /a | 404 |
      | /b | 404 |
    And I crawl `{site} --all`
    And 15 days have passed for every page
    And I crawl `{site}`
    And I crawl `{site}`
    And I crawl `{site}`
    Then the crawl asked for "/"
    When the crawled site changes:
      | /  | page /a /b |
      | /a | page       |
      | /b | page       |
    And I crawl `{site}`
    Then the global index holds "/ /a /b"

  Scenario Outline: A buyer's refresh during an outage leaves the global index as it was
    When I crawl `{site}`
    And the birds index orders "/a"
    And the crawled site changes:
      | /  | <answer> |
      | /a | <answer> |
      | /b | <answer> |
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the global index holds "/ /a /b"
    And /a has 1 snapshot
    And the status of the birds index has /a as failed, with "<reason>"
    When I crawl `{site}`
    Then the crawl asked for "/a"

    Examples:
      | answer              | reason    |
      | maintenance         | held back |
      | maintenance noindex | held back |
      | challenge           | challenge |
      | 404                 | HTTP 404  |
      | 410                 | HTTP 410  |

  Scenario: A refresh that is sent to another host's sign-in page, as the site's other pages are, is held back
    Given 1 sites of 1 pages
    And the crawled site changes:
      | /a | rewritten, 302 {first}/login  |
      | /b | titled Bee, 302 {first}/login |
    When the birds index orders "/a /b"
    And the worker does what is due
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the birds index holds "/a /b"
    And the status of the birds index has /a as failed, with "held back"

  Scenario: A refresh that finds a page rewritten checks one other page, and takes the new text
    When the birds index orders "/a /b"
    And the worker does what is due
    And the crawled site changes:
      | /a | rewritten |
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the stored text of /a has "Quite other words"
    And the fetch log of /b reads "200, 200 fetched only to compare with a page that had changed"

  Scenario: One buyer's 404 takes no page from another buyer
    When the birds index orders "/a"
    And the herons index orders "/a"
    And the worker does what is due
    And the crawled site changes:
      | /a | 404 |
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the herons index holds "/a"

  Scenario: A redirect that a buyer's refresh meets adds a page to that buyer's index alone
    Given 1 sites of 1 pages
    When I crawl `{site}`
    And the birds index orders "/a"
    And the herons index orders "/a"
    And the crawled site changes:
      | /a | 301 {first}/foreign |
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the global index holds "/ /a /b"
    And the herons index holds "/a"
    And the birds index holds "/a {first}/foreign"

  Scenario: A page that only its buyer holds is replaced by the one that it has moved to
    When the birds index orders "/a"
    And the worker does what is due
    And the crawled site changes:
      | /a | 301 /b |
    And the birds index refreshes "/a"
    And the worker does what is due
    Then the birds index holds "/b"

  Scenario: A purchase of a stored page has its robots.txt read again
    Given the setting CRAWL_SWEEP_INTERVAL_MS is "3600000"
    And 1 worker is running
    When the birds index orders "/a /b"
    Then the birds index comes to hold "/a /b"
    When its robots.txt has the rule "Disallow: /a"
    And the herons index orders "/a /b"
    Then the herons index comes to hold "/b"
    And the birds index holds "/b"

  Scenario: A stored page whose robots.txt is over an hour old joins only after that is read again
    When the birds index orders "/a /b"
    And the worker does what is due
    And 2 hours have passed for every page
    And its robots.txt has the rule "Disallow: /a"
    And the herons index orders "/a /b"
    Then 0 of them joined at once, and 2 were queued
    And the herons index holds ""
    When the worker does what is due
    Then the herons index holds "/b"
    And the status of the herons index has /a as failed, with "robots.txt"
    And the birds index holds "/b"
    And the crawl asked for ""

  Scenario: A worker reads every stored host's robots.txt daily, and paid pages return when a ban is lifted
    When the birds index orders "/a /b"
    And the worker does what is due
    And its robots.txt has the rule "Disallow: /a"
    And 25 hours have passed for every page
    And the worker does what is due
    Then the birds index holds "/b"
    And the crawl asked for ""
    When the crawled site changes:
      | /robots.txt | 500 |
    And 25 hours have passed for every page
    And the worker does what is due
    Then the birds index holds "/b"
    When its robots.txt has the rule "Allow: /"
    And 2 hours have passed for every page
    And the worker does what is due
    Then the birds index holds "/a /b"
    And /a has 1 snapshot
