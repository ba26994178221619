//! The document procedure's rules, each on the least HTML that shows it.

use wuzzy_canonicalize::{Content, Error, Extraction, Format, Page, canonicalize};

use crate::{PROSE, html};

/// The page ends with enough prose not to be thin, inside any element that it leaves open.
fn content(page: &str) -> Content {
    canonicalize(&html(&format!("{page}<p>{PROSE}"))).unwrap().content.unwrap()
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (page, expected) in cases {
        assert_eq!(content(page).markdown.replace(PROSE, "").trim_end(), *expected, "{page}");
    }
}

#[test]
fn the_frame_goes_and_the_content_stays() {
    check(&[
        ("<nav>Menu</nav><div>Outside</div><main><p>Inside</p>", "Inside"),
        ("<main> </main><p>Beside an empty main</p>", "Beside an empty main"),
        ("<header>Site</header><footer>Legal</footer><div id=sidebar><h3>Links</h3></div>", ""),
        ("<header><h1>Title</h1></header>", "# Title"),
        ("<div id=footer><h2>The footer</h2></div>", "## The footer"),
        ("<section id=sidebar>Kept</section><div id=response-header>Kept too</div>", "Kept\n\nKept too"),
        ("<main><div id=toc>Kept</div><div class=footer>Kept too</div>", "Kept\n\nKept too"),
        ("<div hidden>Hidden</div><div style='display:none' aria-hidden=true>too</div>", "Hidden\n\ntoo"),
        ("<aside><h2>See</h2><a href=/a>A</a></aside><aside>Take care.</aside>", "> Take care."),
        ("<main><ul><li><a href=#a>A</a></ul><div>Outdated</div><article>", "Outdated"),
        (
            "<ul><li><h3>Section</h3><pre>a</pre></ul><label>A</label><label>B</label>",
            "### Section\n\n```\na\n```\n\nA B",
        ),
        ("<article><footer><p>A note</footer></article><footer><p>Legal</footer>", "A note"),
        ("<button>Copy</button><h2><button aria-expanded=false>Why?</button></h2>", "## Why?"),
    ]);
}

#[test]
fn code_is_fenced_line_for_line() {
    check(&[
        ("<pre>\n\n  a_b_ *c*\n\n\n\td \n</pre>", "```\n  a_b_ *c*\n\n\n\td\n```"),
        ("<pre class=language-MD>```\n</pre>", "````md\n```\n````"),
        (
            "<pre><span class=line>a</span><span class=line></span>\n<div>b<br></div><div>c</div></pre>",
            "```\na\n\nb\nc\n```",
        ),
        (
            "<pre><span class=ln>1</span>a\n<span style='user-select:none'>2</span>b<button>Copy</button></pre>",
            "```\na\nb\n```",
        ),
        (
            "<div class='highlight-sh notranslate'><table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table></div>",
            "```sh\na\nb\n```",
        ),
        (
            "<div class='highlight-default notranslate'><pre><span class=k>pass</span></pre></div>",
            "```python\npass\n```",
        ),
        (
            "<pre><code class=language-js>a</code><code class=language-ts>b</code></pre>",
            "```js\na\n```\n\n```ts\nb\n```",
        ),
        ("<blockquote><pre>2<sup>31</sup></pre></blockquote>", "```\n2^31\n```"),
        (
            "<ol start=9><li>Run:<pre>a\n\nb</pre><li>Wait</ol>",
            "9. Run:\n\n   ```\n   a\n\n   b\n   ```\n10. Wait",
        ),
    ]);
}

#[test]
fn tables_keep_rows_empty_cells_and_spans() {
    check(&[
        (
            "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2><code>a|b</code><tr><td><td><p>x<ul><li>y</table>",
            "| A | B | C |\n| --- | --- | --- |\n| 1 | `a\\|b` | `a\\|b` |\n| 1 |  | x<br>- y |",
        ),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "|  |  |\n| --- | --- |\n| a | b |\n| c | d |"),
        (
            "<table><tr><th>Name<th>Use<tr><td><p>f<td><pre>f()</pre></table>",
            "Name Use\n\n- **Name:** f\n\n  **Use:**\n\n  ```\n  f()\n  ```",
        ),
        ("<table><tr><td><h2>Layout</h2><td>only</table>", "## Layout\n\nonly"),
    ]);
}

#[test]
fn each_tab_follows_its_label() {
    check(&[
        (
            "<div><label>A</label><label>B</label></div><div><div>1</div><div>2</div></div>",
            "**A**\n\n1\n\n**B**\n\n2",
        ),
        (
            "<div role=tablist><button role=tab>A</button><button role=tab id=b>B</button></div>\
             <div role=tabpanel aria-labelledby=b>2</div>",
            "**B**\n\n2",
        ),
        (
            "<ul role=tablist><li>A<li>B</ul><div role=tabpanel><ul role=tablist><li>X</ul>\
             <div role=tabpanel>1</div></div><div role=tabpanel>2</div>",
            "**A**\n\n**X**\n\n1\n\n**B**\n\n2",
        ),
    ]);
}

