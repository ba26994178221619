Feature: Starting and running the service
  A mistake in setting Wuzzy up gives one line with the cause and the cure.

  Scenario: Liveness
    When I send GET /healthz
    Then the status is 200
    And it reports the status "ok"

  Scenario: Readiness
    When I send GET /readyz
    Then the status is 200

  Scenario: An unknown route answers in JSON
    When I send GET /nothing-here
    Then the status is 404
    And the error says "no such route"

  Scenario: A bad setting
    Given the setting PORT is "eighty"
    When I run `wuzzy-api`
    Then it fails with one line that says "PORT" and "use a number"

  Scenario: An unreachable database
    Given the setting DATABASE_URL is "postgres://app:secret@127.0.0.1:9/app"
    When I run `wuzzy-cli migrate`
    Then it fails with one line that says "127.0.0.1:9" and "check DATABASE_URL"

  Scenario: An outside database is migrated only when asked
    Given the setting DB_MIGRATIONS_RUN is ""
    When I run `wuzzy-api`
    Then it fails with one line that says "migration" and "wuzzy-cli migrate"
    When I run `wuzzy-cli migrate show`
    Then it prints "pending  0001_core"
    When I run `wuzzy-cli migrate`
    Then it exits 0
    When I send GET /readyz
    Then the status is 200
