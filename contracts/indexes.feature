Feature: Commissioning and keeping an index
  Anyone can pay for an index of the URLs that they choose. Only its owner can change it.

  Background:
    Given a metered service

  Scenario: The catalog starts with the global index
    When I send GET /indexes
    Then it lists first the global index, which nobody owns and which has no cap
    When I send GET /indexes/global
    Then it reports the status "ready"
    When I send GET /indexes/nowhere%00
    Then the status is 404
    And the error says "no such index"

  Scenario: A commission belongs to its payer, and is found by id and by slug
    When alice pays for POST /indexes with `{"name": "Account Abstraction!", "owner": "{bob}", "urls": ["{site}/a", "{site}/b"]}`
    Then the status is 201
    And it reports the slug "account-abstraction"
    And it reports the owner "{alice}"
    And it reports the visibility "listed"
    And it reports the read policy "open"
    And it reports 1000 pages as the cap
    And it reports the status "pending"
    And it reports 2 pending URLs
    And it reports the status URL "/indexes/{id}"
    And the payee has $0.04, on the chain and in the ledger
    When anyone sends GET /indexes/{id}
    And the response is put aside
    And anyone sends GET /indexes/account-abstraction
    Then the response equals the one put aside
    When bob pays for POST /indexes with `{"name": "account abstraction", "urls": ["{site}/a"]}`
    And bob pays for POST /indexes with `{"name": "Global", "urls": ["{site}/a"]}`
    And bob pays for POST /indexes with `{"urls": ["{site}/a"]}`
    Then the catalog's slugs are global, account-abstraction, account-abstraction-2, global-2, untitled-index

  Scenario: A bad commission is refused before any quote, naming the entry
    Given the setting WUZZY_ALLOW_PRIVATE is ""
    Then each of these commissions is a 400:
      | {"name": "Docs"}                                                     | urls                          |
      | {"urls": []}                                                         | urls is empty                 |
      | {"urls": "https://a.example/"}                                       | JSON                          |
      | {"urls": ["https://a.example/", " "]}                                | urls[1]                       |
      | {"urls": ["https://a.example/", "ftp://a.example/"]}                 | urls[1] "ftp://a.example/"    |
      | {"urls": ["https://me:secret@a.example/"]}                           | urls[0]                       |
      | {"urls": ["http://127.0.0.1/"]}                                      | urls[0] "http://127.0.0.1/"   |
      | {"urls": ["http://[::1]/"]}                                          | urls[0] "http://[::1]/"       |
      | {"urls": ["http://2130706433/"]}                                     | urls[0] "http://2130706433/"  |
      | {"urls": ["https://a.example/"], "visibility": "private"}            | use listed or unlisted        |
      | {"urls": ["https://a.example/"], "readPolicy": "closed"}             | use open or allowlist         |
      | {"urls": ["https://a.example/"], "read_policy": "allowlist"}         | readPolicy                    |
      | {"urls": ["https://a.example/"], "allowlist": ["{bob}"]}             | set readPolicy to allowlist   |
      | {"urls": ["https://a.example/"], "allowlist": ["bob.eth"]}           | allowlist[0] is not a wallet  |
      | {"urls": ["https://a.example/"], "name": "a\\u0000b"}                 | name                          |

  Scenario: Requests have limits
    When anyone asks the price of 1000 pages
    Then the status is 402
    When anyone asks the price of 1200 pages
    Then the status is 400
    And it reports the error "this request covers 1200 pages; the cap is 1000"
    And it reports 1000 pages as the cap
    And it reports 1200 pages requested
    When anyone asks the price of 2001 pages
    Then the status is 400
    And it reports 2000 URLs as the limit of a request
    When anyone sends a body of 5 megabytes to /indexes
    Then the status is 413
    And the error says "split the request"
    When POST /indexes with `{}` is sent with the header "content-encoding: gzip"
    Then the status is 415

  Scenario: Only the owner appends, and a stranger learns that for free
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When bob pays for POST /indexes/docs/urls with `{"urls": ["{site}/b"]}`
    Then the status is 403
    When bob pays for POST /indexes/global/urls with `{"urls": ["{site}/b"]}`
    Then the status is 403
    When alice pays for POST /indexes/docs/urls with `{"urls": ["{site}/b", "{site}/c"]}`
    Then the status is 200
    And it reports 0 URLs joined without a fetch
    And it reports 2 URLs queued for a fetch
    And it reports 3 pending URLs
    And the payee has $0.06, on the chain and in the ledger

  Scenario: Concurrent appends cannot pass the cap that the index was created with
    Given the setting WUZZY_INDEX_PAGE_CAP is "5"
    And alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    And the setting WUZZY_INDEX_PAGE_CAP is "100"
    When alice pays for 6 appends of 2 new URLs each, all at once
    Then the answers' statuses are 200, 200, 400, 400, 400, 400
    And the payee has $0.10, on the chain and in the ledger
    When alice pays for POST /indexes/docs/urls with `{"urls": ["{site}/b"]}`
    Then it reports 5 pages as the cap
    And it reports 6 pages requested
    When alice pays for POST /indexes/docs/urls with `{"urls": ["{site}/a"], "refresh": true}`
    Then the status is 200

  Scenario: A failed URL keeps its place under the cap only while it may still be tried
    Given the setting WUZZY_INDEX_PAGE_CAP is "2"
    And the setting CRAWL_RETRY_DELAY_MS is "10"
    And the buyer's site serves:
      | /busy | status: 500 |
    And alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/busy", "{site}/gone"]}`
    And the paid work has been done
    When alice pays for POST /indexes/docs/urls with `{"urls": ["{site}/a", "{site}/b"]}`
    Then it reports 3 pages requested
    When alice pays for POST /indexes/docs/urls with `{"urls": ["{site}/a"]}`
    Then it reports 2 failed URLs

  Scenario: Deleting is free, and for the owner alone
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When I send DELETE /indexes/docs
    Then the status is 402
    When bob proves a wallet by payment for DELETE /indexes/docs
    Then the status is 403
    When bob signs in for DELETE /indexes/docs
    Then the status is 403
    When the official version 1 client pays as alice for DELETE /indexes/docs
    Then it reports the deleted index "{id}"
    And the facilitator was asked to verify 3 and to settle 1
    When I send DELETE /indexes/docs
    Then the status is 404

  Scenario: An owner with an empty wallet deletes by signing in
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When alice sends every cent to someone else
    And alice proves a wallet by payment for DELETE /indexes/docs
    Then the status is 402
    When the official version 2 client signs in as alice for DELETE /indexes/docs
    Then the status is 200
    And the catalog's slugs are global

  Scenario: A sign-in serves one request, once, for the wallet that signed it
    Given alice has paid for POST /indexes with `{"name": "Docs", "urls": ["{site}/a"]}`
    When alice prepares a sign-in for GET /indexes/docs?signIn=true
    And that header is sent to DELETE /indexes/docs
    Then the status is 402
    When the signed request is sent
    Then the status is 200
    When the signed request is sent again
    Then the error says "has been used"
    When bob prepares a sign-in for DELETE /indexes/docs
    And the header's address is changed to `"{alice}"`
    And the signed request is sent
    Then the error says "not signed by its wallet"
    And the catalog's slugs are global, docs

  Scenario: With the meter off a commission names its owner
    Given the setting X402_ENABLED is "false"
    When anyone sends POST /indexes with `{"urls": ["{site}/a"]}`
    Then the status is 400
    And the error says "set owner"
    When anyone sends POST /indexes with `{"owner": "{alice}", "readPolicy": "ALLOWLIST", "urls": ["{site}/a"]}`
    Then it reports the owner "{alice}"
    And it reports the read policy "allowlist"
    When anyone sends POST /search with `{"query": "heron", "index": "{slug}"}`
    Then the status is 200
    When anyone sends POST /indexes/{id}/urls with `{"urls": ["{site}/b"]}`
    Then it reports 2 pending URLs
    When anyone sends DELETE /indexes/{id}
    Then the status is 200
    When anyone sends DELETE /indexes/global
    Then the status is 403
