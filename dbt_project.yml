name: sales_lake
version: 0.3.0
profile: sales_lake
require-dbt-version: [">=1.12.0", "<2.0.0"]

clean-targets: [target]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

on-run-start: "{{ sales_lake.start_build() }}"
on-run-end: "{{ sales_lake.end_build(results) }}"

models:
  sales_lake:
    +materialized: table
    checks:
      +materialized: ephemeral
      +docs: {show: false}
    intermediate:
      +schema: state
      +docs: {show: false}
    staging:
      stg_files:
        +docs: {show: false}
    marts:
      +access: public
    audit:
      +access: public
    exports:
      +schema: state

seeds:
  sales_lake:
    +schema: state

# Unit tests check the code and not the data.
unit_tests:
  sales_lake:
    +enabled: "{{ (target.name == 'ci') | as_bool }}"
