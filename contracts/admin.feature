Feature: The operator's views
  The routes under /admin only read. They are off by default, and never open to the network by accident.

  Scenario: While they are off they look like no route at all
    Given the setting ADMIN_TOKEN is "opensesame"
    Then GET /admin/stats answers exactly as an unknown route does
    When a caller with x-admin-token "opensesame" sends GET /admin/stats
    Then the status is 404

  Rule: Switched on

    Background:
      Given the setting ADMIN_ENABLED is "true"

    Scenario: With a token, every route needs it
      Given the setting ADMIN_TOKEN is "opensesame"
      Then each admin route answers 401 without a token
      When a caller with x-admin-token "opensesam" sends GET /admin/stats
      Then the status is 401
      When a caller with x-admin-token "opensesame" sends GET /admin/stats
      Then the status is 200
      And it came with cache-control "no-store"
      When a caller with authorization "Bearer opensesame" sends GET /admin/stats
      Then the status is 200
      When a caller with x-admin-token "opensesame" sends DELETE /admin/documents/1
      Then the status is 404
      And the error says "no such route"

    Scenario: Without a token the API starts only on loopback
      Given the setting HOST is "0.0.0.0"
      When I run `wuzzy-api`
      Then it fails with one line that says "ADMIN_TOKEN" and "openssl rand"

    Scenario: Without a token they answer only this machine
      Given the setting WUZZY_PUBLIC_URL is "https://search.example"
      When a caller with host "localhost:8081" sends GET /admin/stats
      Then the status is 200
      And it reports that nothing has been fetched
      When a caller with host "search.example" sends GET /admin/stats
      Then the status is 403
      When a caller with x-forwarded-for "127.0.0.1, 203.0.113.9" sends GET /admin/stats
      Then the status is 403

    Scenario: Totals and lists account for every page and every fetch
      Given the setting WUZZY_PROCEDURE is "article"
      And a store with a changed page, a withdrawn page, a dead link and a picture
      When I send GET /admin/stats
      Then the answer holds `{"documents": 3, "chunks": 2, "fetches": 7, "embedded": 0, "attested": 0, "unindexed": 1, "skipped": 2, "failed": 1}`
      And the answer holds `{"hosts": [{"documents": 3}], "protocols": [{"protocol": "wuzzy/crawl-experimental", "protocolVersion": 1, "documents": 3}]}`
      And the admin lists give these pages:
        | documents?filter=unindexed          | /withdrawn          |
        | documents?filter=unembedded         | /changed /notes     |
        | documents?filter=UNATTESTED&q=&host | /changed /notes     |
        | documents?filter=attested           |                     |
        | documents?filter=other&q=/WITHD     | /withdrawn          |
        | documents?q=%C3%89clair             | /changed            |
        | documents?q=%25                     |                     |
        | documents?host=other.example        |                     |
        | documents?index=global&limit=1      | /withdrawn          |
        | documents?limit=0&offset=2          | /notes              |
        | activity?filter=failed              | /dead               |
        | activity?filter=skipped             | /withdrawn /picture |
        | activity?filter=changed&limit=2     | /changed /withdrawn |
        | activity?before=3                   | /changed /notes     |
      When I send GET /admin/documents?limit=999&offset=7
      Then the answer holds `{"total": 3, "limit": 200, "offset": 7, "documents": []}`
      And the last day's series adds up to `{"changed": 4, "unchanged": 0, "skipped": 2, "failed": 1, "revenue": 0}`

    Scenario: One document, with its history
      Given the setting WUZZY_PROCEDURE is "article"
      And a store with a changed page, a withdrawn page, a dead link and a picture
      When the operator opens the document at /changed
      Then the answer holds `{"title": "éclairs", "httpStatus": 200, "attestedAt": null, "indexes": [{"slug": "global"}]}`
      And the answer holds `{"snapshots": [{"number": 2, "state": "owed"}, {"number": 1}], "fetches": [{"content_changed": true}, {"http_status": 200}]}`
      And the answer holds `{"chunks": 1, "chunkList": [{"ordinal": 0, "embedded": false}]}`
      When the operator opens the document at /notes
      Then its content holds a NUL, and contentChars counts its characters

    Scenario: Indexes are all listed, the global one first
      Given an unlisted index "hidden" has a page about "submarines"
      When I send GET /admin/indexes
      Then the answer holds `[{"slug": "global", "pages": 0}, {"slug": "hidden", "visibility": "unlisted", "status": "ready", "pages": 1, "attested": 0, "pending": 0, "readers": 0}]`

    Scenario: Only what settled is revenue, and no buyer's answer shows
      Given the ledger has these payments:
        | settled    | 10000 | 40 days |
        | settled    | 20000 | 1 hour  |
        | settling   | 300   | 1 hour  |
        | expired    | 400   | 1 hour  |
        | presented  | 500   | 1 hour  |
        | identified | 600   | 1 hour  |
      When I send GET /admin/payments
      Then the answer holds `{"total": 4, "open": 1, "revenue": [{"route": "POST /search", "payments": 2, "amount": 30000}]}`
      And no payment in it has a nonce or an answer
      When I send GET /admin/payments?filter=settled&limit=1
      Then the answer holds `{"total": 2, "payments": [{"amount": 20000}]}`
      And the last day's series adds up to `{"payments": 1, "revenue": 20000}`
      And the last year's series adds up to `{"payments": 2, "revenue": 30000}`

    Scenario: Bad parameters are named
      Then these admin requests are refused:
        | documents?limit=ten            | 400 | limit must be a whole number |
        | documents?q=%00                | 400 | q holds a NUL                |
        | documents?index=nothing        | 404 | index                        |
        | documents/7                    | 404 | no such document             |
        | documents/99999999999999999999 | 404 | no such document             |
        | documents/7/snapshots/1        | 404 | no such snapshot             |
        | activity?index=nothing         | 404 | index                        |
        | indexes/nothing                | 404 | index                        |
        | lookup                         | 400 | give the url                 |
        | lookup?url=mailto:a@b.example  | 400 | not an http or https URL     |
        | series?range=decade            | 400 | hour, day, month or year     |
