"""The real manuals that the benchmarks read: where each comes from, and which element holds a page's content."""
import shutil
import subprocess

import generators

GENERATED = {
    "Docusaurus": (generators.docusaurus, '//div[contains(@class,"theme-doc-markdown")]'),
    "VitePress": (generators.vitepress, '//div[contains(@class,"vp-doc")]'),
    "Starlight": (generators.starlight, '//div[contains(@class,"sl-markdown-content")]'),
    "Material for MkDocs": (generators.material, "//article"),
    "mdBook": (generators.mdbook, "//main"),
}
PACKAGED = {
    "Python (Sphinx)": ("python3.11-doc", '//div[@role="main"]'),
    "Flask (Sphinx)": ("python-flask-doc", '//div[@role="main"]'),
    "Django (Sphinx)": ("python-django-doc", '//div[@class="yui-g"]'),
    "Node.js": ("nodejs-doc", '//div[@id="apicontent"]'),
    "Java (Javadoc)": ("openjdk-17-doc", "//main"),
    "Cargo (rustdoc)": ("cargo-doc", '//section[@id="main-content"]'),
    "Eigen (Doxygen)": ("libeigen3-doc", '//div[@class="contents"]'),
    "PostgreSQL (DocBook)": ("postgresql-doc-15", '//body/div[not(contains(@class,"nav"))]'),
    "Git (AsciiDoc)": ("git-doc", '//div[@id="content"]'),
    "SQLite": ("sqlite3-doc", '//div[@class="fancy"]'),
}
# These shaped few of the rules, or none.
OTHERS = {
    "GTK 4 (gi-docgen)": ("libgtk-4-doc", '//section[@id="main"]'),
    "Octave (Texinfo)": ("octave-doc", "//body/div"),
    "Debian Handbook (Publican)": ("debian-handbook", '//body/div[not(@id="banner")]'),
    "pytest (Sphinx)": ("python-pytest-doc", '//div[@role="main"]'),
    "Boost (QuickBook)": ("libboost1.74-doc", '//body/div[@class="section" or @class="refentry"]'),
}


def made_once(folder, make):
    """The folder that `make` returned, now or on an earlier run. It is given `folder`, empty."""
    record = folder.with_name(f"{folder.name}.made")
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        record.write_text(str(make(folder).relative_to(folder)))
    return folder / record.read_text()


def debian_package(cache, name):
    """Downloads and unpacks a package of Debian 12, without installing it."""
    def unpack(folder):
        subprocess.run(["apt-get", "download", "-qq", name], cwd=folder, check=True, stderr=subprocess.DEVNULL)
        archive = next(folder.glob("*.deb"))
        subprocess.run(["dpkg", "--extract", archive, folder], check=True)
        archive.unlink()
        return folder
    return made_once(cache / name, unpack)


def generated(cache):
    """name, folder, XPath. The generators find their packages by looking up from `cache` for `node_modules`."""
    for name, (build, xpath) in GENERATED.items():
        yield name, made_once(cache / build.__name__, lambda folder, build=build: build(folder, generators.manual())), xpath


def packaged(cache, group):
    return [(name, debian_package(cache, package), xpath) for name, (package, xpath) in group.items()]
