Feature: One command to a working search
  `wuzzy-cli up` needs no settings. It brings its own database and model.

  Background:
    Given a new installation with default settings

  Scenario: With nothing stored it searches its own manual, which never mixes with the user's pages
    When I start `up`
    Then its page is a search form
    And searching for "how is a content hash computed" finds a page under "/manual/"
    When I run `wuzzy-cli search --mode lexical content hash`
    Then it prints "/manual/"
    When I run `wuzzy-cli status --json`
    Then it prints ""documents":0,"
    And it prints ""snapshots":0,"
    And it prints ""attestations":0,"
    Given a site about the moons of Jupiter
    When I run `wuzzy-cli crawl {site}/`
    Then searching for "volcanoes" comes to find a page under "{site}/io"
    And searching for "content hash" finds no page under "/manual/"

  Scenario: Given a site it indexes it, and the next time it embeds nothing
    Given a site about the moons of Jupiter
    When I start `up {site}/`
    Then it becomes ready with 3 pages and 3 chunks embedded
    And searching for "erupting mountains" finds a page under "{site}/io"
    When I stop it
    And I start `up {site}/`
    Then it becomes ready with 3 pages and 0 chunks embedded
    When I stop it
    And I start `up`
    Then searching for "ocean under ice" finds a page under "{site}/europa"

  Scenario: A HOST meant for a metered deployment does not expose the free API
    Given the setting HOST is "0.0.0.0"
    And the setting SEARCH_MODE is "lexical"
    When I start `up`
    Then it listens on loopback only

  Scenario: A site that gives no page stops it with the reason
    Given the setting SEARCH_MODE is "lexical"
    When I run `wuzzy-cli up {site}/missing`
    Then it fails with one line that says "nothing was stored" and "404"
