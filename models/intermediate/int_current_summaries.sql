{{ config(materialized='ephemeral') }}

{%- set grain = (['file_id', 'day', 'category', 'country'] + dimension_columns() + ['currency']) | join(', ') %}

select
    {{ grain }},
    status,
    is_whole_order,
    row_count,
    gross_amount,
    discount_amount,
    discount_rate
from {{ ref('int_file_summaries') }}

{%- set repeated_keys = ref('int_repeated_keys') %}
{%- if is_change_feed() %}

    -- A superseded version is taken back out of its file's summary.
    union all

    select
        {{ grain }},
        status,
        {{ setting('row_is') != 'line' }} as is_whole_order,
        -count(*) as row_count,
        cast(-sum(gross_amount) as decimal(38, 12)) as gross_amount,
        cast(-sum(discount_amount) as decimal(38, 12)) as discount_amount,
        cast(-sum(discount_rate) as decimal(38, 12)) as discount_rate
    from {{ repeated_keys }}
    where is_superseded
    group by all
{%- endif %}
