"""Is a site's own markdown better than what Wuzzy makes of its HTML?  own_markdown.py WUZZY_CLI CACHE

Each site here publishes its source beside each page. Both are scored against what the page shows its readers.
"""
import gzip
import sys
from pathlib import Path

import compare
import fidelity
import sites


def beside(page):
    return page.with_suffix(".md.gz")


def in_sources(page):
    root = next(folder for folder in page.parents if (folder / "_sources").is_dir())
    return root / "_sources" / page.relative_to(root).with_suffix(".rst.txt")


def read(path):
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def main(program, cache):
    scores = {}
    for name, source_of in [("Node.js", beside), ("Flask (Sphinx)", in_sources)]:
        package, xpath = sites.PACKAGED[name]
        pages = fidelity.sample(sites.debian_package(Path(cache), package), xpath, compare.PAGES_A_SITE)
        pages = [(page, wanted) for page, wanted in pages if source_of(page).exists()]
        scores[f"{name}, HTML"] = fidelity.measure(compare.wuzzy(program, "document"), pages)
        scores[f"{name}, source"] = [fidelity.score(wanted, read(source_of(page))) for page, wanted in pages]
    compare.print_table("Form", scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
