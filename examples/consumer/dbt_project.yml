name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

vars:
  sales_source: lake
  sales_team: a variable of our own, which the package leaves alone
