{% macro read_sales(with_source_row=false) %}
    {#- The batch as typed sales rows. What each row then means is decided in int_batch_rows. -#}
    {% set shape = sales_lake.batch_shape() %}
    {% set mapped = sales_lake.mapped_batch(shape, with_source_row) %}
    {% set types = sales_lake.types_of(mapped) %}
    {% set is_rate = 'discount_amount' not in sales_lake.setting('columns') %}
    {% set discount = (
        sales_lake.as_rate('__discount', types.__discount) if is_rate
        else sales_lake.as_money('__discount', types.__discount)
    ) %}
    {% set spare_digits = 18 - sales_lake.narrow_digits(types.__discount, 7, 7) if is_rate else 17 %}
    {% set key = sales_lake.as_key(types) %}
    {% set order = sales_lake.as_id('__order_id', types.__order_id) %}
    select
        __file_id as file_id,
        __file_row as file_row,
        {{ '__source_row as source_row,' if with_source_row }}
        {% if shape and shape.file.only_day -%}
            __only_day as day,
        {%- else -%}
            case
                when {{ sales_lake.is_blank('__order_date', types.__order_date) }} then __partition_day
                else {{ sales_lake.as_day('__order_date', types.__order_date, sales_lake.batch_days()) }}
            end as __any_day,
            {{ sales_lake.real_day('__any_day') }} as day,
        {%- endif %}
        __order_date as order_date,
        {% for name in ['category', 'country'] + sales_lake.dimension_columns() -%}
            {{ sales_lake.as_text('__' ~ name, types['__' ~ name]) }} as {{ name }},
        {% endfor -%}
        {% if shape and 'currency' not in shape.names -%}
            cast(null as boolean) as currency,
        {%- else -%}
            nullif(upper(trim({{ sales_lake.as_text('__currency', types.__currency) }})), '') as currency,
        {%- endif %}
        {{ order.number }} as order_number,
        {{ order.text }} as order_text,
        {{ key.number }} as key_number,
        {{ key.text }} as key_text,
        {{ sales_lake.as_version('__version', types.__version) }} as version,
        coalesce(cast(__is_included as boolean), false) as is_included,
        coalesce(cast(__is_deleted as boolean), false) as is_deleted,
        {{ sales_lake.as_money('__amount', types.__amount, spare_digits) }} as amount,
        {{ discount }} as discount,
        {{ discount != '__discount' }} and {{ discount }} is null
        and not {{ sales_lake.is_blank('__discount', types.__discount) }} as is_discount_unreadable
    from ({{ mapped }}) as mapped
{% endmacro %}


{% macro mapped_batch(shape, with_source_row=false) %}
    {% if not shape %}
        select null::bigint as __file_id, null::bigint as __file_row, null::date as __partition_day
        {%- for role in sales_lake.row_expressions() %}, null::varchar as __{{ role }}{% endfor %}
        where false
    {% else %}
        {% set extras = {
            '__file_id': 'files.file_id', '__file_row': 'parquet.file_row_number',
            '__partition_day': 'files.partition_day', '__only_day': 'files.only_day',
        } %}
        {% if with_source_row %}
            {% set pairs %}
                {%- for column in shape.columns %}{{ sales_lake.text(column.name) }}, {{ column.sql }}
                    {{- ', ' if not loop.last }}
                {%- endfor -%}
            {% endset %}
            {% do extras.update(__source_row='json_object(' ~ pairs ~ ')') %}
        {% endif %}
        {{ sales_lake.mapped_rows(shape, sales_lake.batch_parquet(shape), extras) }}
    {% endif %}
{% endmacro %}


{% macro if_files_have_currency(aggregate) -%}
    {#- Without that column the reader gives a boolean null, and the planner then drops the aggregate. -#}
    case when lower(typeof({{ aggregate }})) != 'boolean' then cast({{ aggregate }} as string) end
{%- endmacro %}


{% macro batch_days() -%}
    select min(coalesce(first_day, partition_day)), max(coalesce(last_day, partition_day)) from batch_files
{%- endmacro %}
