macros:
  - name: materialization_by_file_duckdb
    description: Runs a model's SELECT over the files that it has not read yet, in committed batches, and deletes the rows of files that are gone.
  - name: batch
    description: What a `by_file` model selects from, with `file_id`, the files' columns and their partition keys.
  - name: file_plan
    description: The model that lists the data files, with what is needed to read them.
  - name: duckdb__file_plan
    description: "`file_plan` on DuckDB."
  - name: materialization_by_key_duckdb
    description: Recomputes the rows of the keys that occur in files that came or went.
  - name: compare_ranked_files
    description: Counts the files that a `by_key` model should hold, those that it holds, and those that came or went.
  - name: repeated_keys_in
    description: Collects the keys that occur more than once, a range of them at a time.
  - name: in_changed_keys
    description: The filter that narrows a `by_key` model to the keys being recomputed. It is `true` anywhere else.
  - name: materialization_by_period_duckdb
    description: Replaces the days or months of a table whose inputs changed.
  - name: in_changed_periods
    description: The filter that narrows a `by_period` model to the periods being replaced. It is `true` anywhere else.
    arguments:
      - name: column
        type: string
        description: A DATE column of the rows being read.
  - name: period_signatures
    description: A query for a fingerprint of each period's inputs.
  - name: largest_parent_rows
    description: A query for the size of the largest table that the model reads.
  - name: materialization_export_duckdb
    description: Writes the marts that changed to `sales_export` as Parquet.
  - name: are_marts_tested
    description: Whether this run includes every data test of the exported marts.
  - name: write_parquet
    description: Replaces a Parquet file with a query's rows, in one step.
  - name: mart_digest
    description: A query for a mart's name, row count and hash.
  - name: wanted_files
    description: A query for the files that a `by_file` model should hold.
  - name: unread_files
    description: A query for the files that a `by_file` model has yet to read, numbered into batches.
  - name: open_batch
    description: Makes some files the batch that the readers work on.
  - name: fail_if_batch_changed
    description: SQL that fails if a file of the batch is no longer the one that was listed.
  - name: forget_files
    description: Deletes what a `by_file` model read from files that are gone, or with other SQL.
  - name: fit_table
    description: Creates a table for a query, or widens it to hold the query's columns.
  - name: materialization_lazy_view_duckdb
    description: A view that opens no file until it is queried.
  - name: start_model
    description: Opens a model's session and runs its pre-hooks.
  - name: finish_model
    description: Runs a model's post-hooks, commits it, and sets its line in dbt's log.
  - name: model_logic
    description: A fingerprint of the running model's SQL and of the tables that it reads.
  - name: parent_tables
    description: The tables that a model reads, looking through ephemeral models.
  - name: without_comments
    description: Code without its comments and indentation, so that editing them changes no fingerprint.
  - name: scan_logic
    description: A fingerprint of the settings and code that decide a file's summary.
  - name: collect_code
    description: Gathers the source of a model or macro and of all that it uses.
  - name: materialization_publish_duckdb
    description: Publishes the marts that changed to the Iceberg catalog.
  - name: materialization_seed_duckdb
    description: Loads the seeds that users edit in spreadsheets. Other seeds load as usual.
  - name: load_seed
    description: SQL that loads a seed from its header row down.
  - name: load_missing_seeds
    description: Loads the seeds that have no table yet.
  - name: find_header
    description: Finds a seed's header row, its separator and its column names.
  - name: materialization_table_duckdb
    description: Replaces a plain table in one statement. Other tables are built as usual.
  - name: is_plain_table
    description: Whether the running model is SQL with no constraints, indexes or other table options.
