"""Scores Wuzzy and its peers on every site.  compare.py WUZZY_CLI CACHE [WEB_PAGES]"""
import json
import subprocess
import sys
from pathlib import Path

import fidelity
import sites

HERE = Path(__file__).parent
PAGES_A_SITE = 15
MEASURES = ["words", "code", "rows", "headings", "clean"]


def wuzzy(program, procedure):
    return ["env", f"WUZZY_PROCEDURE={procedure}", program, "canonicalize", "--batch"]


def print_table(title, scores_by_name):
    print(f"\n| {title} | Pages | Words | Code | Rows | Headings | Clean | Pages that lose a tenth |\n|" + " --- |" * 8)
    for name, scores in scores_by_name.items():
        means = fidelity.summary(scores)
        shares = [f"{means[measure]:.1%}" if measure in means else "" for measure in MEASURES]
        damaged = sum(kept < 0.9 * of for kept, of in (page["words"] for page in scores))
        print(f"| {name} | {len(scores)} | {' | '.join(shares)} | {damaged} |", flush=True)


def compare(title, group, contenders):
    pages = {name: fidelity.sample(folder, xpath, PAGES_A_SITE) for name, folder, xpath in group}
    every_page = [page for site in pages.values() for page in site]
    print_table(title, {name: fidelity.measure(command, every_page) for name, command in contenders.items()})
    print_table("Wuzzy, by site", {name: fidelity.measure(contenders["Wuzzy"], site) for name, site in pages.items()})


def compare_with_article(program, folder):
    """Here there is no truth but the article procedure's words."""
    paths = sorted(Path(folder).glob("*.html*"))
    requests = "".join(json.dumps({"path": str(path), "url": "https://example.test/page"}) + "\n" for path in paths)

    def words(procedure):
        answers = subprocess.run(wuzzy(program, procedure), input=requests.encode(), stdout=subprocess.PIPE, check=True)
        texts = (json.loads(line).get("markdown") or "" for line in answers.stdout.splitlines())
        return [fidelity.parts(fidelity.rendered(text))["words"] for text in texts]

    article, document = words("article"), words("document")
    total = sum(page.total() for page in article)
    kept = sum((old & new).total() for old, new in zip(article, document, strict=True))
    added = sum(page.total() for page in document) - kept
    print(f"\nOn {len(paths)} web pages it keeps {kept / total:.1%} of the article procedure's words, and adds {added / total:.1%}.")


def main(program, cache, web_pages=None):
    contenders = {
        "Wuzzy": wuzzy(program, "document"),
        "Wuzzy, article procedure": wuzzy(program, "article"),
        "Defuddle": ["node", HERE / "defuddle.mjs"],
        "trafilatura": [sys.executable, HERE / "run_trafilatura.py"],
    }
    compare("Sites that shaped the rules", [*sites.generated(Path(cache)), *sites.packaged(Path(cache), sites.PACKAGED)], contenders)
    compare("Other sites", sites.packaged(Path(cache), sites.OTHERS), contenders)
    if web_pages:
        compare_with_article(program, web_pages)


if __name__ == "__main__":
    main(*sys.argv[1:])
