codebase-memory-mcp:
  cwd: ~/my project
  enabled: false
  env:
    CBM_WORKERS: '2'
  exePath: ~/tools/codebase-memory-mcp
  extraArgs: --tool-profile=analysis 'a b'
version: 1
