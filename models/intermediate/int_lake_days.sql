{{ config(materialized='ephemeral') }}

{%- set settings = sales_lake.settings() %}
{%- set gate = earlier('int_gate') %}

with summaries as (
    select
        file_id,
        day,
        status,
        currency,
        cost_currency,
        unmatched,
        sum(row_count) as row_count,
        sum(gross_amount - discount_amount) as net_amount,
        cast(sum(abs(gross_amount)) as double) as absolute_amount,
        sum(rows_without_cost) as rows_without_cost,
        bool_or(
            {%- for each in fields().mapped_sums if each.rate %}
                ({{ 'cost_currency' if each.rate == 'cost_rate' else 'currency' }} is null and {{ each.column }} != 0) or
            {%- endfor %}
            false
        ) as lacks_currency,
        sum(superseded_rows) as superseded_rows,
        sum(superseded_digest) as superseded_digest
    from {{ ref('sales_lake', 'int_current_summaries') }}
    group by all
),

given_rates as (
    select * from {{ ref('sales_lake', 'int_rates') }}
),

{% if settings.freeze_before and settings.rates and gate -%}
    -- A frozen day's rate may have expired before its files.
    frozen_rates as (
        select distinct
            day,
            unnest([currency, cost_currency]) as currency,
            unnest([rate, if(rows_without_cost < row_count, cost_rate, null)]) as rate
        from {{ gate }}
        where is_counted and outcome = 'kept' and day < date '{{ settings.freeze_before }}'
    ),

    rates as (
        select
            given_rates.day,
            given_rates.currency,
            coalesce(frozen_rates.rate, given_rates.rate) as rate,
            if(frozen_rates.rate is null, given_rates.problem, null) as problem
        from given_rates
        left join frozen_rates
            on
                given_rates.day = frozen_rates.day and given_rates.currency = frozen_rates.currency
                and given_rates.problem is not null and frozen_rates.rate is not null
    ),
{%- else -%}
    rates as (
        select * from given_rates
    ),
{%- endif %}

slices as (
    select
        summaries.* exclude (superseded_rows, superseded_digest), -- noqa: RF02
        rates.rate,
        cost_rates.rate as cost_rate,
        coalesce(rates.problem, case when summaries.rows_without_cost < summaries.row_count then cost_rates.problem end)
            as rate_problem
    from summaries
    left join rates on summaries.day = rates.day and summaries.currency = rates.currency
    left join rates as cost_rates on summaries.day = cost_rates.day and summaries.cost_currency = cost_rates.currency
    where summaries.row_count > 0

    union all by name

    select
        file_id,
        day,
        'superseded' as status,
        sum(superseded_rows) as row_count,
        sum(superseded_digest) as superseded_digest
    from summaries
    where superseded_rows > 0
    group by file_id, day

    union all by name

    select
        stg_files.file_id,
        'total or note' as status,
        surveys.other_rows as row_count,
        surveys.other_currency as currency
    from {{ source('state', 'surveys') }} as surveys
    inner join {{ ref('sales_lake', 'stg_files') }} as stg_files on surveys.version_id = stg_files.version_id
    where surveys.other_rows > 0
)

select
    files.* exclude (sample_id, is_committed, row_count), -- noqa: RF02
    slices.day,
    slices.status,
    case
        when slices.status in ('sale', 'return') then 'kept'
        when slices.status in ('filtered', 'deleted', 'superseded', 'total or note') then 'filtered'
        when slices.status = 'waiting' then 'waiting'
        when slices.status is not null then 'rejected'
    end as outcome,
    cast(coalesce(slices.row_count, if(files.role = 'sales', 0, files.row_count)) as bigint) as row_count,
    slices.currency,
    slices.cost_currency,
    cast({{ text(settings.currency) }} as varchar) as marts_currency,
    slices.rate,
    slices.cost_rate,
    slices.rate_problem,
    slices.unmatched,
    {{ converted('slices.net_amount', 'slices.rate') }} as net_amount,
    slices.absolute_amount * coalesce(slices.rate, 1) as absolute_amount,
    cast(slices.rows_without_cost as bigint) as rows_without_cost,
    slices.lacks_currency,
    slices.superseded_digest,
    {{ mapped_fields('files.source') }} as mapped_fields
from {{ ref('sales_lake', 'stg_files') }} as files
left join slices on files.file_id = slices.file_id
where files.role != 'targets'
