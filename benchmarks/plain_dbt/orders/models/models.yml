models:
  - name: monthly_sales
    columns:
      - {name: month, data_tests: [not_null]}
      - {name: category, data_tests: [not_null]}
      - {name: net_revenue, data_tests: [not_null]}
