models:
  - name: int_filled_days
    description: >-
      The rows of `int_lake_days` that take the place of a frozen day's, because they give every figure that it has,
      and also a field that was mapped after it was frozen.
