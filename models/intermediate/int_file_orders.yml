models:
  - name: int_file_orders
    description: >-
      One row for each file version, day, category, country, extra dimension and block of ids: the orders that have a sale there. It has
      the order lines whose ids are whole numbers that lie close together. `int_file_rows` has the others.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: category
        description: The category as spelled in the file.
      - name: country
        description: The country as spelled in the file.
      - name: block
        description: '{{ doc("block") }}'
      - name: orders
        description: A bit for each id of the block, set for those orders.
