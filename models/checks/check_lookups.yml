models:
  - name: check_lookups
    description: >-
      One row for each lookup in which rows have no match. Optional lookups and null keys do not count.
      One more for rows that wait with a null key.
    columns:
      - name: severity
        description: '{{ doc("severity") }}'
      - name: problem
        description: '{{ doc("finding") }}'

unit_tests:
  - name: rows_may_wait_for_a_day_but_a_lookup_must_match_some
    description: Of 100 rows, 10 wait for `late` in an old file, 10 for `recent` in a new one, and none matches `wrong`.
    model: check_lookups
    overrides:
      vars:
        sales_max_rejected_share: 0.05
        sales_lookups: {late: &lookup {source: a.csv, key: k}, recent: *lookup, wrong: *lookup}
    given:
      - input: ref('sales_lake', 'int_file_days')
        format: sql
        rows: |
          select
              *, 'sales' as source, if(lookup = '', 'sales', 'lookup') as role, true as is_listed, 'data' as kind,
              timestamp '2024-01-05' + to_hours(hours) as modified_at
          from (values
              ('', 'old', 'waiting', 10, 5, 0), ('', 'new', 'waiting', 10, 6, 2), ('', 'other', 'kept', 80, 4, 0),
              ('late', 'a', null, 1, null, 25), ('recent', 'a', null, 1, null, 25)
          ) as files (lookup, path, outcome, row_count, unmatched, hours)
    expect:
      rows:
        - severity: error
          problem: >-
            10 of 100 rows wait for the lookup late in files over a day older than its newest, such as old. Deliver
            what it lacks, or raise sales_max_rejected_share from 0.05.
        - severity: warning
          problem: >-
            10 row(s) have no match in the lookup recent, such as in new. The table unmatched_keys lists them. If that
            is normal, set its optional to true.
        - severity: error
          problem: >-
            The lookup wrong matches no row at all, in new or elsewhere. Check its key and match, or set its optional
            to true.
