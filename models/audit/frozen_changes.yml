models:
  - name: frozen_changes
    description: >-
      One row for each frozen day for which the lake now gives other figures than the
      marts keep. Files that only expired are not listed.
    columns:
      - name: day
        description: '{{ doc("day") }}'
      - name: frozen_rows
        description: The sales and returns in the marts.
      - name: lake_rows
        description: The sales and returns in the lake now.
      - name: frozen_net_revenue
        description: The net revenue in the marts.
      - name: lake_net_revenue
        description: The net revenue in the lake now.
      - name: paths
        description: The files that have rows for the day now.
      - name: moved_net_revenue
        description: The net revenue that some of the day's categories or countries have lost, and others have gained.
      - name: changes
        description: Each `category` and `country` that differs, with its `frozen_net_revenue` and `lake_net_revenue`.
