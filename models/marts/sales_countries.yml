models:
  - name: sales_countries
    description: >-
      One row for each country that has sales, with its region. Join it to any mart that has `country`.
    config:
      contract: {enforced: true}
    data_tests:
      - sales_lake.unique_key:
          name: sales_countries_key
          arguments: {columns: [country]}
    columns:
      - name: country
        data_type: string
        description: '{{ doc("country") }}'
      - name: region
        data_type: string
        description: Its region in `seeds/country_regions.csv`, or `Unknown` if the seed does not list it.
