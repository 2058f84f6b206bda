models:
  - name: check_notation
    description: >-
      One row for each fault in how the files write their numbers: a spelling that two files would read in two ways, or
      currency symbols that nothing explains.
    columns:
      - name: severity
        description: '{{ doc("severity") }}'
      - name: problem
        description: '{{ doc("finding") }}'
