name: empty
profile: plain
flags:
  send_anonymous_usage_stats: false
