Feature: The forms in which sites publish
  fixtures/site-faults has a model-written site for each way of publishing that crawlers miss.

  Scenario: llms.txt is a source of URLs, at the root and beside the seed
    Given a site to crawl:
      | /docs/           | page     |
      | /docs/near.md    | markdown |
      | /far             | page     |
      | /sdk/deep.md     | markdown |
      | /llms-full.txt   | text     |
    And /llms.txt lists "{site}/far /sdk/llms.txt /llms-full.txt https://elsewhere.test/a.md"
    And /docs/llms.txt lists "near.md"
    And /sdk/llms.txt lists "deep.md /llms.txt"
    When I crawl `{site}/docs/`
    Then the crawl counts created 4
    And the crawl asked for "/docs/ /docs/near.md /far /sdk/deep.md"

  Scenario: A seed that names an llms.txt gives its pages, and the links in those
    Given a site to crawl:
      | /b.md | markdown |
    And /a.md is served as text/plain:
      """
      # Getting started
      Everything that this page has to say is said better in [the next one](b.md#top), so go on there.
      """
    And /llms.txt lists "/a.md"
    When I crawl `{site}/llms.txt`
    Then the global index holds "/a.md /b.md"

  Scenario: A site that has one page for every path has no llms.txt
    Given a site to crawl:
      | /         | page           |
      | /llms.txt | page /unlisted |
    When I crawl `{site}`
    Then the crawl counts created 1

  Scenario: A page is not taken for a wish for markdown
    Given a site that sends markdown with no links to whoever accepts text/plain
    When I crawl `{site}`
    Then the global index holds "/ /next"
    When I run `wuzzy-cli verify {site}/next`
    Then it exits 0

  Scenario: A receipt of the article procedure is checked with the header that it was released with
    Given a site that sends markdown with no links to whoever accepts text/plain
    And the setting WUZZY_PROCEDURE is "article"
    When I crawl `{site}`
    Then the stored text of / has "no link among them"
    Given the setting WUZZY_PROCEDURE is "document"
    When I run `wuzzy-cli verify {site}/`
    Then it exits 0

  Scenario: A meta refresh is a redirect, and its stub is never stored
    Given the site of the meta-refresh fixture
    When I crawl `{site}`
    Then the global index holds "/v2/transfers/ /v2/credentials/"
    And some stored page says "copies files between object stores"
    And some stored page says "refreshed five minutes before"
    And no stored page says "has been reorganised"
    And it exits 0

  Scenario: A page that becomes a stub gives way to its target
    Given a site to crawl:
      | /    | page, refresh /new |
      | /new | page               |
    When I crawl `{site}`
    And I crawl `{site} --all`
    Then the global index holds "/new"
    And the fetch log of / reads "200, 200 to /new"

  Scenario: A stub leads nowhere that a redirect could not
    Given a site to crawl:
      | /       | page /a /loop   |
      | /a      | refresh /secret |
      | /secret | page            |
      | /loop   | refresh /pool   |
      | /pool   | refresh /loop   |
    And its robots.txt has the rule "Disallow: /secret"
    When I crawl `{site}`
    Then the crawl asked for "/ /a /loop /pool"
    And it prints "redirects in a loop"
