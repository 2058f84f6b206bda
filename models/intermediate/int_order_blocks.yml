models:
  - name: int_order_blocks
    description: >-
      One row for each block of order ids that is counted by bitmaps, and each day and accepted file that has orders in it.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: month
        description: '{{ doc("month") }}'
      - name: block
        description: '{{ doc("block") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: rows_id
        description: The file's `file_id` in `int_file_rows`.
      - name: has_blocks
        description: '{{ doc("has_blocks") }}'
      - name: history
        description: A digest of the block's files up to this day. A late file changes it, and so has later months counted again.
