"""Ways to read what was published: the HTML report, exports, search and MCP."""
