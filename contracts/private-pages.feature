Feature: Private pages
  Pages from a folder, or from behind a login, are the operator's alone until they are published.

  Rule: A folder

    Background:
      Given a folder with these files:
        | docs/leave.md        | parental zanzibar leave |
        | docs/public/tour.mdx | a guided heron tour     |
        | docs/site/page.html  | the estuary page        |

    Scenario: A folder is searchable by its owner and by no buyer
      Given a metered service
      And the setting WEB_SEARCH_ENABLED is "true"
      And the global index has a page about "heron"
      When I run `wuzzy-cli crawl ./docs`
      Then the crawl counts created 3
      And the owner's search for "zanzibar" finds "docs/leave.md"
      When alice pays for POST /search with `{"query": "zanzibar"}`
      Then it reports no results
      When alice pays for POST /search with `{"query": "zanzibat"}`
      Then the query was not corrected
      When anyone sends POST /web-search with `{"query": "zanzibar"}`
      Then it reports no results
      And a buyer cannot read docs/leave.md by its URL or its hash
      And no request can name a private index
      And the catalog's slugs are global
      When anyone sends GET /indexes/global
      Then it reports 1 page
      When anyone sends GET /indexes/global/sites
      Then the response does not mention "file:"
      When alice pays for POST /changes with `{"since": "1d"}`
      Then the response does not mention "file:"
      And the database refuses a private page to the global index

    Scenario: A service without a meter is not the owner, and `up` on loopback is
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli embed`
      And I send POST /search with `{"query": "zanzibar"}`
      Then it reports no results
      And no request can name a private index
      When I start `up`
      Then searching for "zanzibar" finds a page under "/docs/leave.md"
      And the API reads docs/leave.md

    Scenario: `up` shows private pages to no request that a proxy, a tunnel or another site's page has sent
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli embed`
      And I start `up`
      Then every route that reads pages treats docs/leave.md so:
        | host            | localhost:3000        | shown  |
        | x-forwarded-for | 203.0.113.9           | hidden |
        | forwarded       | for=203.0.113.9       | hidden |
        | host            | 192.0.2.1:3000        | hidden |
        | host            | rebound.example:3000  | hidden |
        | origin          | https://other.example | hidden |

    Scenario: `up` counts a published page once
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli publish ./docs/public`
      And I run `wuzzy-cli embed`
      And I start `up`
      And I send GET /about
      Then the answer holds `{"pages": 3}`
      When I send GET /indexes/global/sites
      Then the answer holds `{"sites": [{"pages": 3}]}`
      When I ask for the changes since "1d"
      Then the answer holds `{"changes": [{"change": "added"}, {"change": "added"}, {"change": "added"}]}`

    Scenario: `up` takes a folder
      When I start `up ./docs`
      Then searching for "estuary" comes to find a page under "/docs/site/page.html"

    Scenario: A folder cannot be rendered
      When I run `wuzzy-cli crawl ./docs --render`
      Then it fails with one line that says "--render" and "serve the folder over HTTP"

    Scenario: Buyers can name neither a file nor a login
      Given a metered service
      Then each of these orders is refused with no quote:
        | {"urls": ["file:///tmp/docs/leave.md"]}       |
        | {"site": "file:///tmp/docs", "maxPages": 5}   |
        | {"urls": ["private:{site}/"]}                 |
        | {"urls": ["http://user:secret@localhost/"]}   |

    Scenario: The next run picks up edits and deletions
      When I run `wuzzy-cli crawl ./docs`
      And the folder changes:
        | docs/leave.md        | sabbatical leave |
        | docs/public/tour.mdx | deleted          |
        | docs/new.txt         | a new heron note |
      And I run `wuzzy-cli crawl ./docs`
      Then the crawl counts created 1, changed 1, unchanged 1, skipped 1
      And the owner's search for "sabbatical" finds "docs/leave.md"
      And the owner's search for "heron" finds "docs/new.txt"
      And the owner's search for "zanzibar" finds ""

    Scenario: A worker runs a folder on its schedule, and keeps its pages while it is missing
      When I run `wuzzy-cli crawl ./docs --into handbook --every 1d`
      And the folder changes:
        | docs/leave.md | sabbatical leave |
      And the private sources fall due, and a worker runs
      Then the owner's search for "sabbatical --index handbook" finds "docs/leave.md"
      And the owner's search for "sabbatical" finds ""
      When the folder changes:
        | docs | deleted |
      And the private sources fall due, and a worker runs
      Then the owner's search for "sabbatical --index handbook" finds "docs/leave.md"
      When I run `wuzzy-cli sources`
      Then it prints "the folder is not there"

    Scenario: A folder that is empty, as a mount point is without its disk, keeps its pages
      When I run `wuzzy-cli crawl ./docs/public`
      And the folder changes:
        | docs/public/tour.mdx | deleted |
      And I run `wuzzy-cli crawl ./docs/public`
      Then it exits 1
      And it prints "the folder is empty"
      And the owner's search for "heron" finds "docs/public/tour.mdx"

    Scenario: What is hidden, other people's, excluded or outside is left out
      Given a folder with these files:
        | docs/.git/notes.md            | stowaway      |
        | docs/.secrets.txt             | stowaway      |
        | docs/node_modules/a/README.md | stowaway      |
        | docs/env/pyvenv.cfg           | stowaway      |
        | docs/env/LICENSE.txt          | stowaway      |
        | docs/keys.json                | stowaway      |
        | docs/drafts/plan.md           | stowaway      |
        | outside/secret.md             | stowaway      |
        | docs/link.md                  | -> outside/secret.md |
        | docs/linked                   | -> outside    |
      When I run `wuzzy-cli crawl docs --exclude /drafts`
      Then the crawl counts created 3, skipped 4
      And the owner's search for "stowaway" finds ""

    Scenario: Files as people save them give the same text, or say what is wrong
      Given one text is saved in docs/saved in many ways
      When I run `wuzzy-cli crawl ./docs/saved`
      Then it exits 1
      And it prints "names no other charset; save it as UTF-8"
      And it prints "it has NUL bytes"
      And the crawl counts created 5, failed 2
      And every stored page has the same text, and can be verified by its path

    Scenario: Publishing shows a user's name only when told to
      When the folder changes:
        | Users/wren/notes/a.md | a kestrel note |
      And I run `wuzzy-cli crawl ./Users`
      And I run `wuzzy-cli publish ./Users/wren/notes`
      Then it fails with one line that says "Users/wren/notes" and "--show-home"
      When I run `wuzzy-cli publish`
      Then it prints "Nothing is published"
      When I run `wuzzy-cli publish ./Users/wren/notes --show-home`
      Then it prints "1 page(s) at or below"

    Scenario: Published pages are sold, stay off the chain, and can be taken back
      Given a funded attester on the local chain
      When I run `wuzzy-cli crawl ./docs`
      And the folder changes:
        | docs/public/tour.mdx | a guided heron walk |
      And I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli publish ./docs/public`
      Then it prints "1 page(s) at or below"
      When the folder changes:
        | docs/public/later.md | a later heron |
      And I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli embed`
      And I send POST /search with `{"query": "heron zanzibar"}`
      Then 2 pages match in all
      And the response does not mention "leave.md"
      And the API reads docs/public/tour.mdx
      When I run `wuzzy-cli attest`
      Then the attester has 0 page attestations and 2 roots onchain
      When I run `wuzzy-cli publish --undo ./docs/public/later.md`
      Then it fails with one line that says "is published as part of" and "undo that"
      When I run `wuzzy-cli publish --undo ./docs/public`
      And I send POST /search with `{"query": "heron"}`
      Then it reports no results
      And the owner's search for "guided" finds "docs/public/tour.mdx"

    Scenario: A page that is private again is in no kept answer, and is not named among the changes
      Given a metered service
      And the global index has a page about "heron"
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli publish ./docs`
      And I run `wuzzy-cli embed`
      And the time is noted
      And alice pays for POST /search with `{"query": "heron"}`
      And I run `wuzzy-cli remove docs/leave.md`
      And the signed request is sent again
      Then the answer holds `{"results": [{}, {}]}`
      When I run `wuzzy-cli publish --undo ./docs`
      And the signed request is sent again
      Then it reports the first result "{site}/heron"
      And the response does not mention "file:"
      And the response does not mention "guided"
      When alice buys the changes since that time
      Then the changes are ""

    Scenario: verify reads the file again
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli verify docs/site/page.html`
      Then it exits 0
      When the folder changes:
        | docs/site/page.html | another page |
      And I run `wuzzy-cli verify docs/site/page.html`
      Then it exits 1
      And it prints "MISMATCH"

    Scenario: A removed file stays out
      When I run `wuzzy-cli crawl ./docs`
      And I run `wuzzy-cli remove --erase --yes docs/leave.md`
      And I run `wuzzy-cli crawl ./docs`
      Then it prints "removed by the operator"
      And a new backup lacks "zanzibar"

  Rule: A site behind a login

    Background:
      Given a wiki that shows more to "Bearer correct-horse-battery-staple"
      And the setting WUZZY_LOGIN_WIKI is "Authorization: Bearer correct-horse-battery-staple"

    Scenario: The login goes to its origin alone, and is neither stored nor logged
      Given the setting WUZZY_ALLOW_PRIVATE is "true"
      And the setting RUST_LOG is "trace"
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      Then the owner's search for "zanzibar" finds "/plans"
      And the crawl did not print "horse"
      And the other origin was never sent the login, and the wiki was never signed out of
      And a new backup lacks "correct-horse"

    Scenario: A buyer's order of the same URL gets the public page, and leaves the private one alone
      Given a metered service
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      And alice pays for POST /indexes with `{"name": "Wiki", "urls": ["{site}/plans", "{site}/staff"]}`
      Then the answer holds `{"joined": 0, "enqueued": 2}`
      When its robots.txt has the rule "Disallow: /staff"
      And the paid work is done
      And alice pays for POST /contents with `{"index": "wiki", "urls": ["{site}/plans"]}`
      Then the answer holds `{"results": [{"snapshot": 1, "title": "Teaser"}]}`
      And the response does not mention "zanzibar"
      And the owner's search for "zanzibar" finds "/plans"
      And the owner's search for "rota" finds "/staff"

    Scenario: `up` lists a partly published site once
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      And I run `wuzzy-cli publish {site}/plans`
      And I run `wuzzy-cli embed`
      And I start `up`
      And I send GET /about
      Then the answer holds `{"pages": 3}`
      When I send GET /indexes/global/sites
      Then the answer holds `{"sites": [{"pages": 3}]}`

    Scenario: A login that no longer works changes nothing
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      Given the setting WUZZY_LOGIN_WIKI is "Authorization: Bearer expired"
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      Then it exits 1
      And it prints "a sign-in form in place of the page; check the URL and the login"
      And the owner's search for "rota" finds "/staff"

    Scenario: A URL with no final slash is a folder, and the login is not used above it
      Given a site to crawl:
        | /team   | page /team/a /team-old /staff |
        | /team/a | page                          |
      When I crawl `{site}/team --login WUZZY_LOGIN_WIKI`
      Then the crawl asked for "/team /team/a"

    Scenario Outline: A login that expires with no sign-in form changes nothing
      Given a site to crawl:
        | /team/  | page /team/a /team/b, <first> |
        | /team/a | says heron, <others>          |
        | /team/b | page, <others>                |
      When I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI`
      And I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI`
      Then it exits 1
      And it prints "check the URL and the login"
      When I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI`
      Then the crawl asked for "/team/"
      And the owner's search for "heron" finds "/team/a"
      And the store has 3 snapshots, of which 0 are attested

      Examples:
        | first               | others      |
        | shell               | shell       |
        | maintenance         | maintenance |
        | maintenance noindex | 404         |

    Scenario: With a login that works, the first page may be rewritten and another deleted
      Given a site to crawl:
        | /team/  | page /team/a /team/b, rewritten |
        | /team/a | says heron, 404                 |
        | /team/b | page                            |
      When I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI`
      And I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI`
      Then the crawl counts changed 1, unchanged 1, failed 1
      And the owner's search for "heron" finds ""

    Scenario: A worker tries a page again that failed for a cause that may pass
      Given a site to crawl:
        | /team/  | page /team/a         |
        | /team/a | 502, 502, says heron |
      When I crawl `{site}/team/ --login WUZZY_LOGIN_WIKI --every 1d`
      And 25 hours have passed for every page
      And the worker does what is due
      And 1 hours have passed for every page
      And the worker does what is due
      Then the owner's search for "heron" finds "/team/a"

    Scenario: A header given in place of a setting's name is refused, and not repeated
      When I run `wuzzy-cli crawl {site}/ --login 'Cookie: horse'`
      Then it fails with one line that says "--login" and "the name of a setting"
      And the crawl did not print "horse"

    Scenario: Its pages are attested under a root, and verified with the login
      Given a funded attester on the local chain
      When I run `wuzzy-cli crawl {site}/ --login WUZZY_LOGIN_WIKI`
      And I run `wuzzy-cli attest`
      Then the attester has 0 page attestations and 2 roots onchain
      When I run `wuzzy-cli verify {site}/plans`
      Then it exits 0
      And it prints "MATCH {site}/plans"
