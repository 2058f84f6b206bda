{% macro lake_view(plan) %}
    {#- The parts of a view over the lake's folders, made from the stored footers without opening a file. -#}
    {% set known = (
        sales_lake.lake_layout(plan) if execute and load_relation(plan)
        else {'columns': {}, 'key_types': {}, 'patterns': ['/**/*.parquet'], 'schemas': 1}
    ) %}
    {% set root = sales_lake.lake_root() %}
    {% set path = 'parquet.__filename[' ~ (root | length + 2) ~ ':]' %}
    {% set shape = {'columns': known.columns.values() | list, 'key_types': known.key_types, 'path_sql': path} %}
    {% set relation %}
        read_parquet(
            [{% for pattern in known.patterns %}
                {{- sales_lake.text(sales_lake.escape_pattern(root) ~ pattern) }}{{ ', ' if not loop.last -}}
            {% endfor %}],
            hive_partitioning = false, binary_as_string = true, filename = '__filename', union_by_name = {{ known.schemas > 1 }}
        ) as parquet
        where {{ sales_lake.file_kind(path) }} = 'data'
    {% endset %}
    {% set extras = {'__path': path, '__partition_day': sales_lake.partition_day(path=path)} %}
    {% set keys = (
        known.key_types
        | reject(
            'in',
            [
                'order_id', 'order_date', 'order_day', 'category', 'country', 'amount', 'discount_rate', 'discount_amount',
                'path'
            ]
        )
        | list
    ) %}
    {% for name in keys %}
        {% do extras.update(
            {
                '__partition_' ~ loop.index: known.columns[name].sql if name in known.columns
                else sales_lake.typed_key(shape, name)
            }
        ) %}
    {% endfor %}
    {% set type_of = {} %}
    {% for role, expression in sales_lake.row_expressions().items() %}
        {% set type = known.columns.get(sales_lake.bare_column(expression), {}).get('type', 'ANY') %}
        {% do type_of.update(
            {role: 'ANY' if type in ('FLOAT', 'TIMESTAMPTZ_NS') or known.get('has_int96') and type == 'TIMESTAMP' else type}
        ) %}
    {% endfor %}
    {% do return(
        {
            'mapped_rows': sales_lake.mapped_rows(shape, relation, extras)
            if execute, 'partition_keys': keys, 'type_of': type_of
        }
    ) %}
{% endmacro %}


{% macro lake_layout(plan) %}
    {% set columns, key_types = {}, {} %}
    {% set shapes = run_query(
        'select any_value(file_columns) as file_columns, any_value(key_types) as key_types, bool_or(has_int96) as has_int96, any_value(schema_id)::varchar as schema_id'
        ~ ' from ' ~ plan ~ ' where file_columns is not null group by batch_key order by batch_key'
    ).rows %}
    {% for shape in shapes %}
        {% for column in fromjson(shape.file_columns) %}
            {% set is_mixed = columns.get(column.folded_name, column).type != column.type %}
            {% do columns.update({column.folded_name: dict(
                column, type='ANY' if is_mixed else column.type, sql='parquet.' ~ sales_lake.identifier(column.name),
                int96_fields=[[]] if column.is_int96 and not is_mixed else [],
            )}) %}
        {% endfor %}
        {% for name, type in fromjson(shape.key_types).items() %}
            {% do key_types.update(
                {name: type if key_types.get(name, 'VARCHAR') in ('VARCHAR', '"NULL"') else key_types[name]}
            ) %}
        {% endfor %}
    {% endfor %}
    {% set sql %}
        select case
            when bool_or(location = {{ sales_lake.text(sales_lake.lake_root()) }}) then ''
            else repeat('/[!._]*', len(string_split(any_value(path), '/'))) || if(bool_and(path like '%.parquet'), '.parquet', '')
        end
        from {{ plan }} group by len(string_split(path, '/')) order by 1
    {% endset %}
    {% do return({
        'columns': columns, 'key_types': key_types, 'patterns': run_query(sql).columns[0].values(),
        'schemas': shapes | map(attribute='schema_id') | unique | list | length, 'has_int96': shapes | selectattr('has_int96') | list,
    }) %}
{% endmacro %}
