{% macro verify(first_day='0001-01-01', last_day='9999-12-31') %}
    {% set daily_sales = sales_lake.built_or_refuse('daily_sales') %}
    {% do sales_lake.check_settings() %}
    {% do sales_lake.apply_guardrails() %}
    {% do sales_lake.open_session() %}
    {#- Frozen days keep their figures on purpose. -#}
    {% set days = 'day between greatest(date {}, cast({} as date)) and date {}'.format(
        sales_lake.text(first_day), sales_lake.text(sales_lake.setting('freeze_before')), sales_lake.text(last_day)
    ) %}
    {% do sales_lake.create_raw_rows() %}
    {% set sql %}
        with recomputed as ({{ sales_lake.plain_daily_sales(days) }}),
        stored as (
            select
                day, {{ sales_lake.folded('category') }} as category_key, {{ sales_lake.folded('country') }} as country_key,
                {
                    'orders': total_orders, 'lines': total_lines,
                    'gross': gross_revenue, 'discount': discount_amount, 'net': net_revenue
                } as figures
            from {{ daily_sales }} where {{ days }}
        )
        select
            count(*) as cells,
            count(*) filter (stored.figures is distinct from recomputed.figures) as differing,
            array_to_string(min(
                format('{} {} {}: daily_sales has {}, the files give {}', day, category_key, country_key,
                    coalesce(stored.figures::varchar, 'nothing'), coalesce(recomputed.figures::varchar, 'nothing')), 50
            ) filter (stored.figures is distinct from recomputed.figures), chr(10)) as details
        from stored full join recomputed using (day, category_key, country_key)
    {% endset %}
    {% set found = run_query(sql).rows[0] %}
    {% if found.differing %}
        {% do sales_lake.refuse(
            '{:,} of {:,} cells differ:\n{}\n'.format(found.differing, found.cells, found.details)
            ~ 'Run `dbt build`. If they still differ, a file changed but kept its size and time: run `dbt run-operation '
            'reread` for these days, then build.'
        ) %}
    {% endif %}
    {% do log('All {:,} cells of daily_sales in this range equal the raw files.'.format(found.cells), info=true) %}
{% endmacro %}


{% macro plain_daily_sales(days) %}
    {#- The rules once more, on purpose: this query shares no model, summary or shortcut with the build. -#}
    {% set is_net = sales_lake.setting('amount_is') == 'net' %}
    {% set is_rate = 'discount_amount' not in sales_lake.setting('columns') %}
    with winners as (
        select * from raw_rows
        {% if sales_lake.is_change_feed() %}
            where key is not null and version is not null
            qualify row_number() over (partition by key order by version desc, path desc, file_row desc) = 1
        {% endif %}
    ),
    priced as (
        select
            *,
            {% if not is_net %} amount
            {% elif is_rate %} if(discount = 1, amount, {{ sales_lake.divide('amount', '(1 - discount)') }})
            {% else %} amount + discount
            {% endif %} as gross,
            {{ 'amount' if is_net else 'amount * (1 - discount)' if is_rate else 'amount - discount' }} as net
        from winners
        where is_wanted and amount is not null and {{ days }} {{ 'and discount between 0 and 1' if is_rate }}
    )
    select
        day, {{ sales_lake.folded('category') }} as category_key, {{ sales_lake.folded('country') }} as country_key,
        {
            'orders': count({{ 'distinct order_id' if sales_lake.setting('row_is') == 'line' else '*' }}) filter (gross >= 0),
            'lines': count(*) filter (gross >= 0),
            'gross': sum(if(gross >= 0, gross, 0))::decimal(38, 12),
            'discount': sum(if(gross >= 0, gross - net, 0))::decimal(38, 12),
            'net': sum(net)::decimal(38, 12)
        } as figures
    from priced
    where net between least(gross, 0) and greatest(gross, 0)
    group by all
{% endmacro %}
