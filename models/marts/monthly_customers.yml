models:
  - name: monthly_customers
    description: >-
      One row for each month in which customers bought or returned. It is empty unless `customer_id` is mapped.
      Who is new is null if a frozen day that has no customers could change it.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: monthly_customers_key
          arguments: {columns: [month]}
    columns:
      - name: month
        data_type: date
        description: '{{ doc("month") }}'
      - name: active_customers
        data_type: bigint
        description: '{{ doc("active_customers") }}'
      - name: new_customers
        data_type: bigint
        description: Those whose first sale is in this month.
      - name: returning_customers
        data_type: bigint
        description: Those who had a sale in an earlier month.
      - name: new_net_revenue
        data_type: decimal(38, 12)
        description: The net revenue of the new customers.
      - name: returning_net_revenue
        data_type: decimal(38, 12)
        description: That of customers of earlier months, with the returns of those who bought nothing.
