models:
  - name: iceberg_tables
    description: >-
      Publishes each exported mart as an Iceberg table if `sales_iceberg_catalog` is set. It has no table of
      its own: what has been published is recorded in the catalog.
    columns:
      - name: mart
        description: The mart, and the name of its Iceberg table.
