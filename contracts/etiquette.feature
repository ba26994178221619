Feature: Being welcome where we crawl
  The crawler obeys what a site says of its content, gives its owner safe advice, and can prove who it is.

  Scenario Outline: A content signal against our uses is obeyed as a Disallow is
    Given a site to crawl:
      | /       | page /blog/a |
      | /blog/a | page         |
    When I crawl `{site}`
    And its robots.txt has the rule "Content-Signal: <signal>"
    And I crawl `{site}`
    Then the global index holds "<kept>"
    And the crawl asked for ""

    Examples:
      | signal                                  | kept      |
      | search=yes, ai-input=yes, ai-train=no   | / /blog/a |
      | search=no                               |           |
      | ai-train=no, search=yes, ai-input=no    |           |
      | /blog/ search=yes, ai-input=no          | /         |

  Scenario: A group that only slows us down opens nothing
    Given a site to crawl:
      | /        | page /private |
      | /private | page          |
    And its robots.txt reads "User-agent: *; Disallow: /private; ; User-agent: WuzzyBot; Crawl-delay: 0.2"
    When I crawl `{site}`
    Then the crawl asked for "/"
    And no site saw two requests within 200 ms

  Scenario Outline: The bot page's Crawl-delay changes no crawler's rules, wherever it is pasted
    Given its owner pastes the bot page's Crawl-delay snippet <place> their rules
    Then of "/ /private", another crawler's parser allows WuzzyBot "/"
    And of "/ /private", another crawler's parser allows Googlebot "/"
    And of "/ /private", another crawler's parser allows Pest ""

    Examples:
      | place |
      | above |
      | into  |
      | below |

  Scenario: The bot page's Crawl-delay slows us down
    Given a site to crawl:
      | /        | page |
      | /private | page |
    And its owner pastes the bot page's Crawl-delay snippet into their rules
    When I crawl `{site}/sitemap.xml`
    Then the crawl asked for ""
    And no site saw two requests within 10000 ms

  Scenario: The bot page's Disallow keeps out us alone
    Given a site to crawl:
      | / | page |
    When I crawl `{site}`
    And its owner pastes the bot page's Disallow snippet above their rules
    And I crawl `{site}`
    Then the global index holds ""
    And of "/ /private", another crawler's parser allows WuzzyBot ""
    And of "/ /private", another crawler's parser allows Googlebot "/"

  Scenario: With a key, every request is signed, and the key is published
    Given a site to crawl:
      | /    | 302 /new |
      | /new | page     |
    And the setting WUZZY_BOT_KEY is "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
    And the setting WUZZY_PUBLIC_URL is "https://wuzzy.example.test/api"
    When I crawl `{site}`
    Then Cloudflare's verifier accepts the key directory as that of https://wuzzy.example.test, and all 5 requests

  Scenario: With no key, nothing is signed or published
    Given a site to crawl:
      | / | page |
    When I crawl `{site}`
    And I send GET /.well-known/http-message-signatures-directory
    Then the status is 404
    And no request was signed

  Scenario Outline: A key that cannot be used is named
    Given the setting WUZZY_BOT_KEY is "<key>"
    When I crawl `{site}`
    Then it fails with one line that says "WUZZY_BOT_KEY" and "<cure>"

    Examples:
      | key                                                              | cure             |
      | 0001                                                             | openssl rand     |
      | 000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f | WUZZY_PUBLIC_URL |
