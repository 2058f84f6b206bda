name: orders
profile: plain
macro-paths: [../macros]
flags:
  send_anonymous_usage_stats: false
models:
  +materialized: table
