models:
  - name: int_refusals
    description: >-
      One row for each reason not to accept the lake as it is now.
    columns:
      - name: problem
        description: The cause and the remedy.
