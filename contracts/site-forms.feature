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
    And the global index holds "/docs/ /docs/near.md /far /sdk/deep.md"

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

  Scenario: A stub that leads to another host may be a maintenance notice, and withdraws nothing
    Given a site to crawl:
      | / | page, refresh http://status.invalid/ |
    When I crawl `{site}`
    And I crawl `{site} --all`
    Then the global index holds "/"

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

  Scenario: A buyer's stub is followed too
    Given the site of the meta-refresh fixture
    And the setting WUZZY_ALLOW_PRIVATE is "true"
    When an index orders "/docs/keys/"
    And the worker does what is due
    Then the orders end as "/docs/keys/ stored at /v2/credentials/"

  Scenario: One page is stored once, however many forms it has
    Given a site to crawl:
      | /                   | page /a /_sources/a.rst.txt |
      | /a                  | page                        |
      | /a.md               | markdown                    |
      | /a.html.md          | markdown                    |
      | /_sources/a.rst.txt | text                        |
      | /index.md           | markdown                    |
      | /b.md               | markdown                    |
      | /b.html.md          | markdown                    |
      | /b/index.md         | markdown                    |
    And /llms.txt lists "/index.md /a.md /a.html.md /gone.md /b.md /b.html.md /b/index.md"
    When I crawl `{site}`
    Then the crawl counts created 3, skipped 6, failed 1
    When I crawl `{site} --all`
    Then the crawl counts unchanged 3, skipped 6, failed 1

  Scenario: llms-full.txt is stored only while the site gives nothing else
    Given a site to crawl:
      | /              | shell, shell, page |
      | /llms-full.txt | text               |
    When I crawl `{site}`
    Then the global index holds "/llms-full.txt"
    And it exits 0
    When I crawl `{site}`
    Then the crawl counts skipped 1, fresh 1
    When I crawl `{site}`
    Then the global index holds "/"
    When I crawl `{site} --all`
    Then the global index holds "/"

  Scenario: A docsify site is read through its markdown files
    Given the site of the docsify fixture
    When I crawl `{site}`
    Then the global index holds "/README.md /templates.md /guide/caching.md"
    And some stored page says "small, static emails"
    And some stored page says "up to ten levels deep"
    And some stored page says "THIMBLE_COLD=1"
    And the crawl counts created 3, skipped 1
    When I run `wuzzy-cli verify {site}/guide/caching.md`
    Then it exits 0

  Scenario: docsify's links, settings and further sidebars are followed from run to run, and its shell is no page
    Given /kit/ is served as text/html:
      """
      <div id="app">Please wait while the handbook loads. If nothing happens for a while, try again in another browser.</div>
      <script>window.$docsify = { basePath: 'pages/', homepage: 'start.md', loadSidebar: 'summary.md' }</script>
      <script src="/docsify.js"></script>
      """
    And /kit/pages/start.md is served as application/octet-stream:
      """
      # The handbook
      It has no sidebar at its root, so the only way to go on from here is by [this link](/guide/).
      """
    And /kit/pages/guide/README.md is served as text/markdown:
      """
      # The guide
      A link starts from the root, wherever it stands: [the questions](faq?id=why) and [home](/).
      """
    And /kit/pages/guide/summary.md is served as text/markdown:
      """
      - [Tuning](guide/tuning.md)
      """
    And a site to crawl:
      | /kit/pages/faq.md          | markdown |
      | /kit/pages/guide/tuning.md | markdown |
    When I crawl `{site}/kit/ --max 2`
    And I crawl `{site}/kit/`
    Then the crawl counts created 3, skipped 1, fresh 1
    And the global index holds "/kit/pages/start.md /kit/pages/guide/README.md /kit/pages/faq.md /kit/pages/guide/tuning.md"
