Feature: Operating through faults
  A request that cannot be served fails quickly with 503, and service returns by itself.

  Scenario: Postgres crashes and comes back
    Given an outside Postgres
    And the moons of Jupiter are indexed
    And a worker in the background
    Then the API finds "volcanoes" at "{site}/io"
    When Postgres crashes
    Then a search answers 503
    When I send GET /readyz
    Then the status is 503
    When I send GET /healthz
    Then the status is 200
    When Postgres starts again
    And I crawl a new page about "geysers" at "/enceladus"
    Then the API finds "geysers" at "{site}/enceladus"

  Scenario: Searches read the replica, while access checks read the primary
    Given an outside Postgres
    And the moons of Jupiter are indexed
    And a streaming replica whose replay is paused
    When I crawl a new page about "geysers" at "/enceladus"
    And I run `wuzzy-cli embed`
    Then the API finds "volcanoes" at "{site}/io"
    When I send POST /search with `{"query": "geysers"}`
    Then it reports 0 results
    When the replica resumes
    Then the API finds "geysers" at "{site}/enceladus"
    When the replica pauses, and the primary closes the global index to strangers
    And I send POST /search with `{"query": "geysers"}`
    Then the status is 403

  Scenario: An outside Postgres over TLS
    Given an outside Postgres
    Then connecting works with "sslmode=require"
    And connecting works with "sslmode=verify-full&sslrootcert={certificate}"
    But connecting fails with "sslmode=verify-full"

  Scenario: Overload is shed, and SIGTERM lets the requests in flight finish
    Given the moons of Jupiter are indexed
    And the setting API_MAX_IN_FLIGHT is "3"
    When 3 searches are held up in the database
    Then a search answers 503
    And the error says "overloaded"
    When I send GET /healthz
    Then the status is 200
    When the API gets SIGTERM, and the database lets go
    Then the held searches are answered and the API exits 0

  Scenario: After a busy spell, SIGTERM lets the one request in flight finish
    Given the moons of Jupiter are indexed
    When 6 searches are held up in the database
    And the database lets go, and the held searches are answered
    And 1 search is held up in the database
    And the API gets SIGTERM, and the database lets go
    Then the held searches are answered and the API exits 0

  Scenario: Logs carry a request's id and none of its secrets
    When I send a search for "confidential" to the index "hidden-slug" with the request id "trace-42"
    Then the log has a JSON line for "trace-42" without "confidential" or "hidden-slug"

  Scenario: Metrics are behind the admin gate
    When I send GET /admin/metrics
    Then the status is 404
    Given the setting ADMIN_ENABLED is "true"
    And the setting ADMIN_TOKEN is "a-token-for-prometheus"
    When I send GET /admin/metrics
    Then the status is 401
    And with the token "a-token-for-prometheus" the metrics count that refusal
