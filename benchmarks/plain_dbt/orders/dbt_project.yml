name: orders
profile: plain
flags:
  send_anonymous_usage_stats: false
models:
  +materialized: table
