{% macro read_columns() %}
    {#- The batch as rows: file_id, the files' own columns, and their partition keys. -#}
    {% set shape = sales_lake.batch_shape() %}
    {% if not shape %}
        {% do return('select file_id from batch_files where false') %}
    {% endif %}
    select files.file_id, {{ sales_lake.column_list(shape, shape.names | reject('eq', 'file_id') | list) }}
    from {{ sales_lake.batch_parquet(shape) }}
{% endmacro %}


{% macro batch_shape() %}
    {#- What the files of the batch have in common, or none if they have no rows. -#}
    {% set sql %}
        select path, file_columns, key_types, has_int96, partition_day, only_day
        from batch_files where row_count > 0 order by path limit 1
    {% endset %}
    {% set files = run_query(sql).rows %}
    {% if not files %}
        {% do return(none) %}
    {% endif %}
    {% set columns, keys = fromjson(files[0].file_columns), fromjson(files[0].key_types) %}
    {% for column in columns %}
        {% do column.update(sql='parquet.c' ~ loop.index, int96_fields=[]) %}
    {% endfor %}
    {% if files[0].has_int96 %}
        {% set sql = (
            "select distinct path_in_schema from parquet_metadata(getvariable('batch_patterns')[1]) where type = 'INT96'"
        ) %}
        {% for path in run_query(sql).columns[0].values() %}
            {% for column in columns if column.name == path.split(', ')[0] %}
                {% do column.int96_fields.append(path.split(', ')[1:]) %}
            {% endfor %}
        {% endfor %}
    {% endif %}
    {% do return({
        'file': files[0], 'columns': columns, 'key_types': keys,
        'names': (columns | map(attribute='name') | list + keys | list) | map('lower') | unique | list,
    }) %}
{% endmacro %}


{% macro batch_parquet(shape) -%}
    {#- Columns are renamed by position, so that none of them can hide `filename` or `file_row_number`.
        Their statistics are blanked: some writers get them wrong, and the planner would drop checks on their word. -#}
    {%- set names = shape.columns | rejectattr('is_nameless') | map(attribute='name') | select | unique -%}
    read_parquet(
        getvariable('batch_patterns'), hive_partitioning = false, binary_as_string = true, can_have_nan = true,
        column_statistics = map {
            {%- for name in names %}{{ sales_lake.text(sales_lake.identifier(name)) }}: map {}, {% endfor -%}
        }
    ) as parquet ({% for column in shape.columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
    left join batch_files as files on parquet.filename = files.location
{%- endmacro %}


{% macro column_list(shape, names, operands=[]) %}
    {#- Each name as users' expressions see it: the file's column, or else the partition key, or else null. -#}
    {% set items = [] %}
    {% for name in names %}
        {% set column = shape.columns | selectattr('folded_name', 'eq', name) | first %}
        {% if column %}
            {% set value, type = sales_lake.true_value(column), column.type %}
        {% elif name in shape.key_types %}
            {% set value, type = sales_lake.typed_key(shape, name), shape.key_types[name] %}
        {% else %}
            {% set value, type = 'null', none %}
        {% endif %}
        {% do items.append(
            (sales_lake.as_operand(value, type) if name in operands else value) ~ ' as ' ~ sales_lake.identifier(name)
        ) %}
    {% endfor %}
    {% do return(items | join(',\n') or 'null as __nothing') %}
{% endmacro %}


{% macro true_value(column) %}
    {#- Undoes what storage did to a value: 9.80000019 was 9.8, and an INT96 time is an instant. -#}
    {% set found = namespace(sql=column.sql) %}
    {% if column.type == 'FLOAT' %}
        {#- Whole cents are recognised by arithmetic, since going through text is slow. -#}
        {% set cents = 'round(' ~ column.sql ~ '::double * 100) / 100' %}
        {% set found.sql = (
            'case when abs({0}) < 1e5 and ({1})::float = {0} then {1} else '
            '{0}::varchar::double end'.format(column.sql, cents)
        ) %}
    {% elif modules.re.search('\\bFLOAT(?=[],[)])', column.type) %}
        {% for type in ('VARCHAR', 'DOUBLE') %}
            {% set found.sql = 'cast(' ~ found.sql ~ ' as ' ~ modules.re.sub('\\bFLOAT(?=[],[)])', type, column.type) ~ ')' %}
        {% endfor %}
    {% elif column.type == 'TIMESTAMPTZ_NS' and column.folded_name != sales_lake.bare_column(sales_lake.setting('version')) %}
        {% set found.sql = sales_lake.as_instant(column.sql, column.type) %}
    {% endif %}
    {% for fields in column.int96_fields if '[]' not in column.type or not fields | select('in', ['list', 'array', 'bag']) | list %}
        {% set found.sql = sales_lake.int96_as_instant(found.sql, fields) if 'key_value' not in fields else found.sql %}
    {% endfor %}
    {% do return(found.sql) %}
{% endmacro %}


{% macro int96_as_instant(value, fields) %}
    {% if not fields %}
        {% do return('make_timestamptz(epoch_us(' ~ value ~ '))') %}
    {% endif %}
    {% set field = sales_lake.identifier(fields[0]) %}
    {% do return(
        'struct_update(' ~ value ~ ', ' ~ field ~ ' := '
        ~ sales_lake.int96_as_instant('(' ~ value ~ ').' ~ field, fields[1:]) ~ ')'
    ) %}
{% endmacro %}


{% macro as_operand(value, type) %}
    {#- A column in a calculation: text becomes a number (NaN if it is none), and narrow types get room. -#}
    {% set decimal = modules.re.fullmatch('DECIMAL\\(1[0-8],([3-9]|1\\d)\\)', type or '') %}
    {% if type == 'VARCHAR' %}
        {% do return("case when trim({0}) != '' then coalesce(try_cast({0} as double), 'nan') end".format(value)) %}
    {% elif type in ('TINYINT', 'SMALLINT', 'INTEGER', 'UTINYINT', 'USMALLINT', 'UINTEGER') %}
        {% do return('cast(' ~ value ~ ' as bigint)') %}
    {% endif %}
    {% do return('cast(' ~ value ~ ' as decimal(19, ' ~ decimal[1] ~ '))' if decimal else value) %}
{% endmacro %}
