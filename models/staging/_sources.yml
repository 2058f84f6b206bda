sources:
  - name: lake
    description: The Parquet files that `sales_source` points at.
    tables:
      - name: orders
        description: >-
          One row for each order or order line. The columns below are the default names. `sales_columns` maps
          others onto them. Freshness is the age of the newest data file.
        columns:
          - name: order_id
            description: The order's id, a number or a text.
          - name: order_date
            description: When the sale or return happened, as a date, a local time, an instant or an ISO text.
          - name: category
            description: The product category.
          - name: country
            description: The market.
          - name: amount
            description: The amount before discount. Negative for a return.
          - name: discount_rate
            description: The discount, from 0 to 1. Null means none.
          - name: date
            description: The partition key, `date=YYYY-MM-DD/`. It dates only the rows that have no `order_date`.
        config:
          meta:
            formatter: template
            external_location: >-
              {%- set source = var('sales_source', none) or env_var('SALES_SOURCE', '') or 'demo' -%}
              {%- set root = modules.re.sub('\\.duckdb$', '', target.get('path', 'sales')) ~ '_demo_lake' if source == 'demo' or target.name == 'ci' else source | string -%}
              {%- set root = modules.re.sub('[\\[*?]', '[\\g<0>]', modules.re.sub('//[^/]*@', '//', root).rstrip('/')) -%}
              read_parquet('{{ root.replace("'", "''").replace('$', '$$').replace('\n', '?').replace('\r', '?') }}{{ '/**/*.parquet' if not root.lower().endswith('.parquet') }}', union_by_name = true)
          loaded_at_query: "select max(modified_at) from ({{ sales_lake.list_files() }}) as files where {{ sales_lake.file_kind('path') }} = 'data'"
          freshness:
            warn_after: {count: 36, period: hour}
            error_after: {count: 7, period: day}
  - name: state
    description: What the project's hooks record.
    schema: "{{ target.schema }}_state"
    tables:
      - name: builds
        description: One row for each build. Read it through `build_runs`.
