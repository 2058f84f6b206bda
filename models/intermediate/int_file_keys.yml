models:
  - name: int_file_keys
    description: >-
      One row for each file version of a change feed and block of its keys. Only the keys that turn out to repeat need
      their rows in `int_file_rows`. It has the feeds of whole orders whose keys are whole numbers that lie close together.
    columns:
      - name: file_id
        description: '{{ doc("file_id") }}'
      - name: block
        description: '{{ doc("block") }}'
      - name: keys
        description: A bit for each key of the block, set for those that the file has.
      - name: row_count
        description: The number of rows. Where it is more than the number of keys, some key repeats within the file.
