Feature: Reading part of a page
  A buyer asks for a section, the passages that match, or the outline. Each part is an exact range of the attested markdown.

  Background:
    Given a service that has indexed a long reference page

  Scenario: A section is named by its heading, its anchor or the URL's fragment
    Then each of these requests for the reference gives only "Hoists the anchor." and its example:
      | "section": "boat.weigh(options)" |
      | "section": "weigh"               |
      | "section": "api-weigh"           |
      | #api-weigh                       |

  Scenario: A query gives the passages that match, within the budget
    When I ask for the reference with `"query": "how to hoist the anchor", "maxBytes": 600`
    Then its passages are exact ranges of the page, of at most 600 bytes in all
    And the first of them says "Hoists the anchor." under "Boats › boat.weigh(options)" at #api-weigh

  Scenario: A budget gives a page in parts that add up to it
    Then reading the reference 5000 bytes at a time gives the whole page

  Scenario: Several pages and sections share one budget
    When I send POST /contents with `{"urls": ["{site}/reference#api-weigh", "{site}/reference#api-knot-7"], "maxBytes": 200}`
    Then its passages are exact ranges of the page, of at most 200 bytes in all
    And they are the sections "api-weigh api-knot-7"

  Scenario: The outline lists the sections in place of the text
    When I ask for the reference with `"outline": true`
    Then its outline has 62 sections, each starting at its heading, and no text

  Scenario: A missing section and a bad budget are refused, and cost nothing
    Given a metered service
    When alice pays for POST /contents with `{"urls": ["{site}/reference"], "section": "Submarines"}`
    Then the status is 404
    And the error says "outline"
    And the payee has $0, on the chain and in the ledger
    When I ask for the reference with `"maxBytes": 5`
    Then the status is 400

  Scenario: A paid part can be fetched again
    Given a metered service
    When alice pays for POST /contents with `{"urls": ["{site}/reference"], "query": "hoist knot"}`
    Then the signed request gets the same answer again
    And the payee has $0.01, on the chain and in the ledger

  Scenario: wuzzy-agent buys a page once for all its parts, and they can be verified
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the operator has attested what buyers see
    And the buyer has saved `read {site}/reference --json` as page.json
    When the buyer runs `read {site}/reference#api-weigh`
    Then it prints "Hoists the anchor."
    And the buyer was shown "Free."
    When the buyer runs `read {site}/reference --outline`
    Then it prints "  boat.knot7() ("
    When the buyer runs `read {site}/reference --section Submarines`
    Then it fails with one line that says "no such section" and "--outline"
    Given the buyer has saved `read {site}/reference --query "hoist knot7" --json` as parts.json
    Then the buyer is left with $4.99
    When the buyer runs `verify parts.json page.json`
    Then it exits 0
    And it prints "the passage is bytes"
    Given the buyer's parts.json is edited to say "Lowers" for "Hoists"
    When the buyer runs `verify parts.json page.json`
    Then it exits 1
    And it prints "the passage is not what the page has"

  Scenario: A model gets headings and links but no link targets or hashes, and pays once for a page
    Given buyers must pay for it
    And the buyer has been sent $5.00
    And the operator has attested what buyers see
    Then a model's calls are answered so:
      | search | {"query": "hoist the anchor"}                      | Boats › boat.weigh(options)\n{site}/reference#api-weigh\n> | /glossary |
      | search | {"query": "hoist the anchor", "top_k": "1"}        | attested)                                                  | 0x        |
      | read   | {"url": "{site}/reference#api-weigh"}              | See the glossary.                                          | knot      |
      | read   | {"url": "{site}/reference#api-knot-7"}             | Free.                                                      | Hoists    |
      | read   | {"url": "{site}/reference", "query": "knot7"}      | {site}/reference#api-knot-7                                | /glossary |
      | read   | {"url": "{site}/reference", "outline": true}       | boat.knot59()                                              | Hoists    |
      | read   | {"url": "{site}/reference", "section": "Rudder"}   | no such section. The outline                               | Hoists    |
      | read   | {"url": "{site}/reference", "links": true}         | /glossary                                                  | Paid      |
    And the buyer is left with $4.97

  Scenario: A weak answer is short and says what to do, and a correction is shown
    Then a model's calls are answered so:
      | search | {"query": "rope kubernetes ingress terraform helm"} | No good match; these pages come nearest | ## |
      | search | {"query": "rope kubernetes ingress terraform helm"} | commission_index adds a site            | ## |
      | search | {"query": "bolard"}                                 | Searched instead for: bollard           | 0x |

  Scenario: A model may write a number in any usual way
    Then a model's calls are answered so:
      | read   | {"url": "{site}/reference", "offset": 9.0, "maxBytes": "200"}   | Bytes 9 to 209 of | knot1   |
      | read   | {"url": "{site}/reference", "offset": "9", "outline": "false"}  | Bytes 9 to        | outline |
      | search | {"query": "rope", "topK": 1.0, "offset": "0", "index": null}    | 1 result.         | 0x      |
