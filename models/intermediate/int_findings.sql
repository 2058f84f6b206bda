{{ config(
    materialized='on_change',
    meta={'after': 'read', 'reaches': 'checked', 'ignores': ['int_file_summaries']},
    pre_hook='{{ sales_lake.engine().probe_repeats() if sales_lake.is_building() }}',
    post_hook=after_commit('{{ sales_lake.engine().refuse_findings() if sales_lake.is_building() }}')
) }}

-- depends_on: {{ ref('sales_lake', 'int_rejected_rows') }}
select * from {{ ref('sales_lake', 'check_rows') }}
union all by name
select * from {{ ref('sales_lake', 'check_losses') }}
union all by name
select * from {{ ref('sales_lake', 'check_freeze') }}
union all by name
select * from {{ ref('sales_lake', 'check_money') }}
union all by name
select * from {{ ref('sales_lake', 'check_notation') }}
union all by name
select * from {{ ref('sales_lake', 'check_lookups') }}
union all by name
select * from {{ ref('sales_lake', 'check_deliveries') }}
union all by name
select * from {{ ref('sales_lake', 'check_seeds') }}
