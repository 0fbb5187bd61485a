//! Command lines and MCP servers for a code graph, a wiki, an MCP supervisor and NebulaGraph.
