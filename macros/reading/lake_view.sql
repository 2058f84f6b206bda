{% macro lake_view(plan) %}
    {#- The parts of a view over the lake's folders, made from the stored footers without opening a file. -#}
    {% set is_known = execute and load_relation(plan) %}
    {% set root = sales_lake.lake_root() %}
    {% set path = 'parquet.__filename[' ~ (root | length + 2) ~ ':]' %}
    {% set layout = sales_lake.lake_layout(plan) if is_known else {'columns': {}, 'key_types': {}, 'schemas': 1} %}
    {% set shape = {'columns': layout.columns.values() | list, 'key_types': layout.key_types, 'path_sql': path} %}
    {% set relation %}
        read_parquet(
            {{ sales_lake.text_list(sales_lake.lake_patterns(plan if is_known else none)) }},
            hive_partitioning = false, binary_as_string = true, filename = '__filename',
            union_by_name = {{ layout.schemas > 1 }}
        ) as parquet
        where {{ sales_lake.file_kind(path) }} = 'data'
    {% endset %}

    {% set taken = sales_lake.column_roles() + ['order_day', 'path'] %}
    {% set keys = layout.key_types | reject('in', taken) | list %}
    {% set extras = {'__path': path, '__partition_day': sales_lake.partition_day(path=path)} %}
    {% for name in keys %}
        {% set value = layout.columns[name].sql if name in layout.columns else sales_lake.typed_key(shape, name) %}
        {% do extras.update({'__partition_' ~ loop.index: value}) %}
    {% endfor %}
    {% do return({
        'mapped_rows': sales_lake.mapped_rows(shape, relation, extras) if execute,
        'partition_keys': keys,
        'type_of': sales_lake.role_types(layout),
    }) %}
{% endmacro %}


{% macro lake_layout(plan) %}
    {#- A column whose type differs from file to file has the type ANY. -#}
    {% set sql %}
        select
            any_value(file_columns) as file_columns, any_value(key_types) as key_types,
            bool_or(has_int96) as has_int96, any_value(schema_id)::varchar as schema_id
        from {{ plan }} where file_columns is not null group by batch_key order by batch_key
    {% endset %}
    {% set shapes, columns, key_types = run_query(sql).rows, {}, {} %}
    {% for shape in shapes %}
        {% for column in fromjson(shape.file_columns) %}
            {% set is_mixed = columns.get(column.folded_name, column).type != column.type %}
            {% do columns.update({column.folded_name: dict(
                column, type='ANY' if is_mixed else column.type, sql='parquet.' ~ sales_lake.identifier(column.name),
                int96_fields=[[]] if column.is_int96 and not is_mixed else [],
            )}) %}
        {% endfor %}
        {% for name, type in fromjson(shape.key_types).items() if key_types.get(name) in (none, 'VARCHAR', '"NULL"') %}
            {% do key_types.update({name: type}) %}
        {% endfor %}
    {% endfor %}
    {% do return({
        'columns': columns,
        'key_types': key_types,
        'schemas': shapes | map(attribute='schema_id') | unique | list | length,
        'has_int96': shapes | selectattr('has_int96') | list | length > 0,
    }) %}
{% endmacro %}


{% macro lake_patterns(plan) %}
    {#- One pattern for each depth at which the lake has data files. -#}
    {% set root = sales_lake.lake_root() %}
    {% set sql %}
        select case
            when bool_or(location = {{ sales_lake.text(root) }}) then ''
            else repeat('/[!._]*', depth) || if(bool_and(path like '%.parquet'), '.parquet', '')
        end
        from (select *, len(string_split(path, '/')) as depth from {{ plan }}) group by depth order by depth
    {% endset %}
    {% set patterns = [] %}
    {% for ending in (run_query(sql).columns[0].values() if plan else ['/**/*.parquet']) %}
        {% do patterns.append(sales_lake.escape_pattern(root) ~ (ending or '')) %}
    {% endfor %}
    {% do return(patterns) %}
{% endmacro %}


{% macro role_types(layout) %}
    {#- A role's type is known only where it is a bare column that true_value() leaves as it is. -#}
    {% set changed = ['FLOAT', 'TIMESTAMPTZ_NS'] + (['TIMESTAMP'] if layout.get('has_int96') else []) %}
    {% set types = {} %}
    {% for role, expression in sales_lake.row_expressions().items() %}
        {% set type = layout.columns.get(sales_lake.bare_column(expression), {}).get('type', 'ANY') %}
        {% do types.update({role: 'ANY' if type in changed else type}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
