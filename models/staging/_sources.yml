sources:
  - name: lake
    schema: "{{ target.schema }}_state"
    description: >-
      The files that `sales_source` points at. They are read when queried, and only those that the listing takes
      for data.
    tables:
      - name: orders
        description: >-
          One row for each order or order line, with the files' own columns and partition keys. The columns below are
          the default names. `sales_columns` maps others onto them. Freshness is the age of the newest data file.
        columns:
          - name: order_id
            description: The order's id, a number or a text.
          - name: order_date
            description: When the sale or return happened, as a date, a local time, an instant or an ISO text.
          - name: category
            description: The product category.
          - name: country
            description: The market.
          - name: amount
            description: The amount before discount. Negative for a return.
          - name: discount_rate
            description: The discount, from 0 to 1. Null means none.
          - name: date
            description: The partition key, `date=YYYY-MM-DD/`. It dates only the rows that have no `order_date`.
        config:
          meta:
            external_location: (from "{schema}".lake_orders)
          loaded_at_query: "select make_timestamptz({{ sales_lake.engine().newest_file_time() or 'null' }})"
          freshness:
            warn_after: {count: 36, period: hour}
            error_after: {count: 7, period: day}
      - name: batch
        description: >-
          The rows of `orders`, each with its `file_id`. While a `by_file` model runs, it is only the files that the
          model has yet to read.
        config:
          meta:
            external_location: (from "{schema}".lake_batch)
      - name: sales
        description: >-
          One row for each row of the lake, as the reader types it: one column for each mapped field, with the lookups
          joined. While a `by_file` model runs, it is only the files that the model has yet to read.
        config:
          meta:
            external_location: (from "{schema}".lake_sales)
  - name: state
    description: What the engine records.
    schema: "{{ target.schema }}_state"
    tables:
      - name: builds
        description: One row for each build. Read it through `build_runs`.
      - name: warnings
        description: One row for each warning of a build. Read it through `build_runs`.
      - name: files
        description: One row for each file of the sales, the lookups and the rates now, with what its footer says.
      - name: readings
        description: One row for each model and version of a file that it has read. Its `file_id` names the result.
      - name: rates
        description: The rows of `sales_rates`.
      - name: targets
        description: The rows of `sales_targets`.
      - name: surveys
        description: >-
          One row for each file whose text has something to check: how it writes numbers, its currency symbols, its
          rows of totals and notes, or an encoding other than UTF-8.
      - name: repeated_orders
        description: One row for each file that repeats another's bytes or orders.
