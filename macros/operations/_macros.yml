macros:
  - name: advise
    description: An operation that estimates a first build, and says whether to stay, get a bigger machine or move to Spark.
    arguments:
      - name: minutes
        type: optional[float]
        description: How long a first build may take. 60 by default.
  - name: verdict
    description: The sentence that `advise` ends with.
  - name: largest_past_build
    description: The latest build that read at least half of this lake, or none.
  - name: file_patterns
    description: The lake's files as a literal list, for an analysis.
  - name: can_analyse
    description: Whether an analysis may look at the lake while it compiles.
  - name: rows_of_files
    description: A query for the typed rows of some files, for an analysis.
  - name: row_rules
    description: The SQL of `int_batch_rows`, for an analysis.
  - name: analyzed_plan
    description: Runs a query under EXPLAIN ANALYZE and returns the plan as JSON.
  - name: check_files
    description: An operation that reads each unread file in turn, to find a damaged one.
  - name: create_raw_rows
    description: Creates a temporary view of every row in the lake, from a fresh listing.
  - name: plain_rows
    description: A query for the batch's rows without any of the scan's shortcuts.
  - name: without_batch_state
    description: A reader's SQL with its files written out, so that it runs elsewhere.
  - name: reread
    description: An operation that makes the next build read the files of some days again.
    arguments:
      - name: first_day
        type: optional[string]
        description: YYYY-MM-DD. By default the start of the data.
      - name: last_day
        type: optional[string]
        description: YYYY-MM-DD. By default the end of the data.
  - name: request_reread
    description: Records that some files are to be read again.
  - name: rereads
    description: The table of those requests.
  - name: built_or_refuse
    description: A model's table, or a refusal if nothing has been built.
  - name: time_a_sample
    description: Times the scan of a few files, and scales it up to the lake.
  - name: sample_sql
    description: A model's SQL, pointed at the sample's temporary tables.
  - name: seconds_of
    description: Runs SQL and returns how long it took.
  - name: verify
    description: An operation that recomputes days from the raw files, and fails on any cell of `daily_sales` that differs.
    arguments:
      - name: first_day
        type: optional[string]
        description: YYYY-MM-DD. By default the start of the data.
      - name: last_day
        type: optional[string]
        description: YYYY-MM-DD. By default the end of the data.
  - name: plain_daily_sales
    description: The independent query behind `verify`.
