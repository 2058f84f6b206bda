{{ config(materialized='ephemeral') }}

select * from {{ ref('sales_lake', 'int_row_counts') }}
union all by name
select * from {{ ref('sales_lake', 'int_block_counts') }}
