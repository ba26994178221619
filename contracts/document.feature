Feature: The document procedure
  It is the default. VERIFY.md specifies it, and fixtures/document-v1 holds the results of the
  JavaScript implementation. fixtures/page-faults has a model-written page for each kind of damage
  that converters do to documentation, and expected.json there says what must survive.

  Scenario: Every vector has the JavaScript implementation's markdown, hashes, title and anchors
    When I send every document vector to a batch, each after a bad line
    Then each bad line gets an error and each document vector its hashes

  Scenario Outline: <what>
    When I canonicalize the <page> page
    Then its markdown has the page's content and none of its navigation
    And the procedure was "wuzzy/document-experimental" version 1

    Examples:
      | page         | what                                                  |
      | admonitions  | Notes are kept, though the sidebar is an aside too    |
      | bare-pre     | Code with no code element is fenced, and not escaped  |
      | code-lines   | Code with an element for each line keeps its lines    |
      | headings     | Headings are kept without their edit links            |
      | hidden-tabs  | Every tab is kept, under its label                    |
      | line-numbers | Line numbers are left out of code                     |
      | math         | A formula appears once, as TeX                        |
      | section-ids  | A section is kept whatever words its id holds         |
      | streamed     | Streamed content takes the place of its placeholder   |
      | tables       | A table keeps its rows, its columns and empty cells   |
