Feature: Wuzzy on AO
  Nests ask a shared queue for Arweave pages, and crawlers deliver each page to every nest that asked.
  These scenarios run the processes natively. `cargo xtask e2e ao` runs their modules on the AO loader.

  Background:
    Given a registry, a queue and the crawlers "first" and "second"
    And "ann" has registered a nest with a one-time code
    And "bob" has registered a nest with a one-time code

  Scenario: Two nests share one fetch
    When the nest of "ann" requests "ar://docs/otters"
    And the nest of "bob" requests "ar://docs/otters/"
    And the crawler "first" claims a task
    And its oracle delivers a page about "otters" to "first"
    Then the nest of "ann" finds "ar://docs/otters" for "otter", with its hashes
    And the nest of "bob" finds "ar://docs/otters" for "otter", with its hashes
    And the queue has no open task

  Scenario: A nest that asks during the fetch shares it
    When the nest of "ann" requests "ar://docs/otters"
    And the crawler "first" claims a task
    And the nest of "bob" requests "ar://docs/otters"
    And its oracle delivers a page about "otters" to "first"
    Then the nest of "bob" finds "ar://docs/otters" for "otter", with its hashes
    And the queue has no open task

  Scenario: A nest that asks afterwards is served too
    When the nest of "ann" requests "ar://docs/otters"
    And the crawler "first" claims a task
    And its oracle delivers a page about "otters" to "first"
    And the nest of "bob" requests "ar://docs/otters"
    And the crawler "first" claims a task
    And its oracle delivers a page about "otters" to "first"
    Then the nest of "bob" finds "ar://docs/otters" for "otter", with its hashes

  Scenario: A crawler that dies loses no task
    When the nest of "ann" requests "ar://docs/otters"
    And the crawler "first" claims a task
    And the lease runs out
    And the crawler "second" claims a task
    And its oracle delivers a page about "otters" to "second"
    Then the nest of "ann" finds "ar://docs/otters" for "otter", with its hashes
    And the queue has no open task

  Scenario: A delivery that is lost is made again
    When the nest of "ann" requests "ar://docs/otters"
    And the crawler "first" claims a task
    And the nest of "ann" misses the delivery of a page about "otters" by "first"
    And the lease runs out
    And the crawler "first" claims a task
    And its oracle delivers a page about "otters" to "first"
    Then the nest of "ann" finds "ar://docs/otters" for "otter", with its hashes

  Scenario: A removed crawler can no longer write to a nest
    When the nest of "ann" requests "ar://docs/otters"
    And the operator removes the crawler "first"
    And "first" sends the nest of "ann" a document
    Then the message is refused with "Permission Denied"

  Scenario: A spent code admits no second nest, and the queue does not serve that nest
    When "mallory" spawns a nest with the code of "ann"
    Then the message is refused with "already spent"
    When the nest of "mallory" requests "ar://docs/otters"
    Then the message is refused with "Only registered nests"

  Scenario: A code that is bound to an owner is useless to anybody else
    Given the operator has made a code for "cy"
    When "mallory" spawns a nest with the code of "cy"
    Then the message is refused with "bound to cy"

  Scenario: A sender cannot be forged
    When "mallory" sends the nest of "ann" a document that claims to come from "ann"
    Then the message is refused with "Untrusted sender"
