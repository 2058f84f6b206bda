models:
  - name: int_repeated_keys
    description: >-
      One row for each version of the change feed's keys that have several. Keys with one version need no
      ranking and are left out.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: cell_id
        description: '{{ doc("cell_id") }}'
      - name: key_number
        description: '{{ doc("id_number") }}'
      - name: gross_amount
        description: The amount before discount. Negative for returns.
      - name: discount_amount
        description: The discount, with the sign of the amount.
      - name: discount_rate
        description: The discount as a share of the gross amount.
      - name: signed_units
        description: The row's value in `int_batch_rows`, where it is mapped.
      - name: signed_cost
        description: The row's value in `int_batch_rows`, where it is mapped.
      - name: rows_without_cost
        description: The row's value in `int_batch_rows`, where it is mapped.
      - name: is_superseded
        description: False for the one version of the key that counts.
      - name: version_id
        description: '{{ doc("version_id") }}'
      - name: row_position
        description: The row's position in its file.

unit_tests:
  - name: highest_version_then_last_row_then_delete_then_later_path_wins
    model: int_repeated_keys
    overrides:
      vars: {sales_unique_key: id, sales_version: v, sales_columns: {}, sales_measures: {}}
    given:
      - {input: "ref('sales_lake', 'int_file_summaries')", format: sql, rows: select 1 as file_id}
      - input: ref('sales_lake', 'stg_files')
        format: sql
        rows: select *, 'sales' as source, rows_id as version_id from (values (1, 'b'), (2, 'a')) as files (rows_id, path)
      - input: ref('sales_lake', 'int_file_rows')
        format: sql
        rows: |
          select
              *, cast(null as string) as key_text, date '2024-01-05' as day, 0 as cell_id,
              0 as gross_amount, 0 as discount_amount, 0 as discount_rate
          from (values
              (1, 1, 0, 9, false), (1, 2, 0, 10, false),
              (2, 1, 1, 5, false), (2, 2, 7, 5, false),
              (3, 1, 2, 5, true), (3, 1, 3, 5, false),
              (4, 1, 4, 5, false), (4, 2, 8, 5, true),
              (5, 1, 5, 5, false)
          ) as versions (key_number, file_id, row_position, version, is_deleted)
    expect:
      format: csv
      rows: |
        key_number,file_id,row_position,is_superseded
        1,1,0,true
        1,2,0,false
        2,1,1,false
        2,2,7,true
        3,1,2,true
        3,1,3,false
        4,1,4,true
        4,2,8,false
