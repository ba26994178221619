Feature: PDF, OpenAPI and the other formats of documentation
  VERIFY.md specifies each procedure, and fixtures/formats-v1 holds their vectors.

  Scenario: Every vector has its markdown, hashes, title and anchors
    When I send every formats vector to a batch, each after a bad line
    Then each bad line gets an error and each formats vector its hashes

  Scenario Outline: <file> is refused with its reason
    When I canonicalize the file <file> that has no result
    Then it fails with one line that says "<subject>" and "<reason>"

    Examples:
      | file          | subject         | reason                    |
      | scan.pdf      | has no text     | OCR                       |
      | encrypted.pdf | is encrypted    | password                  |
      | truncated.pdf | not a PDF       | damaged                   |
      | bomb.pdf      | the limit       | 1024 MiB of memory        |
      | endless.pdf   | the limit       | 20 million characters     |
      | aliases.yaml  | aliases         | far more work             |
      | broken.yaml   | nor valid YAML  | line 4                    |
      | comment.json  | valid JSON      | at line 1 column 1        |
      | package.json  | not an OpenAPI  | description               |

  Scenario: A crawl reads the files that it can, and says why it passes over the others
    Given a site whose home page links to these files:
      | /big.pdf      | application/pdf  | formats-v1/input/manual.pdf      |
      | /scan.pdf     | application/pdf  | formats-v1/refused/scan.pdf      |
      | /secret.pdf   | application/pdf  | formats-v1/refused/encrypted.pdf |
      | /package.json | application/json | formats-v1/refused/package.json  |
      | /prices.json  | application/json | [1, 2, 3]                        |
    And /big.pdf is padded to 11 MiB
    When I crawl `{site}`
    Then the crawl counts created 2, skipped 4
    And it prints "the PDF has no text"
    And it prints "the PDF is encrypted"
    And it prints "not an OpenAPI 2 or 3 description"
    And it exits 0
    And the global index holds "/ /big.pdf"

  Scenario: A file that breaks its reader does not end the crawl
    Given a site whose home page links to these files:
      | /bomb.pdf   | application/pdf | formats-v1/refused/bomb.pdf |
      | /manual.pdf | application/pdf | formats-v1/input/manual.pdf |
    When I crawl `{site}`
    Then the crawl counts created 2, failed 1
    And it prints "1024 MiB of memory"

  Scenario: A Swagger UI or Redoc page leads to its descriptions, and is not stored
    Given a site whose home page links to these files:
      | /redoc  | text/html | <redoc spec-url=/tides></redoc><script src=redoc.standalone.js></script>                    |
      | /spring | text/html | <script src=swagger-ui-bundle.js></script><script>SwaggerUIBundle({configUrl:'/c'})</script> |
    And it also serves these files:
      | /c     | application/json            | {"urls": [{"url": "/v1"}, {"url": "/v2"}]} |
      | /tides | application/vnd.oai.openapi | formats-v1/input/tides.yaml                |
      | /v1    | application/json            | formats-v1/input/buoys.json                |
      | /v2    | application/yaml            | formats-v1/input/tides.yaml                |
    When I crawl `{site}`
    Then the global index holds "/ /tides /v1 /v2"
    And it exits 0

  Scenario: A site with every format is crawled, searched, attested and verified
    Given a funded attester on the local chain
    And a site whose home page links to these files:
      | /manual.pdf   | application/octet-stream | formats-v1/input/manual.pdf    |
      | /tides.yaml   | text/plain               | formats-v1/input/tides.yaml    |
      | /dredging.rst | text/plain               | document-v1/input/dredging.rst |
    And a real Swagger UI under /api/ that shows /v2/api-docs, the file formats-v1/input/buoys.json
    And a client-rendered app at /app/
    When I crawl `{site} {site}/api/ {site}/app/ --render`
    And I run `wuzzy-cli embed`
    And I run `wuzzy-cli attest`
    Then each query's first result is attested, and is:
      | hurricane antenna | /manual.pdf   | pdf      | Storm surges                                  | page=3      |
      | flood warnings    | /tides.yaml   | openapi  | POST /alarms: Subscribe to flood warnings     | post/alarms |
      | spoil grounds mud | /dredging.rst | document | Spoil grounds                                 |             |
      | moor in a channel | /v2/api-docs  | openapi  | PUT /buoys: Moor buoys in a channel           | put/buoys   |
      | tenant jobs       | /app/quotas   | rendered | Quotas                                        |             |
    And wuzzy-cli and wuzzy-agent exit 0 on the live "/v2/api-docs /manual.pdf /tides.yaml /dredging.rst", saying "the page is unchanged"
    When I run `wuzzy-cli verify {site}/app/quotas`
    Then verify exits 0, saying "follows from the DOM that was captured in a browser"
    When I run `wuzzy-agent verify --live result-app-quotas.json`
    Then it exits 3
    And it prints "the live site cannot confirm or refute it"
