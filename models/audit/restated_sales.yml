models:
  - name: restated_sales
    description: >-
      One row for each restatement, category and country whose net revenue it changed. A day's changes add up to its
      `net_revenue_change` in `restatements`. Category and country are null where an early release reported the day.
    columns:
      - name: build_id
        description: '{{ doc("build_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: category
        description: '{{ doc("category") }}'
      - name: country
        description: '{{ doc("country") }}'
      - name: old_net_revenue
        description: The net revenue before the build, or 0.
      - name: new_net_revenue
        description: The net revenue after the build, or 0.

sources:
  - name: state
    description: What the engine records.
    schema: "{{ target.schema }}_state"
    tables:
      - name: reported_sales
        description: The net revenue of each row of `int_day_history`, by category and country. The two commit together.
