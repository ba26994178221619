Feature: The database in trouble, and other people's Postgres
  Trouble shows in /readyz. A server that would fail later is refused at start, with the cure.

  Scenario: A hung Postgres shows in readiness, long before a request would time out
    Given an outside Postgres
    Then the API comes to report that it is ready
    When I ask for readiness while Postgres hangs
    Then the status is 503
    And the error says "database does not answer"
    And the API comes to report that it is ready

  Scenario: A full disk shows in readiness
    Given an outside Postgres
    Then the API comes to report that it is ready
    When the database's disk fills up
    Then the API comes to report that it is not ready
    And the error says "cannot write"
    When the database's disk has room again
    Then the API comes to report that it is ready

  Scenario: A search whose client has gone is cancelled
    Given the moons of Jupiter are indexed
    When a client hangs up while its search is held up in the database
    Then the database drops that search, though it is still held up
    And the API finds "volcanoes" at "{site}/io"

  Scenario: A pooler is refused in transaction mode, and works in session mode
    Given an outside Postgres
    And DATABASE_URL names PgBouncer in transaction mode
    When I run `wuzzy-cli migrate`
    Then it fails with one line that says "transaction mode" and "connect directly"
    And the outside Postgres has no table
    Given DATABASE_URL names PgBouncer in session mode
    And the moons of Jupiter are indexed
    Then the API finds "volcanoes" at "{site}/io"
    Given DATABASE_READ_URL names PgBouncer in transaction mode
    When I run `wuzzy-api`
    Then it fails with one line that says "DATABASE_READ_URL" and "transaction mode"

  Scenario: A pgvector that is too old is refused
    Given an outside Postgres
    And its pgvector is recorded as version 0.7.4
    When I run `wuzzy-cli migrate`
    Then it fails with one line that says "pgvector 0.7.4" and "ALTER EXTENSION vector UPDATE"
    Given its pgvector is recorded as version 0.10.0
    When I run `wuzzy-cli migrate`
    Then it exits 0
    Given its pgvector is recorded as version 0.7.4
    When I run `wuzzy-api`
    Then it fails with one line that says "pgvector 0.7.4" and "0.8 or later"

  Scenario: pgvector may have a schema of its own, and a store moves to and from such a server
    Given a new installation with default settings
    And an outside Postgres
    And its pgvector is in a schema that is not on the search path
    When I run `wuzzy-cli migrate`
    Given the moons of Jupiter are indexed
    And I note what a search for "erupting mountains" gives
    When I run `wuzzy-cli backup own-schema.sql.gz`
    Given an outside Postgres
    And its pgvector is recorded as version 0.8.0
    When I run `wuzzy-cli restore own-schema.sql.gz`
    Then that search gives the same
    When I run `wuzzy-cli backup public.sql.gz`
    Given an outside Postgres
    And its pgvector is in a schema that is not on the search path
    When I run `wuzzy-cli restore public.sql.gz`
    Then that search gives the same

  Scenario: Reverting a migration destroys no data unless told to
    Given the backup of release 0.2.0 is restored
    When I run `wuzzy-cli migrate revert`
    Then it fails with one line that says "attestations" and "--destroy-data"
    And no migration is pending
    When I run `wuzzy-cli migrate revert --destroy-data`
    Then it prints "Reverted"
