models:
  - name: int_file_rows
    description: >-
      The rows that sums and bitmaps do not cover: one for each order line or version of a change feed, and for each
      order of a customer. Of a feed whose keys are in `int_file_keys`, it has only those that repeat. It is empty for
      plain order rows.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: cell_id
        description: '{{ doc("cell_id") }}'
      - name: key_number
        description: '{{ doc("id_number") }}'
      - name: key_text
        description: '{{ doc("id_text") }}'
      - name: version
        description: "`sales_version` as a number."
      - name: gross_amount
        description: The amount before discount. Negative for returns.
      - name: discount_amount
        description: The discount, with the sign of the amount.
      - name: discount_rate
        description: The discount as a share of the gross amount.
      - name: order_number
        description: '{{ doc("id_number") }}'
      - name: order_text
        description: '{{ doc("id_text") }}'
      - name: row_position
        description: The row's position in its file, in a change feed.
      - name: customer_number
        description: '{{ doc("id_number") }}'
      - name: customer_text
        description: '{{ doc("id_text") }}'
      - name: net_amount
        description: The amount after discount, where there are customers.
      - name: is_deleted
        description: Whether the version deletes its key.
