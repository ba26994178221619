Feature: Crawling a site
  A crawl starts from seeds, follows sitemaps and links on their exact hosts, and says what it left out.

  Scenario: Links and sitemaps are followed, and each page is stored once
    Given a site to crawl:
      | /       | page /a /a#part /b?x=1 http://elsewhere.test/ |
      | /a      | page / /b?x=1                                 |
      | /b?x=1  | page                                          |
      | /orphan | page                                          |
    And its sitemap lists "/orphan /a"
    When I crawl `{site}`
    Then the crawl counts created 4
    And it exits 0
    And the crawl asked for "/ /a /b?x=1 /orphan"
    And the global index holds "/ /a /b?x=1 /orphan"
    And every request named WuzzyBot

  Scenario: What gives no page is counted, with its reason
    Given a site to crawl:
      | /       | page /secret /zip /thin /hidden /dead |
      | /secret | page                                  |
      | /zip    | zip                                   |
      | /thin   | thin                                  |
      | /hidden | noindex /behind                       |
      | /behind | page                                  |
    And its robots.txt has the rule "Disallow: /secret"
    When I crawl `{site}`
    Then the crawl counts created 2, skipped 4, failed 1
    And it prints "forbidden by robots.txt  ({site}/secret)"
    And it prints "unusable content-type: application/zip"
    And it prints "the page says noindex"
    And it prints "HTTP 404  ({site}/dead)"
    And it exits 0
    And the crawl asked for "/ /zip /thin /hidden /behind /dead"
    And the fetch log of /thin reads "200 thin: too little text to index"
    And the fetch log of /secret reads ""

  Scenario: A transient failure is retried, and one that lasts fails the run
    Given a site to crawl:
      | /       | page /flaky /broken |
      | /flaky  | 502, page           |
      | /broken | 500                 |
    When I crawl `{site}`
    Then the crawl counts created 2, failed 1
    And it exits 1
    And the fetch log of /flaky reads "502 HTTP 502, 200"
    And the crawl asked for "/ /flaky /flaky /broken /broken /broken"

  Scenario: A page is stored under the URL that its redirects end at
    Given a site to crawl:
      | /     | page /old /loop /home |
      | /old  | 301 /new              |
      | /new  | page                  |
      | /home | 302 /                 |
      | /loop | 302 /loop             |
    When I crawl `{site}`
    Then the global index holds "/ /new"
    And the crawl asked for "/ /old /new /loop /home"
    And the fetch log of /old reads "200 to /new"
    And the fetch log of /loop reads "508 redirects in a loop, or more than five times"

  Scenario: A URL that a redirect has reached is not asked for again, even if it gave no page
    Given a site to crawl:
      | /     | page /old /deep |
      | /old  | 301 /deep       |
      | /deep | unreadable      |
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "1"
    When I crawl `{site}`
    Then the crawl asked for "/ /old /deep"
    And it prints "could not be canonicalized"

  Scenario Outline: A run that stores nothing says why, every time
    Given a site to crawl:
      | / | <answer> |
    And its robots.txt has the rule "<rule>"
    When I crawl `{site}`
    And I crawl `{site}`
    Then it fails with one line that says "nothing was stored" and "<cause>"

    Examples:
      | answer                             | rule        | cause                                   |
      | page                               | Disallow: / | forbidden by robots.txt                 |
      | 301 https://www.example.test/x     | Allow: /    | give https://www.example.test as a seed |
      | refresh https://www.example.test/x | Allow: /    | give https://www.example.test as a seed |
      | shell                              | Allow: /    | needs JavaScript                        |
      | 403                                | Allow: /    | HTTP 403                                |

  Scenario: The same page at three URLs is fetched at each, and is one result
    Given a site to crawl:
      | /             | page /x /x/ /x/index.html |
      | /x            | copy                      |
      | /x/           | copy                      |
      | /x/index.html | copy                      |
    When I crawl `{site}`
    Then the crawl counts created 4
    And a search of the crawled pages gives 2 results

  Scenario: Of a page and its markdown alternate, one is kept
    Given a site to crawl:
      | /         | page /a.md /a /b /only.md /app /app.md |
      | /a        | page                                   |
      | /a.md     | markdown                               |
      | /b        | alternate /raw/b                       |
      | /raw/b    | markdown                               |
      | /only.md  | markdown                               |
      | /app      | shell                                  |
      | /app.md   | markdown                               |
    When I crawl `{site}`
    Then the global index holds "/ /a /b /only.md /app.md"
    And the crawl asked for "/ /a /b /only.md /app /app.md"

  Scenario: A page whose alternate was stored first is read for its links only
    Given a site to crawl:
      | /a.md | markdown |
      | /a    | page /b  |
      | /b    | page     |
    When I crawl `{site}/a.md`
    And the crawled site changes:
      | / | page /a |
    And I crawl `{site}`
    Then the global index holds "/ /a.md /b"

  Scenario: Plain text is a page, unless it is a file for programs that nobody named
    Given a site to crawl:
      | /                   | page /notes.txt /llms-full.txt /robots.txt /_sources/a.rst.txt /key.asc |
      | /notes.txt          | text                                                                    |
      | /humans.txt         | text                                                                    |
      | /llms-full.txt      | text                                                                    |
      | /robots.txt         | text                                                                    |
      | /_sources/a.rst.txt | text                                                                    |
      | /key.asc            | text                                                                    |
    When I crawl `{site} {site}/humans.txt`
    Then the crawl counts created 3, skipped 4
    And the global index holds "/ /notes.txt /humans.txt"
    And a search of the crawled pages gives 3 results
    When I run `wuzzy-cli verify {site}/notes.txt`
    Then it prints "MATCH"
    And it exits 0

  Scenario: A crash of the database loses no page that the crawl reports
    Given 1 sites of 200 pages, which pause halfway
    And the setting CRAWL_TIMEOUT_MS is "600000"
    Then a crawl of the sites, during which Postgres crashes, reports and stores 200 pages

  Scenario Outline: A trap ends at a limit, which the report names
    Given a site whose every page links to <next>
    And the setting CRAWL_MAX_DEPTH is "12"
    And the setting CRAWL_MAX_QUERY_VARIANTS is "5"
    And the setting CRAWL_MAX_URLS_PER_HOST is "20"
    When I crawl `{site}`
    Then the crawl made <requests> requests for pages
    And it prints "<limit>"
    And it exits 0

    Examples:
      | next              | requests | limit                    |
      | the next month    | 13       | CRAWL_MAX_DEPTH          |
      | more filters      | 6        | CRAWL_MAX_QUERY_VARIANTS |
      | a relative folder | 4        | repeated path segment    |
      | a longer name     | 5        | URL length limit         |
      | three children    | 20       | CRAWL_MAX_URLS_PER_HOST  |

  Scenario: Patterns choose paths, and a run without them reaches what they left out
    Given a site to crawl:
      | /         | page /v2/a /v1/a |
      | /v1/a     | page             |
      | /v2/a     | page /v2/fr/a    |
      | /v2/fr/a  | page             |
    When I crawl `{site} --include /v2/ --exclude '*/fr/'`
    Then the crawl asked for "/ /v2/a"
    And the global index holds "/v2/a"
    When I crawl `{site} --reset-patterns`
    Then the crawl counts created 3, fresh 1

  Scenario: A seed as people type it
    Given a site to crawl:
      | / | page |
    When I crawl `' {host}  '`
    Then the crawl counts created 1

  Scenario: A seed with the wrong scheme does not trouble the next run
    Given a site to crawl:
      | / | page |
    When I crawl `https://{host}`
    Then it fails with one line that says "nothing was stored" and "the connection failed"
    When I crawl `{site}`
    Then the crawl counts created 1

  Scenario Outline: Seeds as people save them
    Given a site to crawl:
      | / | page |
    And the file <file> holds `<text>` with a byte order mark and CRLF
    When I crawl `<arguments>`
    Then the crawl counts created 1

    Examples:
      | file       | text                             | arguments        |
      | seeds.json | {"seeds": [{"url": "{site}"}]}   |                  |
      | urls.txt   | {host}                           | urls.txt         |
      | list       | {site}/ # the docs               | --seeds list     |

  Scenario: A bad seed, or none, is named before anything is crawled
    When I crawl `{site} ftp://example.test`
    Then it fails with one line that says "ftp://example.test" and "is not an http"
    When I crawl ``
    Then it fails with one line that says "nothing to crawl" and "seeds.json"
    And the crawl made 0 requests for pages

  Scenario: A proxy, which would get round the address guard, is not used
    Given a site to crawl:
      | / | page |
    And the setting ALL_PROXY is "{site}"
    And the setting NO_PROXY is ""
    And the setting no_proxy is ""
    When I crawl `{site}`
    Then the crawl counts created 1
    And the site has had 4 requests in all

  Scenario: The crawler will not pass for a browser
    Given the setting WUZZY_USER_AGENT is "WuzzyBot/1.0 Chrome/120"
    When I crawl `{site}`
    Then it fails with one line that says "WUZZY_USER_AGENT" and "browser"
