{{ config(materialized='ephemeral') }}

-- The linter cannot follow indents inside a call block. -- noqa: disable=LT02
{% call(settings, fields) for_each_source() %}

{%- set is_net = settings.amount_is == 'net' %}
{%- set is_return = 'true' if settings.is_of_returns else 'gross_amount < 0.0' %}
{%- set amount_sign = 'cast(if(amount < 0.0, -1, 1) as tinyint)' %}

with own_rows as (
    select * from {{ source('lake', 'sales') }}
    {% if settings.is_named -%}
        where source = '{{ settings.name }}'
    {%- endif %}
),

{% if settings.is_of_returns -%}
    -- Returns count negative, whichever sign their table writes them with.
    as_returns as (
        select
            * replace (
                {%- for measure in fields.measures %}
                    -abs({{ measure.column }}) as {{ measure.column }},
                {%- endfor %}
                {{ '-abs(discount) as discount,' if fields.has_discount_amount }}
                -abs(amount) as amount
            ),
            sign(amount) as given_sign
        from own_rows
    ),
{%- endif %}

-- Literals are written 0.0, since a plain 0 would widen a narrow decimal for every row.
typed as (
    select
        *,
        coalesce(discount, 0.0) as known_discount
    from {{ 'as_returns' if settings.is_of_returns else 'own_rows' }}
),

priced as (
    select
        *,
        {% if fields.has_discount_amount -%}
            {%- set gross = '(amount + known_discount)' if is_net else 'amount' -%}
            {{ gross }} as gross_amount,
            known_discount as discount_amount,
            coalesce(
                try_cast(cast(known_discount as double) / nullif(cast({{ gross }} as double), 0) as decimal(13, 12)), 0
            ) as discount_rate,
            known_discount between least({{ gross }}, 0) and greatest({{ gross }}, 0) as is_discount_valid
        {%- elif is_net -%}
            {%- set gross = 'coalesce(' ~ divide('amount', '(1 - known_discount)') ~ ', amount)' -%}
            {{ gross }} as gross_amount,
            {{ gross }} - amount as discount_amount,
            known_discount as discount_rate,
            known_discount between 0.0 and 1.0 as is_discount_valid
        {%- else -%}
            amount as gross_amount,
            amount * known_discount as discount_amount,
            known_discount as discount_rate,
            known_discount between 0.0 and 1.0 as is_discount_valid
        {%- endif %}
    from typed
),

-- A rejected row's code takes the sign of its amount, so that rejected sales and returns do not cancel out.
judged as (
    select
        *,
        case
            {% if settings.is_change_feed -%}
                when key_number is null then {{ status_code('missing key') }}
                when version is null and is_deleted then {{ status_code('delete without version') }}
                when version is null then {{ status_code('missing version') }}
                when is_deleted then {{ status_code('deleted') }}
            {% endif -%}
            {% if settings.filter or settings.lookups or settings.has_overlaps -%}
                when not is_included then {{ status_code('filtered') }}
                when is_waiting then {{ status_code('waiting') }}
                when lacks_filter_column then {{ status_code('filter on a missing column') }}
                when is_included is null then {{ status_code('filtered') }}
            {% endif -%}
            {% if settings.has_overlaps -%}
                when key_number is null then {{ status_code('missing key') }}
            {% endif -%}
            when unreadable_number is not null then {{ status_code('unreadable number') }}
            when amount is null then {{ status_code('missing or unreadable amount') }}
            when is_discount_unreadable or not is_discount_valid
                then {{ status_code('discount outside 0 to 1') }} * {{ amount_sign }}
            when day is null then {{ status_code('missing or unreadable date') }} * {{ amount_sign }}
            else cast({{ is_return }} as tinyint)  -- A sale is 0, and a return 1.
        end as status_code
    from priced
)

select
    *,
    {{ status_name('status_code') }} as status,
    if({{ is_return }}, -abs(quantity), quantity) as signed_units,
    if({{ is_return }}, -abs(cost), cost) as signed_cost,
    cast(cost is null as tinyint) as rows_without_cost
from judged

{% endcall %}
