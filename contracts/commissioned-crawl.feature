Feature: The crawl that a commission buys
  Exactly the paid URLs are fetched, and the status accounts for every one of them.

  Background:
    Given a metered service
    And the buyer's site serves:
      | /robots.txt | disallow: /secret       |
      | /heron      | page: heron             |
      | /egret      | page: egret             |
      | /secret     | page: secret            |
      | /old        | redirect: /egret        |
      | /flaky      | page after a 503: crane |
      | /thin       | bare: text/html         |
      | /file       | bare: application/zip   |

  Scenario: A waiting worker makes the paid pages searchable, with no operator
    Given a worker is waiting for paid work
    When alice pays for POST /indexes with `{"urls": ["{site}/heron", "{site}/old", "{site}/flaky", "{site}/secret", "{site}/gone", "{site}/thin", "{site}/file"]}`
    And the index becomes ready
    Then the status accounts for these URLs:
      | /heron  | stored     |            |
      | /old    | redirected | /egret     |
      | /flaky  | stored     |            |
      | /secret | failed     | robots.txt |
      | /gone   | failed     | 404        |
      | /thin   | failed     | thin       |
      | /file   | failed     | zip        |
    And it reports 3 pages
    And it reports 0 pending URLs
    And it reports 4 failed URLs
    And the buyer's site was asked for exactly /egret, /file, /flaky, /flaky, /gone, /heron, /old, /thin
    And the payee has $0.14, on the chain and in the ledger
    When bob pays for POST /search with `{"query": "crane", "index": "{slug}"}`
    Then it reports the first result "{site}/flaky"

  Scenario: Crawled by hand, an index is ready only once it is searchable
    Given alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron"]}`
    When I run `wuzzy-cli crawl --index birds`
    Then it exits 0
    When I send GET /indexes/birds
    Then it reports the status "crawling"
    And it reports 0 pending URLs
    And it reports 1 page being indexed
    When I run `wuzzy-cli embed`
    And I send GET /indexes/birds
    Then it reports the status "ready"
    Given the setting SEARCH_MODE is "hybrid"
    When I send GET /indexes/birds
    Then it reports the status "crawling"

  Scenario: A URL that two indexes want is fetched and attested once, and outlives either
    Given alice has paid for POST /indexes with `{"name": "One", "urls": ["{site}/heron"]}`
    And bob has paid for POST /indexes with `{"name": "Two", "urls": ["{site}/heron", "{site}/egret"]}`
    And the paid work has been done
    When alice pays for POST /indexes/one/urls with `{"urls": ["{site}/egret"]}`
    Then it reports 1 URL joined without a fetch
    And it reports 0 URLs queued for a fetch
    And it reports 2 pages
    And it reports 2 pages still to attest
    When the operator attests on the local chain
    And bob signs in for DELETE /indexes/two
    And the paid work is done
    And I send GET /indexes/one
    Then it reports 2 attested pages
    And it reports 0 pages still to attest
    And it reports the status "ready"
    And the buyer's site was asked for exactly /egret, /heron
    And the shared store has 2 documents, 2 snapshots and 2 paid URLs

  Scenario: A refresh fetches the named pages again, at the usual price
    Given alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron", "{site}/egret"]}`
    And the paid work has been done
    When the buyer's site changes to serve:
      | /heron | page: bittern |
    And alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/heron"], "refresh": true}`
    Then it reports 1 URL queued for a fetch
    And it reports the status "crawling"
    And the payee has $0.06, on the chain and in the ledger
    When the paid work is done
    And bob pays for POST /search with `{"query": "bittern", "index": "birds"}`
    Then it reports the first result "{site}/heron"
    And the buyer's site was asked for exactly /egret, /heron, /heron

  Scenario: A page that has gone is reported, and can be bought again when it is back
    Given alice has paid for POST /indexes with `{"name": "One", "urls": ["{site}/heron"]}`
    And bob has paid for POST /indexes with `{"name": "Two", "urls": ["{site}/heron"]}`
    And the paid work has been done
    When the buyer's site changes to serve:
      | /heron | status: 410 |
    And bob pays for POST /indexes/two/urls with `{"urls": ["{site}/heron"], "refresh": true}`
    And the paid work is done
    And I send GET /indexes/one
    Then it reports 0 pages
    And the status accounts for these URLs:
      | /heron | failed | withdrawn |
    When the buyer's site changes to serve:
      | /heron | page: heron |
    And alice pays for POST /indexes/one/urls with `{"urls": ["{site}/heron"]}`
    And the paid work is done
    And I send GET /indexes/one
    Then the status accounts for these URLs:
      | /heron | stored | |

  Scenario: Buying a URL again after its refresh failed fetches it
    Given alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron"]}`
    And the paid work has been done
    When the buyer's site changes to serve:
      | /heron | status: 403 |
    And alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/heron"], "refresh": true}`
    And the paid work is done
    And alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/heron"]}`
    Then it reports 1 URL queued for a fetch
    When the paid work is done
    Then the buyer's site was asked for exactly /heron, /heron, /heron

  Scenario: An index that a redirect took past its cap can still be refreshed, but not grow
    Given the setting WUZZY_INDEX_PAGE_CAP is "1"
    And alice has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron"]}`
    And the paid work has been done
    When the buyer's site changes to serve:
      | /heron | redirect: /egret |
    And alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/heron"], "refresh": true}`
    And the paid work is done
    And alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/egret"], "refresh": true}`
    Then it reports 2 pages
    When alice pays for POST /indexes/birds/urls with `{"urls": ["{site}/flaky"]}`
    Then the status is 400
