#!/usr/bin/env python3
"""Does a search's reply hold the answer?  answers.py API_URL QUESTIONS.jsonl [FIELDS_AS_JSON]

A look-up is answered if one of its answer runs is in the passages of the reply, read as rendered markdown and
compared as words. `first` reads the first passage alone; `reply` reads passages in order, up to 6,000 bytes.
A look-up without answers is about a product that is not indexed, and its reply should be weak.
"""

import collections
import json
import sys
import urllib.error
import urllib.request

import lxml.html
from fidelity import PARSER, text_of, words

BUDGET = 6000
FIRST_PASSAGE = 1500


def search(api, query, fields):
    def ask(**more):
        body = json.dumps({"query": query, "topK": 20, **fields, **more}).encode()
        return json.load(urllib.request.urlopen(f"{api}/search", body, timeout=120))

    try:
        return ask(maxBytes=BUDGET)
    except urllib.error.HTTPError:  # a release without `maxBytes`
        return ask()


def passages(reply):
    texts, left = [], BUDGET
    for result in reply["results"]:
        for passage in result.get("passages") or [result["passage"]]:
            if left > 0:
                texts.append(passage["text"].encode()[:left].decode(errors="ignore"))
                left -= len(passage["text"].encode())
    return texts


def holds(texts, question):
    rendered = (lxml.html.fromstring(f"<div>{PARSER.render(text)}</div>") for text in texts)
    plain = [f" {' '.join(words(text_of(root)))} " for root in rendered]
    return any(f" {' '.join(words(answer['text']))} " in text for answer in question["answers"] for text in plain)


def report(api, questions, fields):
    """Prints the shares for the whole set and for each kind of look-up, and then how often replies are weak."""
    marks, weak = collections.defaultdict(list), collections.defaultdict(list)
    for question in questions:
        reply = search(api, question["query"], fields)
        if not question["answers"]:
            weak["not indexed"].append(reply["weak"] or not reply["results"])
            continue
        texts = passages(reply)
        first, answered = holds([text[:FIRST_PASSAGE] for text in texts[:1]], question), holds(texts, question)
        for kind in ("all", question["kind"]):
            marks[kind].append((first, answered))
        if answered:
            weak["answered"].append(reply["weak"])
    for kind, rows in marks.items():
        first, answered = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"{kind:12}{len(rows):4}  first {first:4.0%}  reply {answered:4.0%}")
    for kind, flags in weak.items():
        print(f"{kind:12}{len(flags):4}  weak  {sum(flags) / len(flags):4.0%}")


if __name__ == "__main__":
    api, path, fields = [*sys.argv[1:], "{}"][:3]
    with open(path, encoding="utf-8") as lines:
        report(api, map(json.loads, lines), json.loads(fields))
