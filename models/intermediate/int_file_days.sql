{{ config(materialized='on_change', meta={'after': 'scans', 'reaches': 'read', 'ignores': ['int_file_summaries']}) }}

{%- set freeze_before = settings().freeze_before %}
{%- set gate = earlier('int_gate') %}

-- depends_on: {{ ref('sales_lake', 'int_file_samples') }}
-- depends_on: {{ ref('sales_lake', 'int_filled_days') }}
with lake as (
    select * from {{ ref('sales_lake', 'int_lake_days') }}
)

{%- if freeze_before and gate %},

    accepted as (
        select * from {{ gate }}
        where is_counted
    ),

    filled as (
        select * from {{ ref('sales_lake', 'int_filled_days') }}
    )

    -- Until some day has been accepted there is nothing to keep, and frozen days too come from the lake.
    select
        *,
        true as is_listed,
        day is not null and (day >= date '{{ freeze_before }}' or not exists (select 1 from accepted)) as is_counted
    from lake

    union all by name

    select accepted.* replace (false as is_listed)
    from accepted
    anti join filled on accepted.source = filled.source and accepted.day = filled.day
    where accepted.day < date '{{ freeze_before }}'

    union all by name

    select
        *,
        false as is_listed,
        true as is_counted
    from filled
{%- else %}

    select
        *,
        true as is_listed,
        day is not null as is_counted
    from lake
{%- endif %}
