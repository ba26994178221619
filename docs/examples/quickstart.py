"""Pays for an index and for a search of it, with the official x402 client.

pip install "x402[evm,requests]"
export WUZZY_URL=… WUZZY_WALLET_KEY=0x… X402_NETWORK=base-sepolia
python quickstart.py "a question" PAGE_URL…
"""

import json
import os
import sys
import time
from typing import Any

from eth_account import Account
from urllib3.util import Retry
from x402 import x402ClientSync
from x402.http.clients import x402_requests
from x402.mechanisms.evm.exact import ExactEvmScheme

query, *urls = sys.argv[1:]

account = Account.from_key(os.environ["WUZZY_WALLET_KEY"])
network = "eip155:84532" if os.environ.get("X402_NETWORK") == "base-sepolia" else "eip155:8453"
client = x402ClientSync().register(network, ExactEvmScheme(account))
# The client stops at $1 a payment, which is 50 pages at $0.02.
client.set_spend_controls({"max_amount_per_payment": "$5"})

# After a 503 the money may have moved, so send the same signed request again and never sign another.
resending = Retry(total=60, connect=3, status_forcelist=[503], allowed_methods=None)
session = x402_requests(client, max_retries=resending)


def call(path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    response = session.request("POST" if body else "GET", os.environ["WUZZY_URL"] + path, json=body, timeout=200)
    if not response.ok:
        sys.exit(f"{response.status_code}: {response.text}")
    return response.json()


index = call("/indexes", {"name": "Quickstart", "urls": urls})
while index["status"] != "ready":
    time.sleep(1)
    index = call(index["statusUrl"])

# Save this: `wuzzy-agent verify` checks it once the pages are attested.
print(json.dumps(call("/search", {"query": query, "index": index["slug"]}), indent=2))
