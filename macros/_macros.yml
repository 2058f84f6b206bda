macros:
  - name: engine
    description: The Python engine, bound to the running node.
  - name: settings
    description: The checked settings, by their names without `sales_`.
  - name: fields
    description: The one list of fields, and of the sums that are kept of them.
  - name: earlier
    description: One of the project's tables as it stands, or none before its first build.
  - name: batch
    description: "What a `by_file` model selects from: the files' own columns, their partition keys and `file_id`."
  - name: in_changed_periods
    description: With `accepted_meta` or `looks_back`, the condition that keeps the periods being replaced. Elsewhere it is true.
  - name: in_changed_keys
    description: In a `by_key` model, the condition that keeps the keys being recomputed.
  - name: accepted_meta
    description: The `meta` of one of the engine's own models that reads the stored cells or rows through the gate.
  - name: running_build
    description: The id of the running build.
  - name: start_build
    description: The on-run-start hook. It sets the guardrails, checks the settings, migrates the state and lists the lake.
  - name: end_build
    description: The on-run-end hook. It records the build, and prints its warnings and a summary.
  - name: is_building
    description: Whether this run builds any model that needs the engine.
  - name: apply_guardrails
    description: Sets DuckDB's memory, threads and spill space for the run.
  - name: limits_for
    description: The limits that suit this machine, where the settings give none.
  - name: verify
    description: Recomputes days from the raw files, and fails with each cell that differs.
  - name: reread
    description: Makes the next build read the files of some days again.
  - name: advise
    description: Estimates a first build, and says whether this machine is enough.
  - name: check_files
    description: Reads every file in full, and stops at one that is damaged.
  - name: add_demo_orders
    description: Adds new and late orders to the demo lake.
  - name: lake_now
    description: A source's query over a fresh listing, for commands that do not build.
  - name: summed_metrics
    description: The metrics of any mart, added up to a coarser grain.
  - name: summed_margins
    description: Likewise `units`, `cost` and `gross_margin`.
  - name: breakdown_columns
    description: The dimensions, metrics and measures of a breakdown.
  - name: spelling
    description: A category or country without surrounding spaces, in one Unicode form, or `Unknown`.
  - name: folded
    description: What all spellings of a category or country share.
  - name: currency_code
    description: A currency in upper case, or null if it is blank.
  - name: month_of
    description: The first day of a day's month.
  - name: divide
    description: An exact division, to 6 places.
  - name: divide_rates
    description: One exchange rate divided by another, exactly, to 12 places.
  - name: quiet_days
    description: "`sales_quiet_days` as a list of dates."
  - name: name_missing_data
    description: Prints the days that the tests of missing data found.
  - name: converted
    description: Money times a rate, to 6 places. With no rate, the money as it is.
  - name: statuses
    description: What can become of a row.
  - name: status_code
    description: A status as one byte.
  - name: status_name
    description: The status that a code stands for.
  - name: text
    description: A value as an SQL text.
  - name: start_model
    description: Starts a materialization, and returns the engine.
  - name: finish_model
    description: Runs the hooks, commits, and ends a materialization.
  - name: merge_model
    description: The body of `by_period` and `on_change`.
  - name: exported
    description: The body of an `export` model, given the marts to write.
  - name: materialization_by_file_duckdb
    description: Runs a model over each version of each file once.
  - name: materialization_by_key_duckdb
    description: Recomputes the keys in files that came or went.
  - name: materialization_by_period_duckdb
    description: Replaces the days or months whose inputs changed, in one transaction.
  - name: materialization_on_change_duckdb
    description: Replaces a table only when its SQL, or anything that it reads, has changed.
  - name: materialization_lazy_view_duckdb
    description: A view that is bound when it is queried, so that building it opens no file.
  - name: materialization_export_duckdb
    description: Writes the marts that a model refers to as Parquet, and to Iceberg.
  - name: materialization_seed_duckdb
    description: Loads a seed with `meta.headers` however a spreadsheet saved it.
  - name: test_unique_key
    description: Fails on rows whose key repeats or has a null.
  - name: for_each_source
    description: In a `call` block, the union of a query that is written once for each source, with its settings and fields.
  - name: sources_where
    description: The names of the sources in which a setting is true.
  - name: sources_with
    description: The names of the sources that map a sum or a dimension.
  - name: of_source
    description: The words that name a source in a message, where there are several.
  - name: shown_path
    description: A file's path with the name of its source before it, unless that is `sales`.
  - name: lookup_bits
    description: A query for the bit that stands for each lookup of each source in `unmatched`.
  - name: block_of
    description: The number of the block of 4,096 that an id is in.
  - name: bitmap_of
    description: An aggregate that sets a bit for each id of one block.
  - name: has_blocks
    description: Whether a reading keeps its ids as bitmaps.
