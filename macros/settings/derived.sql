{% macro is_change_feed() %}
    {% do return(sales_lake.setting('unique_key') | length > 0) %}
{% endmacro %}


{% macro needs_rows() %}
    {% do return(sales_lake.setting('row_is') == 'line' or sales_lake.is_change_feed()) %}
{% endmacro %}


{% macro needs_sample() %}
    {% do return(not sales_lake.setting('row_is') and not sales_lake.is_change_feed()) %}
{% endmacro %}


{% macro is_package() %}
    {% do return(project_name != 'sales_lake') %}
{% endmacro %}


{% macro is_demo() %}
    {% do return(sales_lake.setting('source') in (none, 'demo')) %}
{% endmacro %}


{% macro demo_folder() %}
    {% do return(modules.re.sub('\\.duckdb$', '', target.get('path', 'sales')) ~ '_demo_lake') %}
{% endmacro %}


{% macro lake_root() %}
    {% do return(sales_lake.absolute_path(sales_lake.demo_folder() if sales_lake.is_demo() else sales_lake.setting('source'))) %}
{% endmacro %}


{% macro export_folder() %}
    {#- Spark writes folders where DuckDB writes files, so by default they keep apart. -#}
    {% set default = (
        'ci/export' if target.name == 'ci'
        else 'export' if target.type == 'duckdb'
        else 'export/spark_demo' if sales_lake.is_demo()
        else 'export/spark'
    ) %}
    {% do return(sales_lake.absolute_path(sales_lake.setting('export') or default)) %}
{% endmacro %}


{% macro today() %}
    {% do return(run_started_at.astimezone(modules.pytz.timezone(sales_lake.setting('timezone'))).date()) %}
{% endmacro %}


{% macro summary_window() %}
    {% set as_of = sales_lake.setting('as_of') %}
    {% set end = modules.datetime.date.fromisoformat(as_of) if as_of else sales_lake.today() %}
    {% do return({
        'first_day': end - modules.datetime.timedelta(sales_lake.setting('window_days')),
        'last_day': as_of or '9999-12-31',
    }) %}
{% endmacro %}


{% macro dimension_columns() %}
    {#- Prefixed inside the pipeline, so that no name a user picks can collide with one of ours. -#}
    {% set columns = [] %}
    {% for name in sales_lake.setting('dimensions') %}
        {% do columns.append('dimension_' ~ name) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{% macro row_expressions() %}
    {#- Every expression that is evaluated over a file's columns, by the role that it plays. -#}
    {% set mapped = sales_lake.setting('columns') %}
    {% set expressions = {
        'discount': mapped.get('discount_amount', mapped.get('discount_rate', 'discount_rate')),
        'is_included': sales_lake.setting('filter') or 'true',
        'is_deleted': sales_lake.setting('is_deleted') or 'false',
        'version': sales_lake.setting('version') or 'null',
        'currency': 'null' if 'amount' in mapped else 'currency',
    } %}
    {% for role in ('order_id', 'order_date', 'category', 'country', 'amount') %}
        {% do expressions.update({role: mapped.get(role, role)}) %}
    {% endfor %}
    {% for part in sales_lake.setting('unique_key') %}
        {% do expressions.update({'key_' ~ loop.index: part}) %}
    {% endfor %}
    {% for name, expression in sales_lake.setting('dimensions').items() %}
        {% do expressions.update({'dimension_' ~ name: expression}) %}
    {% endfor %}
    {% do return(expressions) %}
{% endmacro %}


{% macro setting_of_role(role) %}
    {% do return(
        'sales_unique_key' if role.startswith('key_')
        else 'sales_dimensions' if role.startswith('dimension_')
        else {'is_included': 'sales_filter', 'is_deleted': 'sales_is_deleted', 'version': 'sales_version'}.get(role, 'sales_columns')
    ) %}
{% endmacro %}
