{% macro write_demo_lake() %}
    {% set folder = sales_lake.lake_root() %}
    {% set marker = folder ~ '/_SUCCESS' %}
    {% if not sales_lake.value_of('select count(*) from glob(' ~ sales_lake.as_pattern(sales_lake.text(marker)) ~ ')') %}
        {% set orders = 20000 if target.name == 'ci' else 2000000 %}
        {% do log('Writing a demo lake of {:,} orders to {}'.format(orders, folder), info=true) %}
        {% do sales_lake.write_demo_orders(folder, 'orders', first_id=1, orders=orders, days_back=(365, 1)) %}
        {% do run_query('copy (select 1 limit 0) to ' ~ sales_lake.text(marker) ~ ' (format csv, header false)') %}
    {% endif %}
{% endmacro %}


{% macro forget_demo_history() %}
    {#- When a real lake first follows the demo, the demo's days must not be protected, frozen or restated. -#}
    {% set sql %}
        select bool_and(source = 'demo') from {{ sales_lake.state_table('builds') }}
        where status = 'success' or files_read is distinct from 0
    {% endset %}
    {% if sales_lake.value_of(sql) %}
        {% for name in ('int_gate', 'int_day_history', 'lake_files') if sales_lake.last_built(name) %}
            {% do run_query('delete from ' ~ sales_lake.last_built(name)) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro add_demo_orders() %}
    {% if not sales_lake.is_demo() %}
        {% do sales_lake.refuse('add_demo_orders writes only to the demo lake, and sales_source names another.') %}
    {% endif %}
    {% do sales_lake.write_demo_lake() %}
    {% set folder = sales_lake.lake_root() %}
    {% set last_id = sales_lake.value_of(
        'select max(order_id) from read_parquet(' ~ sales_lake.as_pattern(sales_lake.text(folder)) ~ " || '/*/*.parquet')"
    ) %}
    {% do sales_lake.write_demo_orders(folder, 'new_' ~ last_id, first_id=last_id + 1, orders=10000, days_back=(0, 0)) %}
    {% do sales_lake.write_demo_orders(folder, 'late_' ~ last_id, first_id=last_id + 10001, orders=190000, days_back=(120, 1)) %}
    {% do log(
        'Added 10,000 orders for today and 190,000 late ones for the last 120 days. Run `dbt build` to merge them.',
        info=true
    ) %}
{% endmacro %}


{% macro write_demo_orders(folder, name, first_id, orders, days_back) %}
    {% set sql %}
        copy (
            with days as (
                select
                    date '{{ run_started_at.date() }}' - back::integer as date,
                    (1 + (365 - back) / 900)  -- growth
                    * (1 + 0.55 * exp(-pow((dayofyear(date) - 337) / 16, 2)) + 0.12 * sin(dayofyear(date) / 58 - 1.4))  -- seasons
                    * (case when isodow(date) >= 6 then 1.15 else 1 end) as weight
                from generate_series({{ days_back[1] }}, {{ days_back[0] }}) as series (back)
            ),
            shares as (
                select date, round({{ orders }} * sum(weight) over (order by date) / sum(weight) over ())::bigint as orders_so_far
                from days
            ),
            ids as (
                select date, {{ first_id }} + unnest(range(lag(orders_so_far, 1, 0) over (order by date), orders_so_far)) as order_id
                from shares
            ),
            draws as (
                select *, {% for draw in ['time', 'category', 'country', 'price', 'discount', 'return'] %}
                    (hash(order_id * 8 + {{ loop.index }}) % 1000000)::integer / 1e6 as {{ draw }}_draw{{ ',' if not loop.last }}
                {% endfor %}
                from ids
            )
            select
                order_id,
                make_timestamptz(epoch_us(date) + floor(time_draw * 86400)::bigint * 1000000) as order_date,
                case
                    when category_draw < 0.16 + 0.05 * (month(date) >= 11)::integer then 'electronics'
                    when category_draw < 0.46 then 'clothing'
                    when category_draw < 0.82 then 'food'
                    else 'books'
                end as category,
                case
                    when country_draw < 0.38 then 'US' when country_draw < 0.58 then 'DE'
                    when country_draw < 0.73 then 'JP' when country_draw < 0.87 then 'FR' else 'BR'
                end as country,
                (
                    case category when 'electronics' then 140 when 'clothing' then 48 when 'food' then 22 else 17 end
                    * (0.3 + 2.1 * price_draw * price_draw) * (case when return_draw < 0.02 then -1 else 1 end)
                )::decimal(10, 2) as amount,
                (greatest(0, floor(discount_draw * 12) - (case when month(date) = 11 then 4 else 6 end)) * 0.05)::decimal(3, 2)
                    as discount_rate,
                date
            from draws
        ) to {{ sales_lake.text(folder) }}
        (format parquet, compression zstd, partition_by date, filename_pattern '{{ name }}_{i}', overwrite_or_ignore)
    {% endset %}
    {% do run_query(sql) %}
{% endmacro %}
