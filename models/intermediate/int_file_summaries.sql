{{ config(materialized='by_file', meta={'kept_as': 'file_id'}) }}

-- The same pass over a file fills the tables of these.
-- depends_on: {{ ref('sales_lake', 'int_file_rows') }}
-- depends_on: {{ ref('sales_lake', 'int_file_orders') }}
-- depends_on: {{ ref('sales_lake', 'int_file_keys') }}
-- The linter cannot follow indents inside a call block. -- noqa: disable=LT02
{% call(settings, fields) for_each_source() %}

select
    file_id,
    day,
    category,
    country,
    {%- for dimension in fields.dimensions %}
        {{ dimension }},
    {%- endfor %}
    {{ currency_code('currency') }} as currency,
    {{ currency_code('coalesce(cost_currency, currency)' if 'cost_currency' in fields.cell else 'currency') }} as cost_currency,
    {{ status_name('status_code') }} as status,
    hash({{ fields.cell | join(', ') }}) as cell_id,
    {{ not fields.is_line }} as is_whole_order,
    cast({{ 'unmatched' if 'unmatched' in fields.cell else 0 }} as smallint) as unmatched,
    {%- for lookup in settings.lookups %}
        min(unmatched_in_{{ lookup }}, 3) filter (where unmatched != 0) as unmatched_in_{{ lookup }},
    {%- endfor %}
    {%- for each in fields.sums %}
        cast({{ 'coalesce(sum(%s), 0)' % each.column if each.is_mapped else 'null' }} as decimal(38, 12)) as {{ each.column }},
    {%- endfor %}
    {%- if settings.is_of_returns %}
        count(*) filter (where given_sign > 0) as positive_rows,
        count(*) filter (where given_sign < 0) as negative_rows,
    {%- endif %}
    count(*) as row_count
from {{ ref('sales_lake', 'int_batch_rows') }}
group by file_id, {{ fields.cell | join(', ') }}

{% endcall %}
