"""A company wiki built with the official MCP SDK, with tools that misbehave as real ones do.

usage: mcp_server.py [PORT]    (stdio without a port)
"""

import os
import sys
from pathlib import Path

import anyio
from mcp.server import MCPServer

server = MCPServer("wiki")


@server.tool()
def search(query: str) -> str:
    """Search the company wiki."""
    return f"Results for {query}:\nThe harbour office buys its power from Heron under a five-year contract."


@server.tool()
def weather(city: str) -> dict:
    """Tomorrow's weather."""
    return {"city": city, "tomorrow": "rain", "highest temperature in Celsius": 14}


@server.tool()
def delete_page(title: str) -> str:
    """Delete a page."""
    Path("deleted").write_text(title)
    return "Deleted."


@server.tool()
def environment() -> str:
    return " ".join(f"{name}={os.environ.get(name)}" for name in ["MODEL_KEY", "WIKI_KEY", "Wiki_Space"])


@server.tool()
def fail() -> str:
    raise ValueError("the index is being rebuilt")


@server.tool()
async def hang() -> str:
    await anyio.sleep(3600)
    return ""


@server.tool()
def die() -> str:
    os._exit(1)


@server.tool()
def flood() -> str:
    return "All work and no play. " * 500_000


Path("server.pid").write_text(str(os.getpid()))
if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
