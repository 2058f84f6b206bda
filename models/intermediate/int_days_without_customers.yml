models:
  - name: int_days_without_customers
    description: >-
      One row for each day that was frozen before `customer_id` was mapped, and that its files could not fill in.
      Anyone may have bought on it.
    columns:
      - name: day
        description: '{{ doc("day") }}'
