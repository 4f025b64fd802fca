"""The MCP server. Importing the SDK takes long, so only `veery mcp` comes here."""
