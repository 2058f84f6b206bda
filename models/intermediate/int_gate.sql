{{ config(
    materialized='on_change',
    meta={'period': 'day', 'after': 'checked', 'reaches': 'accepted'},
    post_hook='{{ sales_lake.engine().accepted() if execute }}'
) }}

-- depends_on: {{ ref('sales_lake', 'int_findings') }}
select * from {{ ref('sales_lake', 'int_file_days') }}
