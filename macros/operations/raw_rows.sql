{% macro create_raw_rows() %}
    {#- The temporary view raw_rows: every row in the lake now, from a fresh listing and fresh footers. -#}
    {% do sales_lake.open_batch(
        'select *, 0 as file_id from (' ~ sales_lake.list_files() ~ ') where ' ~ sales_lake.file_kind('path') ~ " = 'data'"
    ) %}
    {% set sql %}
        create or replace temp table raw_files as
        with files as (select *, {{ sales_lake.partition_keys('path') }} as partition_keys from batch_files)
        select
            files.*, row_count, true as has_int96, null::date as only_day,
            {{ sales_lake.partition_day('partition_keys') }} as partition_day,
            {{ sales_lake.key_types('partition_keys') }} as key_types,
            hash(
                [(node.name, node.type, node.duckdb_type) for node in schema_nodes], key_types, partition_day is null
            )::varchar as shape
        from files inner join ({{ sales_lake.read_footers() }}) using (location)
        where row_count > 0;
        select shape, any_value({{ sales_lake.as_pattern('location') }}) as pattern from raw_files group by shape
    {% endset %}
    {% set parts = [] %}
    {% for group in run_query(sql) %}
        {% set columns = [] %}
        {% set file = 'read_parquet(' ~ sales_lake.text(group.pattern) ~ ', hive_partitioning = false, binary_as_string = true)' %}
        {% for name, type in sales_lake.types_of('from ' ~ file).items() %}
            {#- DuckDB calls a column that has no name C<position>. -#}
            {% do columns.append(
                {'name': name, 'folded_name': name | lower, 'type': type, 'is_nameless': name == 'C' ~ loop.index0}
            ) %}
        {% endfor %}
        {% set files = "select * from raw_files where shape = '" ~ group.shape ~ "'" %}
        {% do sales_lake.open_batch('select *, ' ~ sales_lake.text(tojson(columns)) ~ ' as file_columns from (' ~ files ~ ')') %}
        {% do parts.append(sales_lake.without_batch_state(sales_lake.plain_rows(sales_lake.batch_shape()), '(' ~ files ~ ')')) %}
    {% else %}
        {% do sales_lake.refuse('sales_source ' ~ sales_lake.lake_root() ~ ' has no rows.') %}
    {% endfor %}
    {% do run_query('create or replace temp view raw_rows as ' ~ parts | join(' union all ')) %}
{% endmacro %}


{% macro plain_rows(shape) %}
    {% set mapped = sales_lake.mapped_rows(shape, sales_lake.batch_parquet(shape), {
        '__path': 'files.path', '__file_row': 'parquet.file_row_number', '__partition_day': 'files.partition_day',
    }) %}
    {% set types = sales_lake.types_of(mapped) %}
    {% set key = sales_lake.as_key(types) %}
    select
        __path as path,
        __file_row as file_row,
        case
            when {{ sales_lake.is_blank('__order_date', types.__order_date) }} then __partition_day
            else {{ sales_lake.as_day('__order_date', types.__order_date) }}
        end as day,
        {% for role in ['order_id', 'category', 'country'] %}
            nullif({{ sales_lake.as_text('__' ~ role, types['__' ~ role]) }}, '') as {{ role }},
        {% endfor %}
        coalesce({{ key.text }}, cast({{ key.number }} as varchar)) as key,
        {{ sales_lake.as_version('__version', types.__version) }} as version,
        __is_included::boolean and __is_deleted::boolean is not true as is_wanted,
        try_cast({{ sales_lake.as_text('__amount', 'JSON' if types.__amount == 'JSON' else 'ANY') }} as decimal(24, 6)) as amount,
        if(
            {{ sales_lake.is_blank('__discount', types.__discount) }}, 0,
            try_cast({{ sales_lake.as_text('__discount', 'JSON' if types.__discount == 'JSON' else 'ANY') }} as decimal(24, 6))
        ) as discount
    from ({{ mapped }})
{% endmacro %}


{% macro without_batch_state(sql, files) %}
    {#- A reader's SQL for the open batch, made to run later or elsewhere. `files` stands in for batch_files. -#}
    {% set patterns = run_query("select unnest(getvariable('batch_patterns'))").columns[0].values() %}
    {% do return(
        sql.replace('join batch_files', 'join ' ~ files).replace(
            "getvariable('batch_patterns')", sales_lake.text_list(patterns)
        )
    ) %}
{% endmacro %}
