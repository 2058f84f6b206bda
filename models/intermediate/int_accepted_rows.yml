models:
  - name: int_accepted_rows
    description: >-
      One row for each stored row that counts: after the gate, a change feed's ranking and the freeze, and with its
      rate.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: month
        description: '{{ doc("month") }}'
      - name: order_number
        description: '{{ doc("id_number") }}'
      - name: order_text
        description: '{{ doc("id_text") }}'
      - name: customer_number
        description: '{{ doc("id_number") }}'
      - name: customer_text
        description: '{{ doc("id_text") }}'
      - name: net_amount
        description: The amount after discount, in its own currency.
      - name: rate
        description: '{{ doc("rate") }}'
