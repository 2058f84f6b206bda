{{ config(materialized='lazy_view', meta={'follows': ['int_gate', 'int_spellings'], 'lookups': 'accepted'}) }}

{%- set fields = sales_lake.fields() %}

-- On open days these are the rows that the marts count.
with listed as (
    select distinct
        version_id,
        day,
        currency,
        cost_currency,
        rate,
        cost_rate,
        rate_problem
    from {{ ref('sales_lake', 'int_gate') }}
    where is_listed and outcome = 'kept'
),

spellings as (
    select * from {{ ref('sales_lake', 'int_spellings') }}
),

kept as (
    select
        judged.* replace (
            {%- for each in fields.sums %}
                {%- set given = 'coalesce(judged.%s, 0)' % each.column if each.is_mapped else 'null' %}
                case
                    {{ 'when judged.source not in %s then null' % sources_with(each.column) if each in fields.measures }}
                    when {{ 'listed.rate_problem is null' if each.rate else 'true' }}
                        then {{ converted('cast(%s as decimal(38, 12))' % given, each.rate or 'null') }}
                end as {{ each.column }},
            {%- endfor %}
            listed.currency as currency
        ),
        judged.status = 'sale' as is_sale
    from {{ ref('sales_lake', 'int_batch_rows') }} as judged
    inner join listed
        on
            judged.version_id = listed.version_id
            and judged.day = listed.day
            and {{ currency_code('judged.currency') }} is not distinct from listed.currency
            and {{ currency_code('coalesce(judged.cost_currency, judged.currency)') }} is not distinct from listed.cost_currency
    anti join {{ ref('sales_lake', 'int_repeated_keys') }} as versions
        on judged.version_id = versions.version_id and judged.file_row = versions.row_position and versions.is_superseded
    where judged.status in ('sale', 'return')
)

select
    kept.day,
    coalesce(categories.spelling, {{ spelling('kept.category') }}) as category,
    coalesce(countries.spelling, {{ spelling('kept.country') }}) as country,
    {{ 'kept.source,' if fields.has_sources }}
    {%- for column, name in (fields.dimensions or {}).items() %}
        kept.{{ column }} as {{ adapter.quote(name) }},
    {%- endfor %}
    {%- for measure in fields.measures %}
        kept.{{ measure.column }} as {{ adapter.quote(measure.shown_as) }},
    {%- endfor %}
    kept.order_date,
    coalesce(kept.order_text, cast(kept.order_number as varchar)) as order_id,
    {{ "kept.source || ':' ||" if fields.separates_customers }}
    coalesce(kept.customer_text, cast(kept.customer_number as varchar)) as customer_id,
    kept.currency,
    cast(kept.is_sale as bigint) as total_lines,
    if(kept.is_sale, kept.gross_amount, 0) as gross_revenue,
    if(kept.is_sale, kept.discount_amount, 0) as discount_amount,
    if(kept.is_sale, 0, kept.discount_amount - kept.gross_amount) as returned_amount,
    kept.gross_amount - kept.discount_amount as net_revenue,
    if(kept.is_sale, kept.discount_rate, 0) as discount_rate_sum,
    kept.signed_units as units,
    kept.signed_cost as cost,
    kept.gross_amount - kept.discount_amount - kept.signed_cost as gross_margin,
    kept.path,
    kept.file_row,
    kept.day < {{ frozen_before() }} as is_frozen
from kept
left join spellings as categories on categories.dimension = 'category' and {{ folded('kept.category') }} = categories.folded
left join spellings as countries on countries.dimension = 'country' and {{ folded('kept.country') }} = countries.folded
