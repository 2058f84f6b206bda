models:
  - name: int_category_ancestors
    description: >-
      One row for each category and each node above it, itself included. It stops the build for a cycle or a
      second parent.
    columns:
      - name: category
        description: A category of the sales or of the seed.
      - name: ancestor
        description: The category itself, or a node above it.
      - name: distance
        description: The levels between them.

unit_tests:
  - name: a_category_reaches_every_ancestor
    model: int_category_ancestors
    given:
      - input: ref('category_tree')
        format: sql
        rows: select * from (values ('BOOKS', 'Media'), ('media', 'all')) as tree (category, parent)
      - input: ref('int_spellings')
        format: sql
        rows: select *, 'category' as dimension from (values ('books', 'Books'), ('toys', 'toys')) as names (folded, spelling)
    expect:
      format: csv
      rows: |
        category,ancestor,distance
        Books,Books,0
        Books,media,1
        Books,all,2
        media,media,0
        media,all,1
        all,all,0
        toys,toys,0
