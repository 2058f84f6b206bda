macros:
  - name: write_demo_lake
    description: Writes the demo lake, unless it is there.
  - name: forget_demo_history
    description: Clears the demo's history when a database is first built from a real lake.
  - name: add_demo_orders
    description: An operation that adds 200,000 new and late orders to the demo lake.
  - name: write_demo_orders
    description: Writes made-up orders with seasons, growth and a few returns.
