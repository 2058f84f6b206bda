plain:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: plain.duckdb
      threads: 1
      settings:
        preserve_insertion_order: false
        enable_external_file_cache: false
        TimeZone: "{{ env_var('SALES_TIMEZONE') }}"
