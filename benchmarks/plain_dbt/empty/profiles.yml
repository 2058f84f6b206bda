plain:
  target: dev
  outputs:
    dev: {type: duckdb, path: plain.duckdb}
