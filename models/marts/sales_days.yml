models:
  - name: sales_days
    description: >-
      One row for each day of each year that has sales or a target, with its periods by `sales_calendar`,
      `sales_year_starts` and `sales_week_starts`.
      A year is named after the calendar year of its first month.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: sales_days_key
          arguments: {columns: [day]}
    columns:
      - name: day
        data_type: date
        description: '{{ doc("day") }}'
      - name: week_start
        data_type: date
        description: The first day of its week.
      - name: week_end
        data_type: date
        description: The last day of its week.
      - name: week_label
        data_type: string
        description: Such as 2024-W05.
      - name: month_start
        data_type: date
        description: The first day of its month.
      - name: month_end
        data_type: date
        description: The last day of its month.
      - name: month_label
        data_type: string
        description: Such as 2024-03, or 2024-P03 in a calendar of weeks.
      - name: quarter_start
        data_type: date
        description: The first day of its quarter.
      - name: quarter_end
        data_type: date
        description: The last day of its quarter.
      - name: quarter_label
        data_type: string
        description: Such as 2024-Q1.
      - name: year_start
        data_type: date
        description: The first day of its year.
      - name: year_end
        data_type: date
        description: The last day of its year.
      - name: year_label
        data_type: string
        description: Such as 2024.
