{{ config(materialized='by_period', meta=accepted_meta('day')) }}

{%- set fields = sales_lake.fields() %}

-- Money is converted at this grain, which no layout of files can change.
with in_currency as (
    select
        day,
        source,
        {{ spelling('category') }} as category_spelling,
        {{ spelling('country') }} as country_spelling,
        {%- for dimension in fields.dimensions %}
            {{ dimension }},
        {%- endfor %}
        currency,
        cost_currency,
        rate,
        cost_rate,
        is_sale,
        is_whole_order,
        {%- for each in fields.sums %}
            {%- if fields.has_sources and each.is_mapped and each not in fields.measures %}
                -- A source with no units or cost adds none to those of the others.
                sum(coalesce({{ each.column }}, if(source in {{ sources_with(each.column) }}, null, 0))) as {{ each.column }},
            {%- else %}
                sum({{ each.column }}) as {{ each.column }},
            {%- endif %}
        {%- endfor %}
        sum(row_count) as row_count
    from {{ ref('sales_lake', 'int_accepted_cells') }}
    group by all
),

converted as (
    select
        * replace (
            {%- for each in fields.sums if each.rate %}
                {{ converted(each.column, each.rate) }} as {{ each.column }},
            {%- endfor %}
            cast(row_count as bigint) as row_count
        )
    from in_currency
)

select
    day,
    source,
    category_spelling,
    country_spelling,
    lower(upper(category_spelling)) as category_key,
    lower(upper(country_spelling)) as country_key,
    {%- for dimension in fields.dimensions %}
        {{ dimension }},
    {%- endfor %}
    cast(sum(row_count) as bigint) as kept_rows,
    cast(sum(if(is_sale and is_whole_order, row_count, 0)) as bigint) as whole_orders,
    cast(sum(if(is_sale, row_count, 0)) as bigint) as total_lines,
    sum(if(is_sale, gross_amount, 0)) as gross_revenue,
    sum(if(is_sale, discount_amount, 0)) as discount_amount,
    sum(if(is_sale, 0, discount_amount - gross_amount)) as returned_amount,
    sum(if(is_sale, discount_rate, 0)) as discount_rate_sum,
    sum(signed_units) as units,
    sum(signed_cost) as cost,
    {%- for measure in fields.measures %}
        sum({{ measure.column }}) as {{ measure.column }},
    {%- endfor %}
    sum(gross_amount - discount_amount - signed_cost) as gross_margin
from converted
group by all
