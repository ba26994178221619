Feature: The sites' files, and a server on loopback
  What needs nginx or a browser is in `cargo xtask e2e site`.

  Scenario: The sites are written to a folder, and can be written again
    When I run `wuzzy-cli site www`
    Then it prints "www/public"
    When I run `wuzzy-cli site www`
    Then it exits 0
    And the file www/public/index.html holds "Search, with receipts"
    And the file www/admin/index.html holds "Overview"

  Scenario: Somebody's own site is not overwritten
    Given a file public/index.html that holds "my own page"
    When I run `wuzzy-cli site .`
    Then it fails with one line that says "holds other files" and "name a new folder"
    And the file public/index.html holds "my own page"

  Scenario: The pages learn of the deployment from the API
    Given the setting WUZZY_CONTACT is "bot@example.com"
    And the global index has 2 pages about "lanterns"
    When I send GET /about
    Then it reports the contact "bot@example.com"
    And it reports 2 pages
    And it reports no prices

  Scenario: A foreign web page cannot read or change an unmetered server
    When a caller with host "rebound.example:3000" sends POST /search with `{"query": "a"}`
    Then the status is 403
    And the error says "WUZZY_PUBLIC_URL"
    When a caller with origin "https://other.example" sends DELETE /indexes/global
    Then the status is 403
    And the error says "other sites' pages"
    When a caller with host "localhost:3000" sends POST /search with `{"query": "a"}`
    Then the status is 200
