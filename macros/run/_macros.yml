macros:
  - name: end_build
    description: The on-run-end hook. It records the run, and prints its summary or the remedy for its failure.
  - name: duckdb__end_build
    description: "`end_build` on DuckDB."
  - name: files_read_now
    description: A query for the files that this build has summarised.
  - name: explain_failed_batch
    description: Names the files that a failed scan was reading.
  - name: explain_exhaustion
    description: Names the setting to change after running out of memory, spill space or disk.
  - name: file_day_columns
    description: The columns that the gate takes from `int_file_days`.
  - name: accepted_before
    description: A query for the rows that the gate last passed to the marts.
  - name: duckdb__last_accepted
    description: The gate's rows from the last build, or none.
  - name: apply_guardrails
    description: Sets DuckDB's memory limit, threads, spill folder and spill cap for the whole run.
  - name: limits_for_this_machine
    description: Fills in the limits that are not set from the machine's memory, cores and disk.
  - name: open_session
    description: Sets the time zone and the spill meter on a model's connection.
  - name: require_current_listing
    description: Refuses to scan files that were listed under other settings or SQL.
  - name: require_whole_scan
    description: Refuses to run the gate unless every scanning model has read the listed files.
  - name: require_gate
    description: Refuses to merge summaries that the gate has not accepted.
  - name: has_plugin
    description: Whether the profile loads the Python plugin.
  - name: call_plugin
    description: Runs an action of the Python plugin. Returns none if the profile does not load it.
  - name: connect_to
    description: Lists a place on S3 afresh and lets DuckDB read it. Does nothing for a local one.
  - name: report_build
    description: Prints what a successful build read, and where its results are.
  - name: report_frozen_changes
    description: Warns of frozen days for which the lake now gives other figures.
  - name: start_build
    description: The on-run-start hook. It checks the settings and prepares the run.
  - name: is_building
    description: Whether this command builds any model that needs Sales Lake's state.
  - name: duckdb__start_build
    description: "`start_build` on DuckDB."
  - name: state_table
    description: The relation of a bookkeeping table in the state schema.
  - name: files_done
    description: A subquery for the files that a `by_file` or `by_key` model has done.
    arguments:
      - name: model_id
        type: string
        description: A model's unique id, or the name of one of ours.
  - name: create_state
    description: Creates the bookkeeping tables, and refuses a database in another format.
  - name: holds_real_data
    description: Whether the database was last built from a lake other than the demo.
  - name: duckdb__holds_real_data
    description: "`holds_real_data` on DuckDB."
