models:
  - name: check_losses
    description: >-
      One row if files that were removed, emptied or cut short cost open days their rows.
    columns:
      - name: severity
        description: '{{ doc("severity") }}'
      - name: problem
        description: '{{ doc("finding") }}'

unit_tests:
  - name: over_a_tenth_of_a_day_is_refused_and_less_is_a_warning
    description: The file `gone` had 3 of the 23 rows of the 5th, and 1 of the 21 of the 6th.
    model: check_losses
    overrides:
      vars: {sales_allow_removals: false}
      macros:
        sales_lake.earlier: &earlier |
          (select *, '' as dataset, 'sales' as role, 'sales' as source, '' as lookup, 'data' as kind, 'kept' as outcome, 'sale' as status, true as is_listed,
              hash(path) as version_id, 100 as size_bytes, null as modified_at, 0 as unmatched from (values
              ('here', date '2024-01-05', 20), ('gone', date '2024-01-05', 3), ('here', date '2024-01-06', 20), ('gone', date '2024-01-06', 1)
          ) as files (path, day, row_count))
        earlier: *earlier
    given:
      - input: ref('sales_lake', 'stg_files')
        format: sql
        rows: select '' as dataset, false as is_committed
      - input: ref('sales_lake', 'int_file_days')
        format: sql
        rows: |
          select
              unnest([date '2024-01-05', date '2024-01-06']) as day, 'here' as path, 20 as row_count, '' as dataset, 'sales' as role, 'sales' as source, '' as lookup,
              'data' as kind, 'kept' as outcome, 'sale' as status, true as is_listed, hash('here') as version_id,
              100 as size_bytes, null as modified_at, 0 as unmatched
    expect:
      rows:
        - {severity: error}
        - {severity: warning}