#[test]
fn a_streamed_part_replaces_its_placeholder() {
    check(&[(
        r#"<div hidden id=S:7><template id=P:8></template></div><p hidden id=S:8>Late</p>
           <script>$RS("S:8","P:8");$RC("B:0","S:7")</script>
           <main><!--$?--><template id=B:0></template>Loading<!--$-->more<!--/$--><!--/$-->"#,
        "Late",
    )]);
}

#[test]
fn formulas_appear_once_as_tex() {
    check(&[
        (r"<span class=math>\(a_1 < b\)</span>", "$a_1 < b$"),
        (r"<div class=arithmatex>\[x^2\]</div>", "$$x^2$$"),
        ("<math><mfrac><msup><mi>a</mi><mn>2</mn></msup><mi>b</mi></mfrac></math>", r"$\frac{a^{2}}{b}$"),
        ("<span class=MathJax_Preview>x2</span><script type='math/tex'>x^2</script>", "$x^2$"),
        (r"<script src=/MathJax.js></script>So \(x_1\) and <code>\(y\)</code>", r"So $x_1$ and `\(y\)`"),
        (r"So \(x\)", r"So \\(x\\)"),
    ]);
}

#[test]
fn notes_terms_and_inline_markup() {
    check(&[
        ("<div class=warning>It deletes data.</div>", "> **Warning**\n>\n> It deletes data."),
        (
            "<dl><dt>Term<dd>Meaning<dt class=sig><em>def </em>f(<a href=/t>*args</a>)</dl>",
            "**Term**\n\nMeaning\n\n`def f(*args)`",
        ),
        ("A<sup><a href=#n>1</a></sup><ol><li id=n>Note <a href=#r>↩</a></ol>", "A[^1]\n\n[^1]: Note"),
        (
            "10<sup>9</sup> H<sub>2</sub>O <b>bold </b><i>n</i>th <del>old</del>",
            "10<sup>9</sup> H<sub>2</sub>O **bold** nth ~~old~~",
        ),
        ("<img alt='A [map]' src=m.png><img src=x.png>", "![A \\[map\\]](https://example.test/a/m.png)"),
        (
            "<a href='b#x'>here</a> <a href='javascript:f()'>not</a> <a href='/f(x'>f</a>",
            "[here](#x) not [f](https://example.test/f%28x)",
        ),
        (
            "snake_case, 2 * 3, count(*), a[0], C:\\dir, a < b",
            "snake_case, 2 * 3, count(*), a[0], C:\\dir, a < b",
        ),
        ("__init__ and &lt;T&gt;<br>1. x", "\\_\\_init\\_\\_ and \\<T>  \n1\\. x"),
    ]);
}

#[test]
fn headings_and_terms_have_anchors() {
    let Content { markdown, anchors, title, .. } = content(
        "<title>Command-line API | Docs</title><section id=s-one><h1>One<a href=#one>¶</a></h1>\
         <a name='t wo'></a><h2><a href=/x>Two</a></h2><dl><dt id=mod.f>f</dl><h2>None</h2>",
    );
    let line_at = |offset: usize| markdown[offset..].lines().next().unwrap();
    let found: Vec<_> = anchors.iter().map(|anchor| (line_at(anchor.offset), anchor.name.as_str())).collect();
    assert_eq!(found, [("# One", "one"), ("## Two", "t%20wo"), ("**f**", "mod.f")]);
    assert_eq!(title.as_deref(), Some("Command-line API | Docs"));
}

#[test]
fn a_runaway_id_is_no_anchor() {
    for (length, anchors) in [(400, 1), (401, 0)] {
        assert_eq!(content(&format!("<h2 id={}>Title</h2>", "a".repeat(length))).anchors.len(), anchors);
    }
}

#[test]
fn markdown_and_text_are_kept_and_titled() {
    for (text, title) in [
        ("---\ntitle: \"A: b\"\n---\n# Other", Some("A: b")),
        ("+++\ntitle = 'Toml'\n+++", Some("Toml")),
        (
            "---\nslug: x\n---\nimport X from 'x'\n```sh\n# comment\n```\n## The `x` flag {#x}",
            Some("The x flag"),
        ),
        ("=====\nUsage\n=====", Some("Usage")),
        ("No heading,  \n\n\n\nand its spacing is kept.", None),
    ] {
        let body = format!("\n{text}\n\n{PROSE}\n\n").replace('\n', "\r\n");
        let page = Page { format: Format::Text, ..html(&body) };
        let content = canonicalize(&page).unwrap().content.unwrap();
        assert_eq!((content.markdown, content.title.as_deref()), (format!("{text}\n\n{PROSE}\n"), title));
        assert!(matches!(Extraction::Article.canonicalize(&page), Err(Error::WrongFormat { .. })));
    }
}

#[test]
fn a_rendered_page_takes_the_same_steps_under_its_own_name_and_is_always_utf8() {
    let html = format!("<meta charset=windows-1252><h1>Café</h1><pre>\x1b[0m</pre><p>{}", "word ".repeat(20));
    let page =
        Page { body: html.as_bytes(), url: "https://a.test/", format: Format::Rendered, content_type: None };
    let outcome = Extraction::Article.canonicalize(&page).unwrap();
    assert_eq!(outcome.procedure.protocol(), "wuzzy/rendered-experimental");
    assert!(outcome.content.unwrap().markdown.starts_with("# Café\n"));
}
