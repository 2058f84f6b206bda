models:
  - name: sales_customers
    description: >-
      One row for each customer. It is not exported, and never reaches the site. A figure is null if a frozen day
      that has no customers could change it.
    config:
      contract: {enforced: true}
    columns:
      - name: customer_id
        data_type: string
        description: The id, as text.
      - name: first_day
        data_type: date
        description: The day of the first sale. Null for a customer with only returns.
      - name: last_day
        data_type: date
        description: The day of the last sale.
      - name: total_orders
        data_type: bigint
        description: The number of their orders, each counted once.
      - name: net_revenue
        data_type: decimal(38, 12)
        description: '{{ doc("net_revenue") }}'
