"""trafilatura, speaking the JSON lines of `wuzzy-cli canonicalize --batch`."""
import json
import sys
from pathlib import Path

import trafilatura

for request in map(json.loads, sys.stdin):
    html = Path(request["path"]).read_bytes()
    markdown = trafilatura.extract(html, url=request["url"], output_format="markdown", include_tables=True, favor_recall=True)
    print(json.dumps({"path": request["path"], "markdown": markdown}))
