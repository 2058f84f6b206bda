{{ config(materialized='publish', enabled=target.type == 'duckdb') }}

select mart from {{ ref('exports') }}
