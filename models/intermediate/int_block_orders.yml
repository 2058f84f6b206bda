models:
  - name: int_block_orders
    description: >-
      The accepted orders in the blocks of the months that are being replaced, on all days, as bitmaps. A day, category,
      country and block may have several rows.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: category
        description: The category as spelled in the file.
      - name: country
        description: The country as spelled in the file.
      - name: block
        description: '{{ doc("block") }}'
      - name: orders
        description: A bit for each id of the block, set for the orders that have a sale here.
