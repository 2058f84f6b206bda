{% macro spark_sales_rows(condition) %}
    {#- What read_sales gives on DuckDB, for all files at once: one SELECT for each set of column types. -#}
    {% set plan = sales_lake.last_built('int_spark_file_plan') %}
    {% set groups = {} %}
    {% set sql = (
        'select batch_key, path, location, partition_day, to_json(map_keys(partition_keys)) as key_names from ' ~ plan
        ~ ' where has_rows and ' ~ condition
    ) %}
    {% for _, files in run_query(sql).rows | groupby('batch_key') %}
        {% set types = sales_lake.types_of('query select * from ' ~ sales_lake.spark_lake_files('parquet', files[:1])) %}
        {% do groups.setdefault(
            (types.items() | list | string, files[0].key_names, files[0].partition_day is none),
            {'types': types, 'files': []}
        ).files.extend(files) %}
    {% endfor %}
    {% set selects = [] %}
    {% for group in groups.values() %}
        {% do selects.append(sales_lake.spark_typed(sales_lake.spark_mapped(plan, group.files, group.types))) %}
    {% else %}
        {% set nothing %}
            select 0L as __file_id, 0L as __file_row, current_date() as __partition_day, false as __has_bad_operand
            {%- for role in sales_lake.row_expressions() %}, '' as `__{{ role }}`{% endfor %} where false
        {% endset %}
        {% do selects.append(sales_lake.spark_typed(nothing)) %}
    {% endfor %}
    {% do return(selects | join('\nunion all\n')) %}
{% endmacro %}


{% macro spark_columns(file, types) %}
    {#- Each name as users' expressions see it: the file's column, or else the partition key, or else null. -#}
    {% set columns = {} %}
    {% for name in sales_lake.setting('optional_columns') + ['order_date', 'order_id', 'currency'] %}
        {% do columns.update({name | lower: 'null'}) %}
    {% endfor %}
    {% for name in fromjson(file.key_names) %}
        {% set is_date = name in sales_lake.date_keys() and name != 'day' and file.partition_day %}
        {% do columns.update({name: 'files.partition_day' if is_date else 'files.partition_keys[' ~ sales_lake.text(name) ~ ']'}) %}
    {% endfor %}
    {% for name, type in types.items() %}
        {% do columns.update({name | lower: sales_lake.spark_true_value('parquet.' ~ sales_lake.identifier(name), type)}) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{% macro spark_mapped(plan, files, types) %}
    {% set bare = [] %}
    {% for role, expression in sales_lake.row_expressions().items() if sales_lake.bare_column(expression) %}
        {% do bare.append({'role': role, 'name': sales_lake.bare_column(expression)}) %}
    {% endfor %}
    {% do sales_lake.check_columns(files[0], types | list, fromjson(files[0].key_names), bare) %}
    {% set rows %}
        select /*+ broadcast(files) */
            files.file_id as __file_id, parquet._metadata.row_index as __file_row, files.partition_day as __partition_day
            {%- for name, value in sales_lake.spark_columns(files[0], types).items() %},
            {{ value }} as {{ sales_lake.identifier(name) }}
            {%- endfor %}
        from {{ sales_lake.spark_lake_files('parquet', files) }} as parquet
        left join {{ plan }} as files on parquet._metadata.file_path = files.url
    {% endset %}
    select
        __file_id, __file_row, __partition_day,
        {{ sales_lake.spark_has_unreadable_operand(sales_lake.row_expressions().discount, rows) }} as __has_bad_operand,
        {{ sales_lake.role_columns() }}
    from ({{ rows }})
{% endmacro %}


{% macro spark_has_unreadable_operand(expression, rows) %}
    {#- In a calculation Spark turns text that is no number into null, which would pass for no discount.
        The plan shows which columns it converts. -#}
    {% set checks = ['false'] %}
    {% if expression | lower != 'null' and not sales_lake.bare_column(expression) %}
        {% set plan = sales_lake.value_of('explain extended select (' ~ expression ~ '\n) from (' ~ rows ~ ')') %}
        {% set projection = modules.re.search('(?s)== Analyzed Logical Plan ==.*?\\nProject ([^\\n]*)|$', plan)[1] or '' %}
        {% for name in modules.re.findall('\\bcast\\(([^()#]+)#\\d+ as double\\)', projection) | unique %}
            {% set text = 'trim(cast(' ~ sales_lake.identifier(name) ~ ' as string))' %}
            {% do checks.append("{0} != '' and try_cast({0} as double) is null".format(text)) %}
        {% endfor %}
    {% endif %}
    {% do return('coalesce(' ~ checks | join(' or ') ~ ', false)') %}
{% endmacro %}


{% macro spark_typed(mapped) %}
    {% set types = sales_lake.types_of('query ' ~ mapped) %}
    {% set texts, key = {}, [] %}
    {% for name, type in types.items() %}
        {% do texts.update({name: sales_lake.spark_text('`' ~ name ~ '`', type)}) %}
        {% do key.append('nullif(' ~ texts[name] ~ ", '')") if name.startswith('__key_') %}
    {% endfor %}
    {% set key_text = 'concat(' ~ key | join(', chr(31), ') ~ ')' if key else 'cast(null as string)' %}
    {% set discount = (
        'try_cast(' ~ sales_lake.spark_number('__discount', types.__discount) ~ ' as decimal('
        ~ (24 if 'discount_amount' in sales_lake.setting('columns') else 7) ~ ', 6))'
    ) %}
    select
        __file_id as file_id,
        __file_row as file_row,
        case
            when {{ sales_lake.spark_is_blank('__order_date', types.__order_date) }} then __partition_day
            else cast({{ sales_lake.spark_time('__order_date', types.__order_date) }} as date)
        end as __any_day,
        {{ sales_lake.real_day('__any_day') }} as day,
        cast(__order_date as string) as order_date,
        {% for name in ['category', 'country'] + sales_lake.dimension_columns() -%}
            {{ texts['__' ~ name] }} as `{{ name }}`,
        {% endfor -%}
        nullif(upper(trim({{ texts.get('__currency') }})), '') as currency,
        {% for name, text in {'order': 'nullif(' ~ texts.get('__order_id') ~ ", '')", 'key': key_text}.items() -%}
            if({{ text }} is null, null, xxhash64({{ text }})) as {{ name }}_number,
            {{ text }} as {{ name }}_text,
        {% endfor -%}
        {{ sales_lake.spark_version('__version', types.__version) }} as version,
        coalesce(cast(__is_included as boolean), false) as is_included,
        coalesce(cast(__is_deleted as boolean), false) as is_deleted,
        try_cast({{ sales_lake.spark_number('__amount', types.__amount) }} as decimal(24, 6)) as amount,
        {{ discount }} as discount,
        {{ discount }} is null
        and (__has_bad_operand or not {{ sales_lake.spark_is_blank('__discount', types.__discount) }}) as is_discount_unreadable
    from ({{ mapped }})
{% endmacro %}
