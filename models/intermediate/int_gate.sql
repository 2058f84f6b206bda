{{ config(
    meta={'period': 'day'},
    pre_hook='{{ sales_lake.require_whole_scan() }}{{ sales_lake.find_double_deliveries() }}'
) }}

{%- set freeze_before = setting('freeze_before') %}

with lake as (
    select * from {{ ref('int_file_days') }}
),

accepted_before as (
    {{ accepted_before('lake') }}
),

-- A first build gives frozen days their figures, so there is nothing to keep before it.
frozen as (
    select coalesce(max(cast({{ text(freeze_before) }} as date)), date '0001-01-01') as until_day
    from accepted_before
),

accepted as (
    select
        lake.*,
        true as is_listed,
        coalesce(lake.day >= frozen.until_day, false) as is_counted
    from lake
    cross join frozen

    union all

    select
        {%- for column in file_day_columns() %}
            accepted_before.{{ column }},
        {%- endfor %}
        false as is_listed,
        true as is_counted
    from accepted_before
    inner join frozen on accepted_before.day < frozen.until_day
),

problems as (
    select problem from {{ ref('int_refusals') }}
)

select * from accepted
{{ unless_any('problems', 'accepted') }}
