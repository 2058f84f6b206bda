macros:
  - name: find_double_deliveries
    description: Checksums the files that look like copies of each other, for the gate.
  - name: duckdb__checksums
    description: A query for the MD5 of each suspected file, or none if there are none.
  - name: bare_column
    description: The column's name if an expression is nothing but a column.
  - name: referenced_columns
    description: The columns that the settings' expressions read.
  - name: parse_expression
    description: The columns that one expression reads. It refuses bad SQL, and SQL whose result can change between runs.
  - name: mapped_rows
    description: A query that evaluates the settings' expressions over some files.
  - name: role_columns
    description: The expression of each role as a column named `__<role>`.
  - name: check_columns
    description: Refuses a file that lacks a needed column, or has it twice.
  - name: file_kind
    description: SQL that tells data files from ignored ones by their paths.
  - name: file_endings
    description: A regular expression for the names of files that are not Parquet.
  - name: table_marker
    description: A regular expression for the paths that mark a Delta, Iceberg or Hudi table.
  - name: lake_view
    description: The parts of `stg_orders`, made from the stored footers.
  - name: lake_layout
    description: The columns and partition keys found in the lake.
  - name: lake_patterns
    description: The path patterns that match the lake's data files.
  - name: role_types
    description: The type of each role in `stg_orders`, or `ANY` where it is not known.
  - name: list_files
    description: A query for every file below the lake's root, with its size and time.
  - name: duckdb__list_files
    description: "`list_files` on DuckDB."
  - name: folder_depth
    description: How many levels of folders the lake has. It refuses more than the limit.
  - name: require_room_to_list
    description: Refuses a lake whose listing would not fit in memory.
  - name: wait_out_coarse_times
    description: SQL that waits until the second in which the newest file was written has passed.
  - name: narrow_digits
    description: The digits of a decimal type that can be used without widening.
  - name: as_money
    description: SQL for an amount as an exact decimal.
  - name: as_rate
    description: SQL for a discount rate as an exact decimal.
  - name: as_decimal
    description: SQL that reads any type as a number with 6 decimal places.
  - name: partition_keys
    description: SQL for a path's `key=value` folders, as a map.
  - name: percent_decoded
    description: SQL that decodes a folder's name.
  - name: date_keys
    description: The partition keys that can hold a whole date.
  - name: key_as_date
    description: SQL that reads a partition value as a date, strictly.
  - name: partition_day
    description: SQL for the date that a file's partition keys give.
  - name: key_types
    description: SQL for the type of each partition key, as JSON.
  - name: key_in_path
    description: SQL for one partition key, straight from a path.
  - name: typed_key
    description: SQL for a partition key in its type.
  - name: read_columns
    description: The default reader of a `by_file` model. It gives the files' own columns and partition keys.
  - name: batch_shape
    description: The columns and partition keys that the files of the batch share.
  - name: batch_parquet
    description: The FROM clause that reads the batch, each row beside its file.
  - name: column_list
    description: The select list that gives users' expressions the columns that they name.
  - name: true_value
    description: SQL for a column as its writer meant it, undoing 32-bit floats and INT96 times.
  - name: int96_as_instant
    description: SQL that marks an INT96 time as an instant, at any depth of a struct.
  - name: as_operand
    description: SQL that makes a column safe to calculate with.
  - name: read_footers
    description: The reader that gives a `by_file` model one row for each file's footer.
  - name: no_footers
    description: An empty stand-in for the footers of a batch that has none.
  - name: read_sales
    description: The reader that gives a `by_file` model mapped and typed sales rows.
  - name: mapped_batch
    description: A query for the batch's rows under the settings' expressions, before typing.
  - name: if_files_have_currency
    description: An aggregate of `currency` that costs nothing where the files have no such column.
  - name: batch_days
    description: A query for the first and last day that the batch is likely to hold.
  - name: as_text
    description: SQL that reads any type as text, with one spelling for each number.
  - name: is_blank
    description: SQL that tests for a null or blank value.
  - name: as_id
    description: SQL for an id as a number and a text, which are the same whatever its type in the file.
  - name: as_key
    description: The same for a change feed's key, which may have several parts.
  - name: as_day
    description: SQL for the day of a date, time or ISO text in `sales_timezone`.
  - name: real_day
    description: SQL for a day, or null if it is outside the years 1 to 9999.
  - name: as_instant
    description: SQL for a zoned time, to the microsecond.
  - name: time_patterns
    description: Regular expressions for the accepted spellings of dates and times.
  - name: parsed_time
    description: SQL that reads a text as a local time and as an instant.
  - name: day_of_instant
    description: SQL for an instant's day in `sales_timezone`.
  - name: offset_spans
    description: A zone's offsets from UTC over a range of days.
  - name: as_version
    description: SQL for a change feed's version as a number.
