"""Indexes a site and asks it a question through the hosted MCP server, paying with the official x402 client.

pip install "x402[evm]" "mcp<2"
export WUZZY_URL=… WUZZY_WALLET_KEY=0x… X402_NETWORK=base-sepolia
python hosted_mcp.py "a question" FRONT_PAGE_URL
"""

import asyncio
import os
import sys

from eth_account import Account
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from x402 import x402Client
from x402.mcp import x402MCPSession
from x402.mechanisms.evm.exact import ExactEvmScheme

query, site = sys.argv[1:]

account = Account.from_key(os.environ["WUZZY_WALLET_KEY"])
network = "eip155:84532" if os.environ.get("X402_NETWORK") == "base-sepolia" else "eip155:8453"
wallet = x402Client().register(network, ExactEvmScheme(account))


async def main() -> None:
    # `create_x402_mcp_client` speaks only the older SSE transport, so the session is opened here.
    async with (
        streamable_http_client(os.environ["WUZZY_URL"] + "/mcp") as (incoming, outgoing, _),
        ClientSession(incoming, outgoing) as session,
    ):
        tools = x402MCPSession(session, wallet)
        await tools.initialize()
        for tool, arguments in [("commission_index", {"site": site, "max_pages": 10}), ("search", {"query": query})]:
            result = await tools.call_tool(tool, arguments)
            print(result.content[0].text)
            # Never just call again: this client would sign a second payment.
            if result.is_error:
                break
            if result.payment_response:
                print("Transaction:", result.payment_response.transaction)


asyncio.run(main())
