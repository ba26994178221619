Feature: The API explains itself
  /llms.txt, /openapi.json and the 402's Bazaar extension are made from the running routes and prices.

  Scenario: The published prices are the quoted ones
    Given buyers must pay for it
    And the setting X402_PRICE is "0.003"
    And the setting WUZZY_INDEX_PRICE_PER_PAGE is "0.07"
    And the setting WUZZY_PUBLIC_URL is "https://search.example/api/"
    And the setting WUZZY_CONTACT is "ops@search.example"
    And the setting DOCS_ORIGIN is "https://docs.search.example"
    When I send GET /openapi.json
    Then the description names only the server "https://search.example/api"
    And the routes with a price are "/changes, /contents, /indexes, /indexes/{reference}/urls, /search"
    And catalogs are told that /search costs `{"mode": "fixed", "currency": "USD", "amount": "0.003"}`
    And catalogs are told that /indexes costs `{"mode": "dynamic", "currency": "USD", "min": "0.07"}`
    And each priced route quotes that price for the example in its Bazaar listing, in headers of under 4 KiB
    When I send GET /llms.txt
    Then the guide says "`POST /search` ($0.003 per request)"
    And the guide says "`POST /indexes` ($0.07 per URL)"
    And the guide says "https://search.example/api/openapi.json"
    And the guide says "[Documentation](https://docs.search.example/)"
    And the guide says "Contact: ops@search.example"
    And the guide names the payee, the asset and the attester

  Scenario Outline: A catalog's empty probe is quoted
    Given buyers must pay for it
    And the setting WUZZY_PUBLIC_URL is "https://search.example/api/"
    Then an unpaid POST to <path> with no body, or with `{}`, is quoted <price> and listed as "<listed as>"

    Examples:
      | path                     | price | listed as                    |
      | /search                  | $0.01 | /api/search                  |
      | /contents                | $0.01 | /api/contents                |
      | /changes                 | $0.01 | /api/changes                 |
      | /indexes                 | $0.02 | /api/indexes                 |
      | /indexes/my-index/urls   | $0.02 | /api/indexes/:reference/urls |

  Scenario: Paying for an empty request costs nothing
    Given a metered service
    When alice pays for POST /search with `{}`
    Then the status is 400
    And the error says "blank"
    And the payee has $0, on the chain and in the ledger

  Scenario: An unmetered service describes no payment
    When I send GET /llms.txt
    Then the guide says "The meter is off"
    And the guide says "`POST /search` (free)"
    And the guide says "`owner` (required)"
    When I send GET /openapi.json
    Then the routes with a price are ""
    And the description does not mention "PaymentRequired"

  Scenario: Routes that are private or switched off are not advertised
    Given the setting ADMIN_ENABLED is "true"
    When I send GET /openapi.json
    Then the description does not mention "/admin"
    And the description does not mention "/web-search"
    Given the setting WEB_SEARCH_ENABLED is "true"
    When I send GET /llms.txt
    Then the guide says "`POST /web-search` (free)"

  Scenario: A wrong method is told the right one, unless the route is switched off
    When I send GET /search
    Then the status is 405
    And the error says "use POST"
    When I send GET /web-search
    Then the status is 404
