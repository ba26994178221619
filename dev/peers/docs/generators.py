"""Builds Wuzzy's manual, and `features.md`, with five real documentation generators.

Each builder takes an empty folder and the pages by name, and returns the folder of the HTML. To `features` it adds
tabs, an admonition, numbered lines and a formula, in its generator's own notation.
"""
import json
import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
NPM, PIP = "```sh\nnpm install pool\n```", "```sh\npip install pool\n```"
WARNING = "Closing a pool **cancels** its queries."
NUMBERED = "pool = Pool()\n\npool.close()\n```"
FORMULA = r"The wait is $b \cdot 2^{n}$ milliseconds."


def manual():
    root = HERE.parents[2]
    paths = [root / "ARCHITECTURE.md", root / "VERIFY.md", *sorted(root.glob("docs/*.md")), HERE / "features.md"]
    # The pictures are not copied, and the settings have words in angle brackets, which Vue takes for tags.
    return {path.stem.lower(): re.sub(r"^!\[.*", "", path.read_text(), flags=re.MULTILINE) for path in paths if path.stem != "settings"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, env=os.environ | {"ASTRO_TELEMETRY_DISABLED": "1"})
    if done.returncode:
        raise SystemExit(f"{command[0]} failed in {folder}:\n{done.stdout}{done.stderr}")


def npx(folder, *command):
    run(folder, "npx", "--no-install", *command)


def docusaurus(folder, pages):
    features = pages.pop("features") + f"""
import Tabs from '@theme/Tabs';
import TabItem from '@theme/TabItem';

<Tabs>\n<TabItem value="Node">\n\n{NPM}\n\n</TabItem>\n<TabItem value="Python">\n\n{PIP}\n\n</TabItem>\n</Tabs>

:::danger\n\n{WARNING}\n\n:::\n\n```python showLineNumbers\n{NUMBERED}\n\n{FORMULA}
"""
    write(folder, {f"docs/{name}.md": text for name, text in pages.items()} | {"docs/features.mdx": features})
    write(folder, {"package.json": "{}", "docusaurus.config.mjs": """
import katex from 'rehype-katex';
import math from 'remark-math';
export default {
  title: 'Manual', url: 'https://example.test', baseUrl: '/', onBrokenLinks: 'ignore', onBrokenAnchors: 'ignore',
  markdown: { format: 'detect', hooks: { onBrokenMarkdownLinks: 'ignore', onBrokenMarkdownImages: 'ignore' } },
  presets: [['classic', { blog: false, docs: { remarkPlugins: [math], rehypePlugins: [katex] } }]],
};"""})
    npx(folder, "docusaurus", "build", "--no-minify")
    return folder / "build"


def vitepress(folder, pages):
    tabs = NPM.replace("sh", "sh [Node]", 1) + "\n" + PIP.replace("sh", "sh [Python]", 1)
    pages["features"] += f"\n::: code-group\n{tabs}\n:::\n\n::: danger\n{WARNING}\n:::\n\n```python:line-numbers\n{NUMBERED}\n"
    settings = {"ignoreDeadLinks": True, "themeConfig": {"sidebar": [{"text": name, "link": f"/{name}"} for name in pages]}}
    write(folder, {f"{name}.md": text for name, text in pages.items()})
    write(folder, {".vitepress/config.mjs": f"export default {json.dumps(settings)};"})
    npx(folder, "vitepress", "build")
    return folder / ".vitepress/dist"


def starlight(folder, pages):
    pages["features"] += f"""
import {{ Tabs, TabItem }} from '@astrojs/starlight/components';

<Tabs>\n<TabItem label="Node">\n\n{NPM}\n\n</TabItem>\n<TabItem label="Python">\n\n{PIP}\n\n</TabItem>\n</Tabs>

:::danger\n{WARNING}\n:::
"""
    for name, text in pages.items():
        title, body = text.removeprefix("# ").split("\n", 1)
        path = f"src/content/docs/{name}.{'mdx' if name == 'features' else 'md'}"
        write(folder, {path: f"---\ntitle: {json.dumps(title)}\n---\n{body}"})
    write(folder, {"package.json": (HERE / "package.json").read_text(), "astro.config.mjs": """
import starlight from '@astrojs/starlight';
export default { integrations: [starlight({ title: 'Manual', pagefind: false })] };""", "src/content.config.ts": """
import { defineCollection } from 'astro:content';
import { docsLoader } from '@astrojs/starlight/loaders';
import { docsSchema } from '@astrojs/starlight/schema';
export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };"""})
    npx(folder, "astro", "build")
    return folder / "dist"


def material(folder, pages):
    def indented(text):
        return "    " + text.replace("\n", "\n    ")

    pages["features"] += (f'\n=== "Node"\n\n{indented(NPM)}\n\n=== "Python"\n\n{indented(PIP)}\n\n'
                          f'!!! danger\n\n{indented(WARNING)}\n\n```python linenums="1"\n{NUMBERED}\n\n{FORMULA}\n')
    extensions = ["admonition", "footnotes", "pymdownx.superfences", "pymdownx.tasklist", "pymdownx.tilde",
                  {"toc": {"permalink": True}}, {"pymdownx.arithmatex": {"generic": True}},
                  {"pymdownx.highlight": {"pygments_lang_class": True}}, {"pymdownx.tabbed": {"alternate_style": True}}]
    settings = {"site_name": "Manual", "theme": {"name": "material"}, "markdown_extensions": extensions}
    write(folder, {f"docs/{name}.md": text for name, text in pages.items()} | {"mkdocs.yml": json.dumps(settings)})
    run(folder, "mkdocs", "build")
    return folder / "site"


def mdbook(folder, pages):
    pages["features"] += f"\n> [!WARNING]\n> {WARNING}\n"
    summary = "".join(f"- [{name}]({name}.md)\n" for name in pages)
    write(folder, {f"src/{name}.md": text for name, text in pages.items()} | {"src/SUMMARY.md": summary})
    run(folder, "mdbook", "build")
    return folder / "book"
