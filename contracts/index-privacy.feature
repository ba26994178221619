Feature: Unlisted and allowlist indexes
  What someone has chosen to index is theirs to share.

  Background:
    Given a metered service
    And the buyer's site serves:
      | /heron | page: heron       |
      | /plans | page: heron plans |

  Scenario: An unlisted index is known only to those who have its slug
    When alice pays for POST /indexes with `{"name": "Plans", "visibility": "Unlisted", "urls": ["{site}/plans"]}`
    Then the slug is "plans-" and 32 random hex digits
    And the catalog's slugs are global
    When anyone sends GET /indexes/{slug}
    Then it reports the first paid URL "{site}/plans"
    When alice pays for POST /indexes/{slug}/urls with `{"urls": ["{site}/heron"]}`
    Then the facilitator never saw "plans"
    When alice signs in for GET /indexes?signIn=true
    Then after the global index it lists "{slug}"
    When bob signs in for GET /indexes?signIn=true
    Then after the global index it lists nothing
    When anyone sends GET /indexes/nothing
    And the response is put aside
    And anyone sends GET /indexes/plans
    Then the response equals the one put aside
    When bob pays for POST /indexes with `{"name": "Plans", "urls": ["{site}/heron"]}`
    Then it reports the slug "plans"

  Scenario: An allowlist index is searched by its owner and readers alone
    Given alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans"]}`
    And the paid work has been done
    When carol pays for POST /search with `{"query": "heron", "index": "team"}`
    Then the status is 403
    And the response does not mention "plans"
    When bob pays for POST /search with `{"query": "heron", "index": "team"}`
    Then it reports the first result "{site}/plans"
    When alice pays for POST /search with `{"query": "heron", "index": "{id}"}`
    Then it reports the searched index "team"
    And the payee has $0.04, on the chain and in the ledger

  Scenario: An allowlist index shows counts to anyone, URLs to readers, and its readers to the owner
    Given alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans", "{site}/gone"]}`
    And the paid work has been done
    When anyone sends GET /indexes/team
    Then it reports 1 page
    And it reports 1 failed URL
    And the response does not mention "{site}"
    And the response does not mention "{bob}"
    When the response is put aside
    And carol signs in for GET /indexes/team?signIn=true
    Then the response equals the one put aside
    When bob signs in for GET /indexes/team?signIn=true
    Then it reports the first failed URL "{site}/gone"
    And it does not say who may read the index
    When alice signs in for GET /indexes/team?signIn=true
    Then it reports only "{bob}" as a reader
    When anyone sends GET /indexes
    Then the response does not mention "{bob}"

  Scenario: The owner changes the allowlist
    Given alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans"]}`
    When bob signs in for PUT /indexes/team/allowlist with `{"allowlist": ["{carol}"]}`
    Then the status is 403
    When alice prepares a sign-in for PUT /indexes/team/allowlist with `{"allowlist": ["{carol}"]}`
    And that header is sent to PUT /indexes/team/allowlist with `{"allowlist": ["{bob}"]}`
    Then the status is 402
    When the signed request is sent
    Then it reports only "{carol}" as a reader
    When bob pays for POST /search with `{"query": "heron", "index": "team"}`
    Then the status is 403
    When carol pays for POST /search with `{"query": "heron", "index": "team"}`
    Then the status is 200

  Scenario: A full index does not tell a stranger which URLs it holds
    Given the setting WUZZY_INDEX_PAGE_CAP is "1"
    And alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "urls": ["{site}/plans"]}`
    When bob pays for POST /indexes/team/urls with `{"urls": ["{site}/plans"]}`
    And the response is put aside
    And bob pays for POST /indexes/team/urls with `{"urls": ["{site}/heron"]}`
    Then the status is 403
    And the response equals the one put aside

  Scenario: A private index changes neither the results nor the scores of another
    Given bob has paid for POST /indexes with `{"name": "Birds", "urls": ["{site}/heron"]}`
    And the paid work has been done
    When bob pays for POST /search with `{"query": "heron plans", "index": "birds"}`
    And the response is put aside
    And alice pays for POST /indexes with `{"visibility": "unlisted", "urls": ["{site}/plans", "{site}/heron"]}`
    And the paid work is done
    And bob pays for POST /search with `{"query": "heron plans", "index": "birds"}`
    Then the response equals the one put aside
    When bob pays for POST /search with `{"query": "heron plans"}`
    Then it reports no results

  Scenario: Turning the meter off does not open an index that was paid for
    Given alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "urls": ["{site}/plans"]}`
    And the setting X402_ENABLED is "false"
    When I send POST /search with `{"query": "heron", "index": "team"}`
    Then the status is 403
    When I send GET /indexes/team
    Then the response does not mention "{site}"
    When I send POST /indexes/team/urls with `{"urls": ["{site}/heron"]}`
    Then the status is 403
    When I send PUT /indexes/team/allowlist with `{"allowlist": []}`
    Then the status is 403
    When I send DELETE /indexes/team
    Then the status is 403

  Scenario: A reader's catalog lists what was shared with it, for as long as it is
    Given alice has paid for POST /indexes with `{"visibility": "unlisted", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans"]}`
    When bob signs in for GET /indexes?signIn=true
    Then the answer has `{"indexes": [{"slug": "global"}, {"slug": "{slug}", "shared": true}]}`
    When carol signs in for GET /indexes?signIn=true
    Then after the global index it lists nothing
    When alice signs in for PUT /indexes/{slug}/allowlist with `{"remove": ["{bob}"]}`
    And bob signs in for GET /indexes?signIn=true
    Then after the global index it lists nothing

  Scenario: Readers that are added at once are all kept
    Given alice has paid for POST /indexes with `{"name": "Team", "readPolicy": "allowlist", "allowlist": ["{bob}"], "urls": ["{site}/plans"]}`
    When alice adds 8 readers, one to a request, all at once
    And alice signs in for GET /indexes/team?signIn=true
    Then the allowlist has 9 wallets
    When anyone sends PUT /indexes/team/allowlist with `{"allowlist": [], "add": ["{carol}"]}`
    Then the error says "either allowlist"
