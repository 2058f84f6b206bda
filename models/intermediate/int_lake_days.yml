models:
  - name: int_lake_days
    description: >-
      One row for each file in the lake now, day, status and currency. `int_file_days` describes the columns.
