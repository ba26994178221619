Feature: A buyer commissions and keeps indexes with wuzzy-agent

  Background:
    Given a service that works on orders for a documentation site

  Scenario: An unmetered service takes an order with no wallet and no question
    When the buyer runs `commission --sitemap {site} --max 2 --name Docs --wait`
    Then it exits 0
    And it prints "Index docs (Docs) is ready."
    And it prints "2 pages"

  Scenario: The quote is shown, and only a yes pays it
    Given buyers must pay for it
    And the buyer has been sent $5.00
    When the buyer runs `commission --sitemap {site}/docs/ --name Docs`
    Then it fails with one line that says "$0.06 was not confirmed" and "--yes"
    When the buyer runs `commission --sitemap {site}/docs/ --name Docs` and answers "no"
    Then the buyer is left with $5.00
    When the buyer runs `commission --sitemap {site}/docs/ --name Docs --wait` and answers "y"
    Then it prints "3 pages, 0 attested, 0 pending, 0 failed."
    And the buyer was shown "costs $0.06 in USDC on base-sepolia"
    And the buyer is left with $4.94
    When the buyer runs `search ERC-1271 --index docs`
    Then it prints "{site}/docs/wallets"

  Scenario: Only a person who sees the price can pass the caps
    Given buyers must pay for it
    And the buyer has been sent $5.00
    When the buyer runs `commission --sitemap {site} --max-price 0.05 --budget 0.05 --yes`
    Then it fails with one line that says "$0.08, over the cap" and "--max-price"
    When the buyer runs `commission --sitemap {site} --max-price 0.05 --budget 0.05` and answers "YES"
    Then it exits 0
    And the buyer is left with $4.92

  Scenario: A service that is called by another name than its own gets no sign-in
    Given buyers must pay for it
    And the setting WUZZY_PUBLIC_URL is "https://search.example"
    And the buyer has been sent $5.00
    When the buyer runs `commission {site}/docs/gas --allow 0x00000000000000000000000000000000000000aa --name Ours --yes --wait`
    Then it prints "is ready."
    And it prints "Only what is public is shown"
    When the buyer runs `indexes`
    Then it prints "ours [yours] [allowlist]"
    And it prints "Only what is public is shown"
    When the buyer runs `delete ours`
    Then it fails with one line that says "another address" and "WUZZY_URL"

  Scenario: The owner of a private index adds to it, shares it and deletes it
    Given buyers must pay for it
    And the buyer has been sent $0.06
    And the buyer has saved `commission {site}/docs/gas --private --name Mine --yes --json` as index.json
    When the buyer runs `append {slug} {site}/docs/logs {site}/missing --yes --wait`
    Then it prints "2 pages"
    And it prints "Failed: {site}/missing"
    And the buyer is left with $0.00
    When the buyer runs `indexes`
    Then it prints "[yours] [unlisted] [allowlist]: Mine"
    When the buyer runs `allow {slug} 0x00000000000000000000000000000000000000aa`
    And the buyer runs `status {slug}`
    Then it prints "Its owner may read it, and 0x00000000000000000000000000000000000000aa."
    When the buyer runs `delete {slug}` with WUZZY_WALLET_KEY=0x1111111111111111111111111111111111111111111111111111111111111111
    Then it fails with one line that says "403" and "only the owner"
    When the buyer runs `delete {slug}`
    Then it exits 0
    When the buyer runs `status {slug}`
    Then it fails with one line that says "404" and "no such index"

  Scenario: A site with no sitemap is commissioned, topped up, refreshed and deleted
    Given buyers must pay for it
    And the buyer's site has a manual of 5 pages and no sitemap
    And the buyer has been sent $1.00
    When the buyer runs `commission {site}/manual/ --max-pages 2 --refresh-every 1w --name Manual --yes --wait`
    Then the buyer was shown "A public index of up to 2 pages under"
    And it prints "Balance: 0 pages."
    And it prints "Stopped: "
    When the buyer runs `top-up manual 5 --yes --wait`
    Then it prints "5 pages, 0 attested"
    And it prints "Balance: 2 pages."
    And it prints "Site: {site}/manual/ (checked every 1w, next at"
    When the buyer runs `append manual {site}/manual/3 {site}/blog/`
    Then the buyer was shown "Warning: the index already holds 1 page of these"
    When the buyer runs `append manual --refresh-every never --refresh --wait`
    Then it prints "(no schedule)"
    And the buyer is left with $0.86
    When the buyer runs `delete manual`
    Then it fails with one line that says "has a balance" and "--forfeit"
    When the buyer runs `delete manual --forfeit`
    Then it prints "with its balance of"

  Scenario: Waiting for a site that gives no page is a failure
    When the buyer runs `commission --site {site}/nothing/ --name Nothing --wait`
    Then it exits 1
    And it prints "Index nothing (Nothing) is empty."
    And it prints "Balance: 100 pages."

  Scenario: A list is refreshed whole, and its readers change one at a time
    Given buyers must pay for it
    And the buyer has been sent $0.08
    And the buyer has saved `commission {site}/docs/gas {site}/docs/logs --private --yes --wait --json` as index.json
    When the buyer runs `append {slug} {site}/docs/gas`
    Then the buyer was shown "Warning: the index already holds 1 page of these"
    When the buyer runs `append {slug} --refresh --yes`
    Then the buyer is left with $0.00
    When the buyer runs `allow {slug} --add 0x00000000000000000000000000000000000000aa,0x00000000000000000000000000000000000000bb`
    And the buyer runs `allow {slug} --remove 0x00000000000000000000000000000000000000aa`
    Then it prints "Its owner may read it, and 0x00000000000000000000000000000000000000bb."
