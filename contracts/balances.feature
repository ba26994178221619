Feature: An index of a site, and its balance
  A buyer pays for a number of pages. They are credited once, when the payment settles, and spent as pages join.

  Background:
    Given a metered service
    And the buyer's site has a manual of 5 pages and no sitemap

  Scenario: The price is maxPages, and what the site does not use stays in the balance
    When anyone sends POST /indexes with `{"site": "{site}/manual/", "maxPages": 20}`
    Then the quoted price is $0.40
    When alice pays for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 20, "refreshEvery": "7 days"}`
    Then the status is 201
    And the answer has `{"status": "pending", "balance": 20, "stopReason": null, "sources": [{"url": "{site}/manual/", "maxPages": 20, "refreshEvery": "1w"}]}`
    When the paid work is done
    And anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "pages": 5, "balance": 15, "spent": {"snapshots": 5, "checks": 0}, "stopReason": null, "paidUrls": 0}`
    And the answer has `{"failed": 1, "failures": [{"url": "{site}/manual/gone"}]}`
    And the response does not mention "/blog"
    And the payee has $0.40, on the chain and in the ledger

  Scenario: `crawl --index` runs that index's site, and no other's
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 20}`
    And bob has paid for POST /indexes with `{"name": "Other", "site": "{site}/manual/", "maxPages": 20}`
    When I run `wuzzy-cli crawl --index docs`
    Then it prints "indexed 5"
    When anyone sends GET /indexes/docs
    Then the answer has `{"pages": 5, "balance": 15}`
    When anyone sends GET /indexes/other
    Then the answer has `{"status": "pending", "pages": 0, "balance": 20}`

  Scenario: A site that runs out of pages says so, and goes on after a top-up
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 2}`
    And the paid work has been done
    When anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "pages": 2, "balance": 0}`
    And it says why work stopped
    When alice signs in for POST /indexes/docs/urls with `{"refresh": true}`
    Then the error says "give maxPages"
    When bob pays for POST /indexes/docs/urls with `{"maxPages": 10}`
    Then the status is 403
    When alice pays for POST /indexes/docs/urls with `{"maxPages": 10}`
    Then the answer has `{"status": "crawling", "balance": 10, "stopReason": null}`
    When the paid work is done
    And anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "pages": 5, "balance": 7, "stopReason": null}`
    And the payee has $0.24, on the chain and in the ledger

  Scenario: A top-up for changes lets no site grow, and a refresh spends it on an edit
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 2}`
    And the paid work has been done
    And alice has paid for POST /indexes/docs/urls with `{"maxPages": 10, "changesOnly": true}`
    And the paid work has been done
    When the manual's front page is edited
    And alice signs in for POST /indexes/docs/urls with `{"refresh": true}`
    And the paid work is done
    And anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "pages": 2, "spent": {"snapshots": 3}}`
    And the payee has $0.24, on the chain and in the ledger

  Scenario: The owner adds a site, and sets and ends the schedule, for nothing
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 20}`
    And the paid work has been done
    When bob signs in for POST /indexes/docs/urls with `{"refreshEvery": "1d"}`
    Then the status is 403
    When alice signs in for POST /indexes/docs/urls with `{"refreshEvery": "1d"}`
    Then the answer has `{"status": "ready", "sources": [{"refreshEvery": "1d"}]}`
    When alice signs in for POST /indexes/docs/urls with `{"site": "{site}/blog/"}`
    And the paid work is done
    And anyone sends GET /indexes/docs
    Then the answer has `{"pages": 6, "balance": 14, "sources": [{"pages": 5}, {"pages": 1, "refreshEvery": "1d"}]}`
    When alice signs in for POST /indexes/docs/urls with `{"refreshEvery": "never"}`
    Then the answer has `{"sources": [{"refreshEvery": null, "nextRunAt": null}, {"nextRunAt": null}]}`
    And the payee has $0.40, on the chain and in the ledger

  Scenario: A site that gives no page costs no page, and the status says so
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/nothing/", "maxPages": 3}`
    And the paid work has been done
    When anyone sends GET /indexes/docs
    Then the answer has `{"pages": 0, "balance": 3, "failures": [{"url": "{site}/nothing/"}]}`
    And it says why work stopped

  Scenario: A list whose URLs all fail says so too
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/nothing"]}`
    And the paid work has been done
    When anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "balance": null, "stopReason": "no page could be fetched"}`

  Scenario: The page cap holds
    Given the setting WUZZY_INDEX_PAGE_CAP is "3"
    When anyone sends POST /indexes with `{"site": "{site}/manual/", "maxPages": 4}`
    Then the answer has `{"pageCap": 3, "requested": 4}`
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 3}`
    And alice has paid for POST /indexes/docs/urls with `{"maxPages": 3}`
    And the paid work has been done
    When anyone sends GET /indexes/docs
    Then the answer has `{"status": "ready", "pages": 3, "balance": 3}`
    And it says why work stopped
    When alice pays for POST /indexes/docs/urls with `{"site": "{site}/blog/", "maxPages": 1}`
    Then the answer has `{"pageCap": 3, "requested": 4}`
    And the payee has $0.12, on the chain and in the ledger

  Scenario: A bad order for a site is refused before any quote
    Given the setting WUZZY_ALLOW_PRIVATE is ""
    Then each of these commissions is a 400:
      | {"site": "https://a.example/"}                                          | maxPages is missing  |
      | {"maxPages": 5}                                                         | site is missing      |
      | {"site": "https://a.example/", "maxPages": 0}                           | at least one page    |
      | {"site": "https://a.example/", "maxPages": -1}                          | JSON                 |
      | {"site": "https://a.example/", "maxPages": 4294967295}                  | the cap is 1000      |
      | {"site": "file:///docs", "maxPages": 5}                                 | not an http or https |
      | {"site": "/docs", "maxPages": 5}                                        | has no scheme        |
      | {"site": "https://me:secret@a.example/", "maxPages": 5}                 | site holds a user    |
      | {"site": "{site}/manual/", "maxPages": 5}                               | private address      |
      | {"site": "https://a.example/", "maxPages": 5, "header": "Cookie: a=b"}  | unknown field        |
      | {"site": "https://a.example/", "maxPages": 5, "refreshEvery": "23h"}    | from a day           |
      | {"site": "https://a.example/", "maxPages": 5, "refreshEvery": "weekly"} | like 1d or 2w        |
      | {"urls": ["https://a.example/"], "refreshEvery": "1d"}                  | one or the other     |

  Scenario: A list of URLs is refreshed whole at its usual price, and takes no balance
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/manual/1", "{site}/manual/2", "{site}/gone"]}`
    And the paid work has been done
    When alice pays for POST /indexes/docs/urls with `{"maxPages": 5}`
    Then the error says "has no site"
    When anyone sends POST /indexes/docs/urls with `{"urls": [], "refresh": true}`
    Then the error says "urls is empty"
    When alice pays for POST /indexes/docs/urls with `{"refresh": true}`
    Then the answer has `{"enqueued": 2, "balance": null}`
    And the payee has $0.10, on the chain and in the ledger

  Scenario: Ten copies of one top-up credit it once
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 1}`
    When alice signs a payment for POST /indexes/docs/urls with `{"maxPages": 4}`
    And ten copies of the signed request are sent at once to two API processes
    Then every copy gets the same 200 and the same receipt
    When anyone sends GET /indexes/docs
    Then the answer has `{"balance": 5, "sources": [{"maxPages": 5}]}`
    And the payee has $0.10, on the chain and in the ledger

  Scenario: A top-up is credited only once it has settled, even if the API is killed in between
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 1}`
    And the facilitator's next settlement is refuse
    When alice pays for POST /indexes/docs/urls with `{"maxPages": 100}`
    Then the status is 402
    Given the facilitator hangs after it settles
    When alice signs a payment for POST /indexes/docs/urls with `{"maxPages": 4}`
    And the signed request reaches the facilitator and waits there
    And anyone sends GET /indexes/docs
    Then the answer has `{"balance": 1}`
    When the API is killed before it can answer
    Then the ledger comes to show the payment as settled
    When the signed request is sent again
    And anyone sends GET /indexes/docs
    Then the answer has `{"balance": 5}`
    And the payee has $0.10, on the chain and in the ledger

  Scenario: An index is deleted with its balance only if the owner says so
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 8}`
    And the paid work has been done
    When alice signs in for DELETE /indexes/docs
    Then the status is 409
    And the answer has `{"balance": 3}`
    When alice signs in for DELETE /indexes/docs?forfeit=true
    Then the answer has `{"deleted": "{id}", "forfeited": 3}`

  Scenario: An allowlist index shows its sites only to its readers
    Given alice has paid for POST /indexes with `{"name": "Team", "site": "{site}/nothing/", "maxPages": 2, "readPolicy": "allowlist"}`
    And the paid work has been done
    When anyone sends GET /indexes/team
    Then the response does not mention "{site}"
    And it says why work stopped

  Scenario: With the meter off a balance costs nothing, and is spent as usual
    Given the setting X402_ENABLED is "false"
    When anyone sends POST /indexes with `{"owner": "{alice}", "site": "{site}/manual/", "maxPages": 2}`
    And anyone sends POST /indexes/{id}/urls with `{"maxPages": 4}`
    And the paid work is done
    And anyone sends GET /indexes/{id}
    Then the answer has `{"status": "ready", "pages": 5, "balance": 1}`
    When anyone sends POST /indexes/global/urls with `{"site": "{site}/blog/", "maxPages": 4}`
    Then the error says "wuzzy-cli crawl"
    When anyone sends DELETE /indexes/{id}
    Then the status is 200

  Scenario: A top-up in doubt that lapses credits nothing
    Given alice has paid for POST /indexes with `{"name": "Docs", "site": "{site}/manual/", "maxPages": 1}`
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the facilitator's next settlement is error
    When alice signs a payment that is good for only three minutes for POST /indexes/docs/urls with `{"maxPages": 4}`
    And the signed request is sent
    Then the status is 503
    When the chain passes the payment's expiry
    Then the ledger comes to show the payment as expired
    When anyone sends GET /indexes/docs
    Then the answer has `{"balance": 1}`
    And the payee has $0.02, on the chain and in the ledger
