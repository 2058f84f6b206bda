{{ config(materialized='ephemeral') }}

{%- set settings = sales_lake.settings() %}
{%- set fields = sales_lake.fields() %}
{%- set gate = earlier('int_gate') %}

-- depends_on: {{ ref('sales_lake', 'int_file_summaries') }}
with lake as (
    select * from {{ ref('sales_lake', 'int_lake_days') }}
)

{%- if settings.freeze_before and gate %},

    -- Frozen days that lack a field which is mapped now, and have none that is not.
    frozen as (
        select * from {{ gate }}
        where
            is_counted and outcome = 'kept' and day < date '{{ settings.freeze_before }}'
            and list_has_all({{ mapped_fields('source') }}, mapped_fields)
            and not list_has_all(mapped_fields, {{ mapped_fields('source') }})
            and (marts_currency is null or marts_currency = {{ text(settings.currency) }})
    ),

    frozen_fields as (
        select distinct
            source,
            day,
            mapped_fields
        from frozen
    ),

    -- The day's own files may have been joined by late ones, or compacted into others.
    offers as (
        select
            lake.*,
            'own files' as side
        from lake
        semi join frozen on lake.day = frozen.day and lake.path = frozen.path

        union all

        select
            lake.*,
            'all files' as side
        from lake
        semi join frozen on lake.day = frozen.day and lake.source = frozen.source
    ),

    readings as (
        {%- for relation, side in {'offers': 'side', 'frozen': "'frozen'"}.items() %}
            select distinct {{ side }} as side, source, file_id, day, currency, cost_currency, rate, cost_rate, rate_problem
            from {{ relation }}
            where outcome = 'kept'
            {{ 'union all' if not loop.last }}
        {%- endfor %}
    ),

    -- Each side, by only the fields that the frozen day has.
    cells as (
        select
            readings.side,
            readings.source,
            readings.day,
            {{ spelling('summaries.category') }} as category,
            {{ spelling('summaries.country') }} as country,
            summaries.status,
            summaries.is_whole_order,
            readings.rate_problem,
            readings.rate as revenue_rate,
            if('signed_cost' in frozen_fields.mapped_fields, readings.cost_rate, null) as frozen_cost_rate,
            {%- for dimension in fields.dimensions %}
                if('{{ dimension }}' in frozen_fields.mapped_fields, summaries.{{ dimension }}, null) as {{ dimension }},
            {%- endfor %}
            {%- for each in fields.mapped_sums %}
                sum(summaries.{{ each.column }}) filter (where '{{ each.column }}' in frozen_fields.mapped_fields)
                    as {{ each.column }},
            {%- endfor %}
            sum(summaries.row_count) as row_count,
            -- Converted money is rounded for each of these, so a finer grain would change it.
            count(distinct hash(summaries.{{ (['currency', 'cost_currency'] + fields.dimensions | list) | join(', summaries.') }}))
                filter (where coalesce(readings.rate, if('signed_cost' in frozen_fields.mapped_fields, readings.cost_rate, null)) > 0)
                as conversions
        from {{ ref('sales_lake', 'int_file_summaries') }} as summaries
        inner join readings
            on
                summaries.file_id = readings.file_id and summaries.day = readings.day
                and summaries.currency is not distinct from readings.currency
                and summaries.cost_currency is not distinct from readings.cost_currency
        inner join frozen_fields on readings.day = frozen_fields.day and readings.source = frozen_fields.source
        where summaries.status in ('sale', 'return')
        group by all
    ),

    digests as (
        select
            side,
            source,
            day,
            sum(hash(hash(*columns(* exclude (side))))) as digest
        from cells
        group by side, source, day
    ),

    chosen as (
        select
            offered.source,
            offered.day,
            max(offered.side) as side
        from digests as offered
        inner join digests as kept on offered.day = kept.day and offered.digest = kept.digest
        where offered.side != 'frozen' and kept.side = 'frozen'
        group by offered.source, offered.day
    )

    select offers.* exclude (side)
    from offers
    semi join chosen on offers.source = chosen.source and offers.day = chosen.day and offers.side = chosen.side
{%- else %}

    select * from lake
    where false
{%- endif %}
