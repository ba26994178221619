Feature: Archiving on Arweave
  An upload is public and permanent, so it happens only when asked, only for public pages, and once.

  Background:
    Given a wallet and a bundler
    And the crawled pages "/a" and "/b"

  Scenario: Each snapshot is uploaded once, with its hashes
    When I run `wuzzy-cli ao archive --dry-run`
    Then it prints "Would archive 2 page(s)"
    And the bundler has had 0 items in 0 requests
    When I run `wuzzy-cli ao archive`
    Then it prints "Archived 2 page(s)"
    And each item is a snapshot's markdown, tagged with its URL, protocol pair and hashes
    When I run `wuzzy-cli ao archive`
    Then it prints "Archived 0 page(s)"
    And the bundler has had 2 items in 2 requests

  Scenario Outline: A page that is not public stays off Arweave
    Given only an index that is <visibility> and <policy> holds "/b"
    When I run `wuzzy-cli ao archive`
    Then it prints "{site}/a"
    And the bundler has had 1 items in 1 requests

    Examples:
      | visibility | policy    |
      | unlisted   | open      |
      | listed     | allowlist |

  Scenario: A retry sends the same item, and one refusal stops no other page
    Given the bundler's next answer is 402
    When I run `wuzzy-cli ao archive`
    Then it fails with one line that says "402" and "the next run tries them again"
    And it prints "Archived 1 page(s)"
    When I run `wuzzy-cli ao archive`
    Then it exits 0
    And the bundler has had 2 items in 3 requests

  Scenario: A funded wallet takes over from one that could not pay
    Given an earlier run signed a page with a wallet that has no funds
    When I run `wuzzy-cli ao archive`
    Then it prints "Archived 2 page(s)"
    And the bundler has had 4 items in 4 requests

  Scenario: There is no default bundler
    Given the setting ARWEAVE_UPLOAD_URL is ""
    When I run `wuzzy-cli ao archive`
    Then it fails with one line that says "ARWEAVE_UPLOAD_URL" and "set it to the URL of a bundler"

  Scenario: Only a wasm module can be published
    When I try to publish the wallet's keyfile
    Then it fails with one line that says "is not a wasm module" and "cargo xtask ao-build"
    And the bundler has had 0 items in 0 requests
