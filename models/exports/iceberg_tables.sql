{{ config(materialized='publish') }}

select mart from {{ ref('exports') }}
order by mart
