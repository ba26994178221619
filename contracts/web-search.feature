Feature: Free search for people
  POST /web-search gives the global index away, so it is off by default and rate-limited.

  Scenario: While it is off it looks like no route at all
    Then POST /web-search answers exactly as an unknown route does
    And OPTIONS /web-search answers exactly as an unknown route does
    And POST /web-read answers exactly as an unknown route does

  Rule: Switched on

    Background:
      Given the setting WEB_SEARCH_ENABLED is "true"

    Scenario: It answers as /search does, with at most 20 results
      Given the global index has 22 pages about "lanterns"
      Then /web-search and /search give the same answer to `{"query": "lanterns", "topK": 5, "offset": 3}`
      When I send POST /web-search with `{"query": "lanterns", "topK": 50}`
      Then it reports 20 results to a page
      And it reports more results
      And it came with cache-control "public, max-age=60"
      And it came with vary "Origin"

    Scenario: It cannot be pointed at another index
      Given the global index has 1 pages about "lanterns"
      And an unlisted index "hidden" has a page about "submarines"
      When I send POST /search with `{"query": "submarines", "index": "hidden"}`
      Then it reports 1 result
      When I send POST /web-search?index=hidden with `{"query": "submarines", "index": "hidden"}`
      Then it reports the searched index "global"
      And it reports 0 results

    Scenario: A bad request is refused, and the refusal is not cached
      When I send POST /web-search with `{"query": "  "}`
      Then the status is 400
      And the error says "blank"
      And it came with cache-control "no-store"
      And it came with vary "Origin"
      When I send POST /web-search with `{"query": `
      Then the status is 400
      And the error says "JSON"

    Scenario: Reading spends the same allowance as searching
      Given the setting WEB_SEARCH_RATE_LIMIT is "2"
      And the setting WEB_SEARCH_RATE_WINDOW_MS is "3600000"
      When I send POST /web-read with `{"url": "https://docs.example/never"}`
      Then the status is 404
      And the error says "not in the public index"
      When I send POST /web-search with `{"query": "a", "seen": ["\u0000"]}`
      Then the status is 400
      And the error says "seen must list"
      When I send POST /web-read with `{"url": "https://docs.example/never"}`
      Then the status is 429

    Scenario: A network shares one allowance, whatever it claims to be
      Given the setting WEB_SEARCH_RATE_LIMIT is "2"
      And the setting WEB_SEARCH_RATE_WINDOW_MS is "3600000"
      Then free searches forwarded for these clients are answered in this order:
        | 203.0.113.1                | 200 |
        | 203.0.113.2                | 200 |
        | 203.0.113.250              | 429 |
        | 198.51.100.1, 203.0.113.1  | 429 |
        | 203.0.113.1, 198.51.100.1  | 200 |
        | 2001:db8:0:1::1            | 200 |
        | 2001:db8:0:1:ffff::2       | 200 |
        | 2001:db8:0:2::1            | 200 |
        | 2001:db8:0:1::3            | 429 |
      And it says to retry within 3600 seconds
      And the API's log holds none of "203.0.113.", "2001:db8"

    Scenario: With no proxy in front, X-Forwarded-For counts for nothing
      Given the setting WEB_SEARCH_RATE_LIMIT is "1"
      And the setting WEB_SEARCH_RATE_WINDOW_MS is "3600000"
      And the setting WEB_SEARCH_PROXY_HOPS is "0"
      Then free searches forwarded for these clients are answered in this order:
        | 203.0.113.1  | 200 |
        | 198.51.100.1 | 429 |

    Scenario: Only the listed origins may read it from a browser
      Given the setting WEB_SEARCH_ORIGINS is "https://Docs.example/, http://localhost:8080"
      When a caller with origin "https://docs.example" sends OPTIONS /web-search
      Then the status is 204
      And it came with access-control-allow-origin "https://docs.example"
      And it came with access-control-allow-headers "content-type"
      When a caller with origin "http://localhost:8080" sends POST /web-search with `{"query": "a"}`
      Then it came with access-control-allow-origin "http://localhost:8080"
      When a caller with origin "https://docs.example.other.example" sends POST /web-search with `{"query": "a"}`
      Then it came without access-control-allow-origin
      And it came with vary "Origin"

    Scenario: An origin without its scheme is refused at start
      Given the setting WEB_SEARCH_ORIGINS is "docs.example"
      When I run `wuzzy-api`
      Then it fails with one line that says "WEB_SEARCH_ORIGINS" and "https://example.com"
