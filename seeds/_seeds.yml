seeds:
  - name: category_tree
    description: >-
      One row for each category or group that has a parent. The tree may have up to 50 levels. Letter case
      and surrounding spaces do not matter. It is empty until you fill it.
    config:
      column_types: {category: string, parent: string}
      meta: {headers: [category, parent]}
    columns:
      - name: category
        description: A category of the sales, or a group.
      - name: parent
        description: The group that it belongs to. Blank for a root.
  - name: country_regions
    description: >-
      One row for each code or name of a country that belongs to a region. The shipped rows come from Unicode's CLDR,
      under the licence in `seeds/LICENSE.unicode`.
    config:
      column_types: {country: string, region: string}
      meta: {headers: [country, region]}
    columns:
      - name: country
        description: The country as the sales name it. Letter case and surrounding spaces do not matter.
      - name: region
        description: Its region.
