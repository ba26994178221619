Feature: Backups, moves and upgrades
  What a release stored opens, whole, in every later one.

  Scenario: The built-in database is backed up, restored, and moved to an outside Postgres
    Given a new installation with default settings
    And the moons of Jupiter are indexed
    And I note what a search for "erupting mountains" gives
    When I run `wuzzy-cli backup moons.sql.gz`
    Then it exits 0
    When I run `wuzzy-cli backup moons.sql.gz`
    Then it fails with one line that says "already exists" and "another path"
    When I run `wuzzy-cli restore moons.sql.gz`
    Then it fails with one line that says "not empty" and "new WUZZY_HOME"
    Given the setting WUZZY_HOME is "second-home"
    When I run `wuzzy-cli restore moons.sql.gz`
    Then that search gives the same
    Given an outside Postgres
    When I run `wuzzy-cli restore moons.sql.gz`
    Then that search gives the same

  Scenario: A backup before an upgrade leaves the store as the earlier release had it
    Given a new installation with default settings
    When I run `wuzzy-cli backup nothing.sql.gz`
    Then it fails with one line that says "no store" and "WUZZY_HOME"
    When I run `wuzzy-cli migrate`
    And I run `wuzzy-cli migrate revert`
    And I run `wuzzy-cli backup earlier.sql.gz`
    Then it exits 0
    When I run `wuzzy-cli migrate show`
    Then it prints "pending"

  Scenario: A backup that is cut short restores nothing
    Given the moons of Jupiter are indexed
    When I run `wuzzy-cli backup moons.sql.gz`
    And the last bytes of "moons.sql.gz" are lost
    Given an outside Postgres
    When I run `wuzzy-cli restore moons.sql.gz`
    Then it fails with one line that says "cannot read" and "a whole file"
    And the outside Postgres has no table

  Scenario: Commands do their work and keep their exit codes when nobody reads their output
    When nobody reads the output of `wuzzy-cli crawl {site}/no-such-page`
    Then it exits 1
    Given the moons of Jupiter are indexed
    And I note what a search for "volcanoes" gives
    When nobody reads the output of `wuzzy-cli backup moons.sql.gz`
    Then it exits 0
    When nobody reads the output of `wuzzy-cli backup moons.sql.gz`
    Then it exits 1
    Given an outside Postgres
    When I run `wuzzy-cli restore moons.sql.gz`
    Then that search gives the same

  Scenario Outline: A store of release <release> migrates, and has its pages, receipts and purchases
    Given the backup of release <release> is restored
    When I send POST /search with `{"query": "erupting mountains", "mode": "hybrid"}`
    Then it reports the first result's title "Io"
    And the first result is attested on chain 84532
    When I send GET /indexes/icy-moons
    Then it reports the status "ready"
    And it reports 1 attested page
    When I run `wuzzy-cli status --json`
    Then it prints ""documents":3,"
    And it prints ""snapshots":4,"
    And it prints ""attested":4,"
    And the ledger holds 30000 millionths of a dollar
    When I send POST /search with `{"query": "moon", "phrases": ["volcanoes"]}`
    Then it reports 1 result
    When I run `wuzzy-cli embed`
    Then it prints "Indexed 3 documents"
    When I send POST /search with `{"query": "moon", "phrases": ["volcanoes"]}`
    Then it reports 1 result

    Examples:
      | release |
      | 0.1.0   |
      | 0.2.0   |

  Scenario: A store of release 0.3.0 has its proofs, captures, sources, balances and private pages
    Given the backup of release 0.3.0 is restored
    When I send POST /search with `{"query": "volcanoes", "mode": "hybrid", "topK": 1}`
    Then the answer holds `{"results": [{"title": "Io", "ranks": {"lexical": 1, "vector": 1}, "passage": {"anchor": "top", "proof": {"hashes": "7Oie+XouNkri9CwyoZ4MpclfijB6s/lmj3xELm7baeM="}}}]}`
    And the first result is attested on chain 84532
    When I send POST /contents with `{"urls": ["http://127.0.0.1:18080/io.html"], "raw": true}`
    Then the answer holds `{"results": [{"contentType": "text/html", "provenance": {"contentHash": "aa98b04e7aa53c7dcf5331f544bc203d375f20193f58601f1df53810c88418a7"}}]}`
    When I send POST /search with `{"query": "slack water", "topK": 1}`
    Then the answer holds `{"results": [{"passage": {"anchor": "page=2"}, "provenance": {"protocol": "wuzzy/pdf-experimental"}}]}`
    When I send POST /search with `{"query": "Ganymede", "mode": "lexical"}`
    Then it reports 0 results
    When I run `wuzzy-cli search Ganymede --mode lexical`
    Then it prints "Observing plan"
    When I send GET /indexes/icy-moons
    Then the answer holds `{"status": "ready", "balance": 2, "attestations": 1, "sources": [{"maxPages": 3, "pages": 1}]}`
    And the ledger holds 70000 millionths of a dollar
    When I run `wuzzy-cli sources`
    Then it prints "--exclude '/ice'"
    When I run `wuzzy-cli status http://127.0.0.1:18080/gone.html`
    Then it prints "removed by the operator"
    When I run `wuzzy-cli status --json`
    Then it prints ""snapshots":8,"
    And it prints ""attested":8,"
