name: sales_lake
version: 0.1.0
profile: sales_lake
require-dbt-version: [">=1.11.0", "<3.0.0"]

test-paths: [tests/data]
clean-targets: [target]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

on-run-start: "{{ sales_lake.start_build() }}"
on-run-end: "{{ sales_lake.end_build(results) }}"

models:
  sales_lake:
    +materialized: table
    +pre-hook: "{{ sales_lake.open_session() }}"
    intermediate:
      +schema: state
    marts:
      +access: public
    audit:
      +access: public
    exports:
      +schema: state

seeds:
  sales_lake:
    +schema: state
