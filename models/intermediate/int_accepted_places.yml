models:
  - name: int_accepted_places
    description: >-
      One row for each accepted cell that has stored rows, with numbers for its category and country.
    columns:
      - name: source
        description: '{{ doc("source") }}'
      - name: cell_id
        description: '{{ doc("cell_id") }}'
      - name: category_key
        description: '{{ doc("folded_key") }}'
      - name: country_key
        description: '{{ doc("folded_key") }}'
      - name: category_number
        description: Stands for the category within one query.
      - name: country_number
        description: Likewise for the country.
      - name: month
        description: '{{ doc("month") }}'
      - name: day_bit
        description: Bit n stands for day n + 1 of the month.
