models:
  - name: check_freeze
    description: >-
      One row if reopening would cost frozen days their rows, or if the days to freeze came from a change feed.
    columns:
      - name: severity
        description: '{{ doc("severity") }}'
      - name: problem
        description: '{{ doc("finding") }}'
