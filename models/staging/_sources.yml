sources:
  - name: lake
    description: The Parquet files that `sales_source` points at.
    tables:
      - name: orders
        config:
          meta:
            formatter: template
            external_location: >-
              {%- set source = var('sales_source', none) or env_var('SALES_SOURCE', '') or 'demo' -%}
              {%- set root = modules.re.sub('\\.duckdb$', '', target.get('path', 'sales')) ~ '_demo_lake' if source == 'demo' or target.name == 'ci' else source | string -%}
              {%- set root = modules.re.sub('[\\[*?]', '[\\g<0>]', modules.re.sub('//[^/]*@', '//', root).rstrip('/')) -%}
              read_parquet('{{ root.replace("'", "''").replace('$', '$$').replace('\n', '?') }}{{ '/**/*.parquet' if not root.lower().endswith('.parquet') }}', union_by_name = true)
          loaded_at_query: "select max(modified_at) from ({{ sales_lake.list_files() }}) as files where {{ sales_lake.file_kind('path') }} = 'data'"
          freshness:
            warn_after: {count: 36, period: hour}
            error_after: {count: 7, period: day}
  - name: state
    schema: "{{ target.schema }}_state"
    tables:
      - name: builds
