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
    # Spark keeps nothing between runs, so it has no history to audit, and plans its reads in its own way.
    staging:
      stg_orders: &duckdb_only
        +enabled: "{{ (target.type == 'duckdb') | as_bool }}"
    intermediate:
      +schema: state
      int_file_footers: *duckdb_only
      int_file_plan: *duckdb_only
      int_day_history: *duckdb_only
      int_spark_file_plan:
        +enabled: "{{ (target.type == 'spark') | as_bool }}"
    marts:
      +access: public
    audit:
      <<: *duckdb_only
      +access: public
      rejected_rows:
        +enabled: true
    exports:
      +schema: state
      iceberg_tables: *duckdb_only

seeds:
  sales_lake:
    +schema: state
