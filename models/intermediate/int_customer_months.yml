models:
  - name: int_customer_months
    description: >-
      One row for each month and customer.
    columns:
      - name: month
        description: '{{ doc("month") }}'
      - name: customer_number
        description: '{{ doc("id_number") }}'
      - name: customer_text
        description: '{{ doc("id_text") }}'
      - name: spanning_orders
        description: A key for each of their orders that has lines in other months too.
      - name: first_day
        description: The first day with a sale.
      - name: last_day
        description: The last day with a sale.
      - name: order_count
        description: The number of their other orders.
      - name: net_revenue
        description: '{{ doc("net_revenue") }}'
