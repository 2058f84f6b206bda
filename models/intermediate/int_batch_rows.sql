{{ config(materialized='ephemeral') }}

{%- set is_net = setting('amount_is') == 'net' %}

-- Literals are written 0.0, since a plain 0 would widen a narrow decimal for every row.
with typed as (
    select
        *,
        coalesce(discount, 0.0) as given_discount
    from {{ batch() }}
),

priced as (
    select
        *,
        {% if 'discount_amount' in setting('columns') -%}
            {%- set gross = '(amount + given_discount)' if is_net else 'amount' -%}
            {{ gross }} as gross_amount,
            given_discount as discount_amount,
            coalesce(
                try_cast(cast(given_discount as double) / nullif(cast({{ gross }} as double), 0) as decimal(13, 12)), 0
            ) as discount_rate,
            given_discount between least({{ gross }}, 0) and greatest({{ gross }}, 0) as is_discount_valid
        {%- elif is_net -%}
            {%- set gross = 'coalesce(' ~ divide('amount', '(1 - given_discount)') ~ ', amount)' -%}
            {{ gross }} as gross_amount,
            {{ gross }} - amount as discount_amount,
            given_discount as discount_rate,
            given_discount between 0.0 and 1.0 as is_discount_valid
        {%- else -%}
            amount as gross_amount,
            amount * given_discount as discount_amount,
            given_discount as discount_rate,
            given_discount between 0.0 and 1.0 as is_discount_valid
        {%- endif %}
    from typed
),

judged as (
    select
        *,
        case
        {%- if is_change_feed() %}
                when key_number is null then {{ status_code('missing key') }}
                when version is null then {{ status_code('missing version') }}
                when is_deleted then {{ status_code('deleted') }}
            {%- endif %}
            when not is_included then {{ status_code('filtered') }}
            when amount is null then {{ status_code('missing or unreadable amount') }}
            when is_discount_unreadable or not is_discount_valid then {{ status_code('discount outside 0 to 1') }}
            when day is null then {{ status_code('missing or unreadable date') }}
            when gross_amount < 0.0 then {{ status_code('return') }}
            else {{ status_code('sale') }}
        end as status_code
    from priced
)

select
    *,
    {{ status_name('status_code') }} as status
from judged
