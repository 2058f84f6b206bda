models:
  - name: int_accepted_cells
    description: >-
      One row for each summary that counts: after the gate, a change feed's ranking and the freeze, and with its
      rates.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: cell_id
        description: '{{ doc("cell_id") }}'
      - name: is_sale
        description: False for returns.
      - name: rate
        description: '{{ doc("rate") }}'
