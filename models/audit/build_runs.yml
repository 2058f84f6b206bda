models:
  - name: build_runs
    description: >-
      One row for each `dbt build` or `dbt run`, with what it read, what it took, and the settings in force.
    columns:
      - name: build_id
        description: '{{ doc("build_id") }}'
      - name: started_at
        description: When dbt started.
      - name: command
        description: "`build` or `run`."
      - name: status
        description: "`success`, `failed`, `running`, or `interrupted` if the process died."
      - name: source
        description: The lake's root, or `demo`.
      - name: files_read
        description: The files that this build summarised.
      - name: rows_read
        description: The rows in those files.
      - name: bytes_read
        description: The size of those files.
      - name: seconds
        description: Wall time from the start of dbt to the end of the last model.
      - name: peak_memory_bytes
        description: The process's peak resident memory.
      - name: peak_spill_bytes
        description: The most spill space that was seen in use, looking ten times a second.
      - name: memory_limit
        description: DuckDB's memory limit.
      - name: threads
        description: DuckDB's threads.
      - name: temp_directory
        description: The spill folder.
      - name: max_temp_size
        description: The cap on spill space.
      - name: tests_passed
        description: Data and unit tests that passed.
      - name: tests_failed
        description: Data and unit tests that failed.
      - name: failed_nodes
        description: The models and tests that failed.
      - name: settings
        description: Every `sales_*` setting, as JSON. Null means not set.
      - name: warnings
        description: >-
          What the build warned of. Each has its `message`, the model or test that it was `found_by`, and
          `is_standing`, which is true until a later build runs that model or test again.
