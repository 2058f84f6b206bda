macros:
  - name: cell_columns
    description: The columns by which a file's rows are summarised.
  - name: cell_id
    description: SQL for a hash of the columns by which a file's rows are summarised.
  - name: fail
    description: SQL that raises an error.
  - name: duckdb__fail
    description: "`fail` on DuckDB."
  - name: matches
    description: SQL that tests a value against a regular expression.
  - name: duckdb__matches
    description: "`matches` on DuckDB."
  - name: divide
    description: SQL that divides money by a share, exactly to 6 places.
  - name: duckdb__divide
    description: "`divide` on DuckDB."
  - name: stable_id
    description: SQL for a 64-bit id of a text.
  - name: duckdb__stable_id
    description: "`stable_id` on DuckDB."
  - name: epoch_microseconds
    description: SQL for the microseconds from 1970 to an instant.
  - name: duckdb__epoch_microseconds
    description: "`epoch_microseconds` on DuckDB."
  - name: hash_of
    description: SQL for a 64-bit hash of some columns.
  - name: duckdb__hash_of
    description: "`hash_of` on DuckDB."
  - name: summed_metrics
    description: The select list that adds up the money and line metrics. Use it in any mart with a `group by`.
  - name: spelling
    description: A category or country without surrounding spaces, or `Unknown` if it is blank.
    arguments:
      - name: column
        type: string
        description: A text column.
  - name: folded
    description: The key that all spellings of a category or country share.
    arguments:
      - name: column
        type: string
        description: A text column.
  - name: month_of
    description: The first day of a day's month, as a DATE.
    arguments:
      - name: day
        type: string
        description: A DATE expression.
  - name: absolute_path
    description: A local path resolved from the working folder. An S3 URL stays as it is.
  - name: duckdb__absolute_path
    description: "`absolute_path` on DuckDB."
  - name: make_folder
    description: Creates a local folder and its parents.
  - name: value_of
    description: Runs a query and returns its first value.
  - name: types_of
    description: The columns of a query or table, with their types.
  - name: run_in_transaction
    description: Runs SQL that commits or rolls back with the model.
  - name: relation_of
    description: The relation of a node in dbt's graph.
  - name: last_built
    description: A model's table as the last build left it, or none.
  - name: text
    description: A value as a SQL string literal.
  - name: duckdb__text
    description: "`text` on DuckDB."
  - name: identifier
    description: A name as a quoted SQL identifier.
  - name: as_pattern
    description: SQL that turns a path into a glob pattern matching only that path.
  - name: escape_pattern
    description: A path as a glob pattern that matches only that path.
  - name: text_list
    description: Values as a SQL list of strings.
  - name: statuses
    description: Every status that a row can have.
  - name: status_code
    description: SQL for a status's one-byte code.
  - name: status_name
    description: SQL that turns a status code back into its name.
  - name: unless_any
    description: Ends a model so that it fails with the rows of a CTE of problems, if there are any.
    arguments:
      - name: problems
        type: string
        description: A CTE with the text column `problem`.
      - name: result
        type: string
        description: The CTE that the model returns.
  - name: test_unique_key
    description: Fails on a repeated key, or a null in one.
