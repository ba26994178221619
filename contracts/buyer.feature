Feature: A buyer searches, reads and verifies with wuzzy-agent
  It reaches the service over HTTP alone, pays within its caps, and checks receipts with no service at all.

  Background:
    Given a service that has indexed a documentation site

  Scenario: An unmetered service needs no wallet
    When the buyer runs `search read event logs`
    Then it exits 0
    And it prints "{site}/docs/logs"
    And it prints "Free."
    When the buyer runs `read {site}/docs/logs`
    Then it prints "with a block range"

  Scenario: From nothing to a paid answer
    Given buyers must pay for it
    When the buyer runs `search gas`
    Then it fails with one line that says "there is no wallet" and "wuzzy-agent wallet"
    When the buyer runs `wallet`
    Then it prints "This key is new"
    When the buyer runs `search gas`
    Then it fails with one line that says "refused the payment of $0.01" and "balance"
    Given the buyer has been sent $5.00
    When the buyer runs `search gas`
    Then it prints "{site}/docs/gas"
    And it prints "Paid $0.01 on base-sepolia, transaction 0x"
    When the buyer runs `wallet`
    Then it prints "$4.99 in USDC on base-sepolia"

  Scenario: Nothing is paid past a cap or on another network
    Given buyers must pay for it
    And the buyer has been sent $5.00
    When the buyer runs `search gas --max-price 0.009`
    Then it fails with one line that says "$0.01, over the cap" and "--max-price"
    When the buyer runs `read {site}/docs/gas --budget 0`
    Then it fails with one line that says "$0.00 left" and "--budget"
    When the buyer runs `search gas` with X402_NETWORK=base
    Then it fails with one line that says "USDC payments on base" and "X402_NETWORK"
    And the buyer is left with $5.00

  Scenario: A settlement in doubt is paid once, even by a second run
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the setting X402_SETTLE_TIMEOUT_MS is "1500"
    And the buyer's next settlements meet "error, error"
    When the buyer runs `search gas` with WUZZY_RETRY_SECONDS=0
    Then it fails with one line that says "not known yet" and "run the same command again"
    When the buyer runs `search gas`
    Then it prints "{site}/docs/gas"
    And the buyer is left with $4.99
    And the buyer has signed 1 payment

  Scenario: A payment is not sent until the disk has it
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And no file can be flushed to the disk
    When the buyer runs `search gas`
    Then it fails with one line that says "pending-payments" and "Input/output error"
    And the buyer is left with $5.00

  Scenario: A model's concurrent calls cannot pass the budget
    Given buyers must pay for it
    And the buyer has been sent $5.00
    When a model makes 10 searches at once through `mcp --budget 0.035`
    Then 3 are answered, and the rest are told not to retry
    And the buyer is left with $4.97

  Scenario Outline: A model's later searches skip the 402, and are paid once after <setting> changes to <value>
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the setting X402_PRICE is "0.02"
    When a model searches twice through `mcp --budget <budget>`, and is quoted once
    And the service restarts in place with <setting>=<value>
    Then the model's next 2 searches are answered
    And the buyer is left with <left>

    Examples:
      | setting      | value                                      | budget | left  |
      | X402_PRICE   | 0.03                                       | 0.10   | $4.90 |
      | X402_PRICE   | 0.01                                       | 0.07   | $4.94 |
      | X402_PAY_TO  | 0x2222222222222222222222222222222222222222 | 0.08   | $4.92 |
      | X402_ENABLED | false                                      | 0.06   | $4.96 |

  Scenario: Saved results are checked with no service
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the buyer has saved `search eth_getLogs --json` as early.json
    And the operator has attested what buyers see
    And the buyer has saved `search eth_getLogs --json` as found.json
    And the buyer has saved `read {site}/docs/logs --json` as page.json
    And the buyer's service has gone away
    When the buyer runs `verify found.json`
    Then it exits 0
    And it prints "with a block range"
    When the buyer runs `verify found.json page.json`
    Then it exits 0
    And it prints "the passage is bytes"
    When the buyer runs `verify found.json early.json`
    Then it exits 1
    And it prints "UNATTESTED"
    When the buyer runs `verify found.json` with EAS_ATTESTER=0x0000000000000000000000000000000000000001
    Then it exits 1
    And it prints "not the trusted attester"
    When the buyer runs `verify found.json` with BASE_RPC_URL={site}/no-node
    Then it exits 3
    Given the buyer's page.json is edited to say "dice" for "block"
    When the buyer runs `verify page.json`
    Then it exits 1
    And it prints "the markdown does not have the receipt's contentHash"

  Scenario: A live check proves the passage, under the address guard
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the operator has attested what buyers see
    And the buyer has saved `search eth_getLogs --json` as found.json
    And the buyer has saved `search eth_getLogs --json` as forged.json
    And the buyer's forged.json is edited to say "dice!" for "block"
    When the buyer runs `verify found.json --live` with WUZZY_ALLOW_PRIVATE=false
    Then it exits 3
    When the buyer runs `verify found.json --live`
    Then it exits 0
    And it prints "the passage is bytes"
    When the buyer runs `verify forged.json --live`
    Then it exits 1
    And it prints "the passage is not what the page has"
    Given the documentation site rewrites /docs/logs
    When the buyer runs `verify found.json --live`
    Then it exits 1
    And it prints "CHANGED"
