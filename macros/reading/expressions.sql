{% macro bare_column(expression) %}
    {#- The column's name in lower case if the expression is nothing but a column, else none. -#}
    {% set found = modules.re.fullmatch(
        '(?!(?:null|true|false|current_\\w+|localtime\\w*)$)([a-z_]\\w*)|"([^"]+)"', (expression or '') | trim | lower
    ) %}
    {% do return(found[1] or found[2] if found else none) %}
{% endmacro %}


{% macro referenced_columns() %}
    {#- A row for each column that an expression reads: role, name, is_operand. -#}
    {% set found = [] %}
    {% for role, expression in sales_lake.row_expressions().items() if expression | lower not in ('null', 'true', 'false') %}
        {% set name = sales_lake.bare_column(expression) %}
        {% for column in ([{'name': name, 'is_operand': false}] if name else sales_lake.parse_expression(role, expression)) %}
            {% do found.append({'role': role, 'name': column.name, 'is_operand': column.is_operand}) %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{% macro parse_expression(role, expression) %}
    {% set clocks = 'now|today|(get_)?current_(date|time|timestamp|local\\w+)|localtime(stamp)?' %}
    {% set sql %}
        with nodes as (
            select fullkey, value as node, lower(coalesce(node ->> '$.column_names[0]', node ->> 'function_name')) as name
            from json_tree(json_serialize_sql({{ sales_lake.text('select (' ~ expression ~ '\n)') }}))
            where type = 'OBJECT'
        ),
        calculations as (
            select fullkey from nodes
            where name in ('*', '/', '//', '%'{{ ", '+', '-', 'abs', 'round'" if role in ('amount', 'discount') }})
                and (node ->> 'class') = 'FUNCTION'
                or (node ->> '$.right.literal.kind') in ('INTEGER', 'NUMERIC')
        )
        select
            name,
            (node ->> 'class') = 'COLUMN_REF' as is_column,
            exists (
                select 1 from calculations
                where starts_with(nodes.fullkey, calculations.fullkey) and json_array_length(node, 'column_names') = 1
                    and regexp_full_match(
                        nodes.fullkey[len(calculations.fullkey) + 1:],
                        '(\.arguments\[\d+\]\.expression|\.left)(\.children\[\d+\])?'
                    )
            ) as is_operand,
            coalesce(node ->> 'error_message', case
                when fullkey = '$.statements[1]' or (node ->> 'class') = 'SUBQUERY' then 'it must be one expression, without a query'
                when regexp_full_match(name, '{{ clocks }}|random|uuid(v[47])?|gen_random_uuid')
                    then name || ' changes from run to run, and each file is read only once'
            end) as problem
        from nodes
        where name is null or name not in (
            select parameters.name from nodes as lambdas, nodes as parameters
            where (lambdas.node ->> 'syntax_type') = 'LAMBDA_KEYWORD' and starts_with(parameters.fullkey, lambdas.fullkey || '.lhs')
                and parameters.name is not null
        )
    {% endset %}
    {% set nodes = run_query(sql).rows %}
    {% for node in nodes if node.problem %}
        {% do sales_lake.refuse(sales_lake.setting_of_role(role) ~ ' cannot use "' ~ expression ~ '": ' ~ node.problem ~ '.') %}
    {% endfor %}
    {% do return(nodes | selectattr('is_column') | list) %}
{% endmacro %}


{% macro mapped_rows(shape, relation, extras) %}
    {#- One column for each role, named __<role>, beside `extras`, which are expressions by name. -#}
    {% set references = sales_lake.referenced_columns() %}
    {% if shape.file %}
        {% do sales_lake.check_columns(
            shape.file, shape.columns | map(attribute='name') | list, shape.key_types | list, references
        ) %}
    {% endif %}
    {% set names = references | map(attribute='name') | unique | list %}
    select {{ extras | join(', ') }}, {{ sales_lake.role_columns() }}
    from (
        select
            {%- for name, value in extras.items() %}
            {{ value }} as {{ name }},
            {%- endfor %}
            {{ sales_lake.column_list(shape, names, references | selectattr('is_operand') | map(attribute='name') | list) }}
        from {{ relation }}
    ) as file_columns
{% endmacro %}


{% macro role_columns() -%}
    {%- for role, expression in sales_lake.row_expressions().items() %}
        ({{ expression }}{{ '\n' if '--' in expression }}) as {{ sales_lake.identifier('__' ~ role) }}{{ ',' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro check_columns(file, columns, keys, references) %}
    {% set optional = sales_lake.setting('optional_columns') | map('lower') | list %}
    {% set mapped = sales_lake.setting('columns') %}
    {#- The id is needed to count lines, and to tell whether rows are lines. -#}
    {% set row_is = sales_lake.setting('row_is') or ('order' if sales_lake.is_change_feed()) %}
    {% set found, folded = columns + keys, columns | map('lower') | list %}
    {% for column in references %}
        {% set may_lack = column.name in optional or column.role == 'currency'
            or column.role == 'order_date' and column.name == 'order_date' and file.partition_day
            or column.role == 'order_id' and 'order_id' not in mapped and row_is == 'order' %}
        {% if column.name not in folded + keys and not may_lack %}
            {% set setting = sales_lake.setting_of_role(column.role) %}
            {% do sales_lake.refuse(
                file.path ~ ' has no column ' ~ column.name
                ~ (', and its folders give no date in the form date=YYYY-MM-DD or year=/month=/day='
                    if column.name == 'order_date' else '')
                ~ '. It has: ' ~ found | join(', ') ~ '. Map your columns with sales_columns ("null" if there is none)'
                ~ (', mend ' ~ setting if setting != 'sales_columns' else '')
                ~ ', or list one that only some files have in sales_optional_columns.'
            ) %}
        {% elif folded.count(column.name) > 1 %}
            {% do sales_lake.refuse(
                file.path ~ ' has several columns named ' ~ column.name ~ ' in different letter case: ' ~ found | join(', ')
                ~ '. Rewrite it with one, or leave it out with sales_exclude.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
