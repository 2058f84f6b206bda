macros:
  - name: frozen_before
    description: The first day that is not frozen, as the gate last accepted it, as a SQL date.
  - name: mapped_fields
    description: The sums, dimensions and ids that are mapped now, as a SQL list.
  - name: whole_sum
    description: The sum of a column, or null if a row of sales lacks it.
  - name: frozen_days_without
    description: A query for the days that were frozen before one of these columns was mapped, and that still lack it.
