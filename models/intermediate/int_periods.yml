models:
  - name: int_periods
    description: One row for each day of `sales_days` and each grain, with the period that holds the day.
    columns:
      - name: day
        description: '{{ doc("day") }}'
      - name: grain
        description: '{{ doc("grain") }}'
      - name: first_day
        description: The period's first day.
      - name: last_day
        description: The period's last day.
      - name: label
        description: The period's name, as in `sales_days`.
      - name: is_made_of_weeks
        description: True for a week, and for every period of a retail calendar.
