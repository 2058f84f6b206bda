macros:
  - name: spark__text
    description: "`text` on Spark."
  - name: spark__fail
    description: "`fail` on Spark."
  - name: spark__matches
    description: "`matches` on Spark."
  - name: spark__divide
    description: "`divide` on Spark."
  - name: spark__stable_id
    description: "`stable_id` on Spark."
  - name: spark__epoch_microseconds
    description: "`epoch_microseconds` on Spark."
  - name: spark__absolute_path
    description: "`absolute_path` on Spark."
  - name: spark__hash_of
    description: "`hash_of` on Spark."
  - name: hadoop_pattern
    description: A Hadoop glob that matches exactly some paths.
  - name: spark_files
    description: Some files as a Spark relation.
  - name: spark_lake_files
    description: Some of the lake's files as a Spark relation.
  - name: spark_decoded
    description: Spark SQL that percent-decodes a text.
  - name: spark_location
    description: Spark SQL for a listed file's absolute path.
  - name: spark__list_files
    description: "`list_files` on Spark."
  - name: spark_footers
    description: A Spark query for the bytes of each small file's footer.
  - name: spark__file_plan
    description: "`file_plan` on Spark."
  - name: spark__checksums
    description: A query for the MD5 of each suspected file, or none if there are none.
  - name: materialization_by_file_spark
    description: "`by_file` on Spark, which recomputes the whole table."
  - name: materialization_by_key_spark
    description: "`by_key` on Spark, which recomputes the whole table."
  - name: materialization_by_period_spark
    description: "`by_period` on Spark, which recomputes the whole table."
  - name: materialization_export_spark
    description: Writes each mart to `sales_export` as a folder of Parquet files.
  - name: materialization_seed_spark
    description: Loads the seeds that users edit in spreadsheets. Other seeds load as usual.
  - name: spark_sales_rows
    description: A Spark query for the mapped and typed rows of all files.
  - name: spark_columns
    description: Spark SQL for each name that the settings' expressions may use.
  - name: spark_mapped
    description: A Spark query that evaluates the settings' expressions over files of one schema.
  - name: spark_has_unreadable_operand
    description: Spark SQL that tells whether an expression calculates with text that is no number.
  - name: spark_typed
    description: A Spark query that gives those values the types that the models expect.
  - name: spark__check_engine_settings
    description: Refuses the settings that this engine or profile cannot honour.
  - name: spark__start_build
    description: "`start_build` on Spark."
  - name: spark__holds_real_data
    description: "`holds_real_data` on Spark."
  - name: spark__end_build
    description: "`end_build` on Spark."
  - name: spark__last_accepted
    description: The gate's rows from the last build, or none.
  - name: spark_text
    description: Spark SQL that reads any type as text, with one spelling for each number.
  - name: spark_number
    description: Spark SQL for a value that casts to the number it stands for.
  - name: spark_is_blank
    description: Spark SQL that tests for a null or blank value.
  - name: spark_time
    description: Spark SQL for a value that casts to the right day.
  - name: spark_true_value
    description: Spark SQL for a file's column, widened so that calculations lose nothing.
  - name: spark_version
    description: Spark SQL for a number or a time as a number that orders versions.
