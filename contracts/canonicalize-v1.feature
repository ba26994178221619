Feature: The article procedures
  VERIFY.md specifies the procedures. fixtures/canonicalize-v1/vectors.json says what each vector
  shows, and holds the results of the JavaScript reference.

  Background:
    Given the setting WUZZY_PROCEDURE is "article"

  Scenario Outline: <vector> has the reference's markdown and hashes
    When I canonicalize the vector <vector>
    Then the markdown, title and hashes are the vector's
    And the procedure was "wuzzy/crawl-experimental" version 1

    Examples:
      | vector                    |
      | article.html              |
      | scripts-and-comments.html |
      | code.html                 |
      | lists.html                |
      | tables.html               |
      | links.html                |
      | images.html               |
      | hidden.html               |
      | misnested.html            |
      | escapes.html              |
      | unicode.html              |
      | short.html                |
      | fallback.html             |
      | full-80-units.md          |
      | native.md                 |
      | undeclared.html           |
      | declared-but-utf8.html    |

  Scenario Outline: <vector> is thin
    When I canonicalize the vector <vector>
    Then it has the vector's raw hash and no content hash

    Examples:
      | vector           |
      | thin.html        |
      | thin-79-units.md |

  Scenario Outline: <vector> is decoded by the charset that it declares
    When I canonicalize the vector <vector>
    Then the markdown, title and hashes are the vector's
    And the procedure was "wuzzy/crawl-charset-experimental" version 1

    Examples:
      | vector              |
      | charset-meta.html   |
      | charset-header.html |
      | charset-bom.md      |

  Scenario: Text that had to be garbled is pointed out
    When I canonicalize the vector undeclared.html
    Then a note says "not UTF-8"

  Scenario: A packed page is unpacked, whatever the case of its name
    When I canonicalize the vector article.html from the packed file "ARTICLE.HTML.GZ"
    Then the markdown, title and hashes are the vector's

  Scenario: A pipe gets exactly the bytes that are hashed
    Given the file "notes.md" holds a line with a control character
    When I run `wuzzy-cli canonicalize notes.md`
    Then it prints that line and a line feed

  Scenario: A batch answers every line, in order, and goes on after a bad one
    When I send every article vector to a batch, each after a bad line
    Then each bad line gets an error and each article vector its hashes

  Scenario: A batch chooses the procedure as the crawler would
    When I send charset-meta.html to a batch with only its path and URL
    Then the procedure was "wuzzy/crawl-charset-experimental" version 1

  Scenario: An unknown procedure is refused
    Given the file "page.html" holds "<p>" 1 times
    When I run `wuzzy-cli canonicalize page.html --url https://a.test/ --protocol wuzzy/crawl-experimental --protocol-version 2`
    Then it fails with one line that says "unknown procedure" and "newer verifier"

  Scenario: HTML needs its URL
    Given the file "page.html" holds "<p>" 1 times
    When I run `wuzzy-cli canonicalize page.html`
    Then it fails with one line that says "needs its URL" and "--url"

  Scenario: Nesting past the limit is refused
    Given the file "page.html" holds "<div>" 100000 times
    When I run `wuzzy-cli canonicalize page.html --url https://a.test/`
    Then it fails with one line that says "deeper than the limit" and "4096"
