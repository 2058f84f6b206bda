# Memory, threads and spill space are set for each run by macros/run/guardrails.sql.
# A `settings:` block here would override them.
sales_lake:
  target: dev
  outputs:
    dev: &duckdb
      type: duckdb
      path: "{{ env_var('SALES_DATABASE', '') or 'sales.duckdb' }}"
      threads: 1  # DuckDB spreads each query over the cores itself.
      plugins:
        - module: sales_lake.plugin
          alias: sales_lake
    prod: *duckdb
    ci:
      <<: *duckdb
      path: ci/sales.duckdb
    spark:
      type: spark
      method: session
      host: unused
      schema: main
      threads: 1
      server_side_parameters:
        spark.master: "{{ var('sales_spark_master', '') or env_var('SALES_SPARK_MASTER', '') or 'local[*]' }}"
        spark.driver.memory: &memory "{{ var('sales_spark_memory', '') or env_var('SALES_SPARK_MEMORY', '') or '2g' }}"
        spark.executor.memory: *memory
        spark.sql.warehouse.dir: "{{ var('sales_spark_warehouse', '') or env_var('SALES_SPARK_WAREHOUSE', '') or 'spark-warehouse' }}/sales_lake_work"
        # Every run makes all its tables anew, so it needs no metastore.
        spark.sql.catalogImplementation: in-memory
        # Without these, money would be rounded, text would not stay text, and old dates would be refused.
        spark.sql.decimalOperations.allowPrecisionLoss: "false"
        spark.sql.variable.substitute: "false"
        spark.sql.parquet.binaryAsString: "true"
        spark.sql.parquet.datetimeRebaseModeInRead: CORRECTED
        spark.sql.sources.parallelPartitionDiscovery.parallelism: "8"
        spark.sql.shuffle.partitions: "32"
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        spark.log.level: "OFF"
