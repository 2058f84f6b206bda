{{ config(materialized='view') }}

select * from {{ source('state', 'builds') }}
