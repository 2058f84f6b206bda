{{ config(
    materialized='on_change',
    meta={'period': 'day', 'after': 'checked', 'reaches': 'accepted'},
    post_hook='{{ sales_lake.engine().accepted() if sales_lake.is_building() }}'
) }}

-- depends_on: {{ ref('sales_lake', 'int_findings') }}
select * from {{ ref('sales_lake', 'int_file_days') }}
