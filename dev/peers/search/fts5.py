"""SQLite FTS5 as a peer: `fts5.py DATABASE CHUNKS.jsonl`.

Builds the database if it is missing and prints SQLite's version. Then it answers each line of
stdin with the number of rows in the top 200 by BM25 for any of the line's words.
"""

import json
import re
import sqlite3
import sys
from pathlib import Path


def build(database: Path, chunks: Path) -> None:
    draft = database.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with sqlite3.connect(draft) as connection, chunks.open(encoding="utf-8") as lines:
        connection.execute("CREATE VIRTUAL TABLE chunks USING fts5(text, tokenize = 'porter unicode61')")
        connection.executemany("INSERT INTO chunks VALUES (?)", ((json.loads(line)["text"],) for line in lines))
        connection.execute("INSERT INTO chunks (chunks) VALUES ('optimize')")
    draft.rename(database)


def main() -> None:
    database, chunks = map(Path, sys.argv[1:])
    if not database.exists():
        build(database, chunks)
    connection = sqlite3.connect(database)
    connection.execute("PRAGMA cache_size = -524288")
    print(sqlite3.sqlite_version, flush=True)
    for line in sys.stdin:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", line))
        rows = connection.execute(
            "SELECT rowid FROM chunks WHERE chunks MATCH ? ORDER BY bm25(chunks) LIMIT 200", (any_word,)
        )
        print(len(rows.fetchall()), flush=True)


if __name__ == "__main__":
    main()
